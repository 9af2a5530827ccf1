"""Layers with 16-bit activations or 4-bit weights, and the rarer kinds of convolution and product."""

import numpy as np
import pytest

from oracle import BUILTIN, REFERENCE, assert_matches_oracle, cases
from tflite_builder import Model, type_code

# The types of the activations, the weights and the bias.
FORMS = {
    "float": ("float32", "float32", "float32"),
    "int8": ("int8", "int8", "int32"),
    "uint8": ("uint8", "uint8", "int32"),
    "16x8": ("int16", "int8", "int64"),
    "16x8-narrow-bias": ("int16", "int8", "int32"),
    "int4": ("int8", "int4", "int32"),
    "hybrid": ("float32", "int8", "float32"),
    "hybrid-int4": ("float32", "int4", "float32"),
}


class Layer:
    def __init__(self, draw, form, image_shape, filter_shape, axis=0, per_channel=True):
        kind, weight_kind, bias_kind = FORMS[form]
        self.model, self.x = Model(), draw.array(kind, image_shape)
        scale = (draw.scale(1e-4, 1e-3), 0) if kind == "int16" else draw.quantization(kind)
        channels = filter_shape[axis]
        scales = np.float32(
            [draw.scale(0.002, 0.01) for _ in range(channels if per_channel and kind != "uint8" else 1)]
        )
        self.image = self.model.input(kind, image_shape, scale)
        if weight_kind == "int4":
            self.filter = self.model.int4_constant(draw.array("int8", filter_shape, 7), (scales, 0, axis))
        else:
            grid = None if weight_kind == "float32" else (scales, 120 if kind == "uint8" else 0, axis)
            self.filter = self.model.constant(
                draw.array(weight_kind, filter_shape, 127 if weight_kind == "int8" else None), grid
            )
        self.bias = self.model.constant(draw.array(bias_kind, channels), scale and (scale[0] * scales, 0))
        gain = np.sqrt(np.prod(filter_shape) / channels) * (0.03 if weight_kind == "int4" else 0.5)
        self.result = self.model.output(kind, (), scale and (scale[0] * gain, scale[1]))
        self.options = {"quantizedBiasType": type_code("int32")} if form.endswith("narrow-bias") else {}
        self.tolerance = 0.02 if form.startswith("hybrid") else 1e-4


def window(draw):
    return {"padding": draw.integer(0, 1), "strideW": draw.integer(1, 3), "strideH": draw.integer(1, 3)}


@pytest.mark.parametrize(
    ("op", "form"), cases({"CONV_2D DEPTHWISE_CONV_2D": "16x8 int4", "CONV_2D": "16x8-narrow-bias"})
)
def test_convolution(draws, op, form):
    for draw in draws:
        depth, taps = draw.integer(1, 9), draw.shape(2, 3)
        is_dense = op == "CONV_2D"
        filter_shape = (draw.integer(2, 9), *taps, depth) if is_dense else (1, *taps, 2 * depth)
        layer = Layer(draw, form, (2, 6, 7, depth), filter_shape, 0 if is_dense else 3)
        options = "Conv2DOptions" if is_dense else "DepthwiseConv2DOptions"
        fields = layer.options if is_dense else {"depthMultiplier": 2}
        layer.model.op(
            op,
            [layer.image, layer.filter, layer.bias],
            [layer.result],
            options,
            fusedActivationFunction=draw.integer(0, 1),
            **window(draw),
            **fields,
        )
        assert_matches_oracle(layer.model, layer.x)


@pytest.mark.parametrize("form", ["16x8", "16x8-narrow-bias", "int4", "hybrid-int4"])
def test_fully_connected(draws, form):
    for draw in draws:
        depth = 2 * draw.integer(1, 20)
        layer = Layer(
            draw,
            form,
            (3, depth),
            (draw.integer(2, 20), depth),
            per_channel=draw.flag() and form.startswith("16"),
        )
        bias = draw.choice(layer.bias, layer.bias, None)
        layer.model.op(
            "FULLY_CONNECTED",
            [layer.image, layer.filter, bias],
            [layer.result],
            "FullyConnectedOptions",
            **layer.options,
        )
        assert_matches_oracle(
            layer.model,
            layer.x,
            kernels=BUILTIN if "hybrid" in form else REFERENCE,
            tolerance=layer.tolerance,
        )


@pytest.mark.parametrize("form", ["float", "int8", "uint8", "16x8", "hybrid"])
def test_transposed_convolution(draws, form):
    for draw in draws:
        sizes, taps, options = draw.shape(2, 5), draw.shape(2, 4), window(draw)
        depth, channels = draw.integer(1, 9), draw.integer(2, 9)
        layer = Layer(draw, form, (2, *sizes, depth), (channels, *taps, depth))
        strides = options["strideH"], options["strideW"]
        result = [
            (size - 1) * stride + (tap if options["padding"] else draw.integer(1, stride))
            for size, stride, tap in zip(sizes, strides, taps, strict=True)
        ]
        inputs = [layer.model.ints([2, *result, channels]), layer.filter, layer.image, layer.bias]
        layer.model.op(
            "TRANSPOSE_CONV",
            inputs,
            [layer.result],
            "TransposeConvOptions",
            fusedActivationFunction=draw.integer(0, 1),
            **options,
        )
        assert_matches_oracle(
            layer.model,
            layer.x,
            kernels=BUILTIN if form == "hybrid" else REFERENCE,
            tolerance=layer.tolerance,
        )


@pytest.mark.parametrize("transposed", [False, True])
def test_volume_convolution(draws, transposed):
    for draw in draws:
        strides = draw.shape(3, 2)
        layer = Layer(
            draw,
            "float",
            (1, 4, 5, 6, 3),
            (*draw.shape(3, 3), *((2, 3) if transposed else (3, 2))),
            3 if transposed else 4,
        )
        inputs = [layer.image, layer.filter, layer.bias]
        if transposed:
            inputs = [
                layer.model.ints([1, *np.multiply((4, 5, 6), strides), 2]),
                layer.filter,
                layer.image,
                layer.bias,
            ]
        steps = dict(zip(("strideD", "strideH", "strideW"), strides, strict=True))
        dilation = (
            {} if transposed else {draw.choice("dilationDFactor", "dilationHFactor", "dilationWFactor"): 2}
        )
        layer.model.op(
            "CONV_3D_TRANSPOSE" if transposed else "CONV_3D",
            inputs,
            [layer.result],
            "Conv3DOptions",
            **steps,
            **dilation,
        )
        assert_matches_oracle(layer.model, layer.x)


@pytest.mark.parametrize("kind", ["float32", "int8", "int16", "hybrid"])
def test_batched_product(draws, kind):
    for draw in draws:
        (rows, depth, columns), flips = draw.shape(3, 20), (draw.flag(), draw.flag())
        types = ("float32", "int8") if kind == "hybrid" else (kind, kind)
        a = draw.array(types[0], (*draw.choice((), (2,), (3, 1)), *(rows, depth)[:: -1 if flips[0] else 1]))
        b = draw.array(
            types[1],
            (*draw.choice((), (2,)), *(depth, columns)[:: -1 if flips[1] else 1]),
            127 if kind == "hybrid" else None,
        )
        scales = {
            "int8": [(0.02, draw.integer(-9, 9)), (0.03, draw.choice(0, 5)), (0.2, 3)],
            "int16": [(1e-4, 0), (2e-4, 0), (1e-3, 0)],
            "hybrid": [None, (0.02, 0), None],
        }.get(kind, [None] * 3)
        model, is_constant = Model(), kind == "hybrid" or draw.flag()
        inputs = [model.input(a.dtype, a.shape, scales[0])]
        inputs.append(
            model.constant(b, scales[1]) if is_constant else model.input(b.dtype, b.shape, scales[1])
        )
        options = {"adjX": flips[0], "adjY": flips[1], "asymmetricQuantizeInputs": draw.flag()}
        model.op(
            "BATCH_MATMUL", inputs, [model.output(a.dtype, (), scales[2])], "BatchMatMulOptions", **options
        )
        assert_matches_oracle(model, *([a] if is_constant else [a, b]))


@pytest.mark.parametrize(
    ("op", "dtype"), cases({"AVERAGE_POOL_2D MAX_POOL_2D": "int16", "L2_POOL_2D": "float32"})
)
def test_pool(draws, op, dtype):
    for draw in draws:
        model, scale = Model(), (1e-4, 0) if dtype == "int16" else None
        sizes = {"filterWidth": draw.integer(1, 4), "filterHeight": draw.integer(1, 4)}
        model.op(
            op,
            [model.input(dtype, (2, 6, 7, 3), scale)],
            [model.output(dtype, (), scale)],
            "Pool2DOptions",
            **sizes,
            **window(draw),
        )
        assert_matches_oracle(model, draw.array(dtype, (2, 6, 7, 3)))


def test_int16_resize(draws):
    for draw in draws:
        model = Model()
        inputs = [model.input("int16", (1, 4, 5, 3), (1e-4, 0)), model.ints(draw.shape(2, 12))]
        option = draw.choice({}, {"alignCorners": True}, {"halfPixelCenters": True})
        model.op(
            "RESIZE_BILINEAR",
            inputs,
            [model.output("int16", (), (1e-4, 0))],
            "ResizeBilinearOptions",
            **option,
        )
        assert_matches_oracle(model, draw.array("int16", (1, 4, 5, 3)))
