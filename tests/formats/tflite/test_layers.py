"""Generated convolutions, dense layers, pools and resizes against the oracle."""

import numpy as np
import pytest

from oracle import BUILTIN, assert_matches_oracle
from tflite_builder import ACTIVATIONS, PADDINGS, Model

TYPES = ["float32", "int8", "uint8"]


def draw_activation(draw):
    return ACTIVATIONS[draw.choice("none", "relu", "relu6", "relu_n1_to_1")]


def draw_window(draw, dilates=True):
    """Returns the options, the filter's size, and an image size that it fits."""
    size = draw.choice((1, 1), (3, 3), (5, 5), draw.shape(2, 4))
    dilation = draw.choice((1, 1), draw.shape(2, 3)) if dilates else (1, 1)
    options = {
        "padding": PADDINGS[draw.choice("same", "valid")],
        "strideH": draw.integer(1, 3),
        "strideW": draw.integer(1, 3),
        "fusedActivationFunction": draw_activation(draw),
    }
    if dilates:
        options |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
    image = tuple((taps - 1) * step + draw.integer(1, 12) for taps, step in zip(size, dilation, strict=True))
    return options, size, image


def weighted_operands(draw, model, dtype, input_shape, weight_shape, axis, per_channel):
    """Returns the operator's inputs and outputs."""
    channels = weight_shape[axis]
    weights = draw.array(dtype, weight_shape, limit=127 if dtype == "int8" else None)
    if dtype == "float32":
        bias = model.constant(draw.array(dtype, channels))
        return [model.input(dtype, input_shape), model.constant(weights), bias], [model.output(dtype)]
    source = draw.quantization(dtype)
    scales = np.float32([draw.scale(0.002, 0.01) for _ in range(channels if per_channel else 1)])
    zero_point = draw.integer(0, 255) if dtype == "uint8" else 0
    spread = source[0] * scales.mean() * np.sqrt(weights.size / channels) * draw.scale(50, 400)
    inputs = [
        model.input(dtype, input_shape, source),
        model.constant(weights, (scales, zero_point, axis)),
        model.constant(draw.array("int32", channels, 5000), (scales * np.float32(source[0]), 0)),
    ]
    return inputs, [model.output(dtype, (), draw.quantization(dtype, spread))]


@pytest.mark.parametrize("dtype", TYPES)
def test_conv(draws, dtype):
    for draw in draws:
        model = Model()
        options, size, image = draw_window(draw)
        groups, depth = draw.choice(1, 1, 2, 3), draw.integer(1, 9)
        shape = (draw.integer(1, 2), *image, groups * depth)
        filters = (groups * draw.integer(1, 20), *size, depth)
        operands = weighted_operands(draw, model, dtype, shape, filters, 0, dtype == "int8" and draw.flag())
        model.op("CONV_2D", *operands, "Conv2DOptions", **options)
        assert_matches_oracle(model, draw.array(dtype, shape))


@pytest.mark.parametrize("dtype", TYPES)
def test_depthwise(draws, dtype):
    for draw in draws:
        model = Model()
        options, size, image = draw_window(draw)
        multiplier, channels = draw.choice(1, 1, 2, 3), draw.integer(1, 20)
        shape = (draw.integer(1, 2), *image, channels)
        filters = (1, *size, channels * multiplier)
        operands = weighted_operands(draw, model, dtype, shape, filters, 3, dtype == "int8")
        model.op(
            "DEPTHWISE_CONV_2D", *operands, "DepthwiseConv2DOptions", depthMultiplier=multiplier, **options
        )
        assert_matches_oracle(model, draw.array(dtype, shape))


@pytest.mark.parametrize("dtype", TYPES)
def test_fully_connected(draws, dtype):
    for draw in draws:
        model = Model()
        shape = (*draw.shape(draw.integer(1, 3)), draw.integer(1, 70))
        weights = (draw.integer(1, 70), shape[-1])
        inputs, outputs = weighted_operands(
            draw, model, dtype, shape, weights, 0, dtype == "int8" and draw.flag()
        )
        if draw.flag():
            inputs[2] = None
        options = {"keepNumDims": draw.flag(), "fusedActivationFunction": draw_activation(draw)}
        model.op("FULLY_CONNECTED", inputs, outputs, "FullyConnectedOptions", **options)
        assert_matches_oracle(model, draw.array(dtype, shape))


@pytest.mark.parametrize(
    ("op", "dtype"), [(op, dtype) for op in ("CONV_2D", "FULLY_CONNECTED") for dtype in ("int8", "uint8")]
)
def test_last_bits_of_the_multiplier(draws, op, dtype):
    """The oracle multiplies scales in float for some layers and in double for others."""
    for draw in draws:
        model = Model()
        source, weight, result = draw.scale(), draw.scale(), draw.scale(1e3, 1e4)
        # Each bias lies on the edge between two results, where the last bit of the multiplier shows.
        ratio = source * weight / result
        steps = np.arange(1, min(120, 2**30 * ratio))
        biases = np.round((steps[:, None] - 0.5) / ratio * (1 + np.linspace(-1e-7, 1e-7, 9))).ravel()
        shape = (1, 1, 1, 1) if op == "CONV_2D" else (1, 1)
        inputs = [
            model.input(dtype, shape, (source, 0)),
            model.constant(np.ones((biases.size, *shape[1:]), dtype), (weight, 0)),
            model.constant(biases.astype(np.int32), (source * weight, 0)),
        ]
        options = {"strideH": 1, "strideW": 1} if op == "CONV_2D" else {}
        table = "Conv2DOptions" if op == "CONV_2D" else "FullyConnectedOptions"
        model.op(op, inputs, [model.output(dtype, (), (result, 0))], table, **options)
        assert_matches_oracle(model, np.zeros(shape, dtype))


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("op", ["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"])
def test_hybrid_weights(draws, op, per_channel):
    """The reference set has no dynamic-range FULLY_CONNECTED, so the built-in kernels are the oracle."""
    for draw in draws:
        model = Model()
        options, size, image = draw_window(draw, dilates=False)
        shape, channels = (2, *image, 8), 8
        table, filters, axis, options = {
            "CONV_2D": ("Conv2DOptions", (channels, *size, 8), 0, options),
            "DEPTHWISE_CONV_2D": (
                "DepthwiseConv2DOptions",
                (1, *size, 8),
                3,
                options | {"depthMultiplier": 1},
            ),
            "FULLY_CONNECTED": (
                "FullyConnectedOptions",
                (channels, 8),
                0,
                {"asymmetricQuantizeInputs": draw.flag()},
            ),
        }[op]
        scales = [draw.scale(0.002, 0.01) for _ in range(channels if per_channel else 1)]
        if op == "DEPTHWISE_CONV_2D" and not per_channel:
            scales *= channels
        inputs = [
            model.input("float32", shape),
            model.constant(draw.array("int8", filters, 127), (scales, 0, axis)),
            model.constant(draw.array("float32", channels)),
        ]
        model.op(op, inputs, [model.output("float32")], table, **options)
        assert_matches_oracle(model, draw.array("float32", shape) + 1, kernels=BUILTIN)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("op", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
def test_pool(draws, op, dtype):
    for draw in draws:
        model = Model()
        options, size, image = draw_window(draw, dilates=False)
        shape, scale = (draw.integer(1, 2), *image, draw.integer(1, 70)), draw.quantization(dtype)
        operands = [model.input(dtype, shape, scale)], [model.output(dtype, (), scale)]
        model.op(op, *operands, "Pool2DOptions", filterHeight=size[0], filterWidth=size[1], **options)
        assert_matches_oracle(model, draw.array(dtype, shape))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("rule", [{}, {"alignCorners": True}, {"halfPixelCenters": True}], ids=str)
@pytest.mark.parametrize("op", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
def test_resize(draws, op, rule, dtype):
    for draw in draws:
        model = Model()
        shape, scale = (draw.integer(1, 2), *draw.shape(2, 12), draw.integer(1, 20)), draw.quantization(dtype)
        inputs = [model.input(dtype, shape, scale), model.ints(draw.shape(2, 25))]
        table = "ResizeBilinearOptions" if op == "RESIZE_BILINEAR" else "ResizeNearestNeighborOptions"
        model.op(op, inputs, [model.output(dtype, (), scale)], table, **rule)
        assert_matches_oracle(model, draw.array(dtype, shape))
