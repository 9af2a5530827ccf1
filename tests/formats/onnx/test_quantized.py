"""Models from ONNX Runtime's quantizer run on the integer kernels, within a step of its own answers."""

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

import gannet
from onnx_builder import assert_matches_runtime, parse, runtime_answers
from oracle import Draw, assert_same, every_runner

draw = Draw(2)
LAYERS = {
    "Conv": ("[2,5,9,8]", "a = Conv<pads=[1,0,1,2], strides=[1,2]>(x, w, b)  y = Relu(a)", (12, 5, 3, 3)),
    "depthwise": ("[1,12,7,7]", "y = Conv<group=12, pads=[1,1,1,1]>(x, w, b)", (12, 1, 3, 3)),
    "Gemm": ("[3,20]", "y = Gemm<transB=1>(x, w, b)", (12, 20)),
    "MatMul": ("[2,9,20]", "y = MatMul(x, w)", (20, 12)),
    "Add": ("[12,12]", "a = Transpose(x)  y = Add(a, x)", (1,)),
    "GlobalAveragePool": ("[1,12,5,5]", "a = Add(x, x)  y = GlobalAveragePool(a)", (1,)),
}


def quantized(tmp_path, layer, quantize):
    shape, nodes, weights = LAYERS[layer]
    x = draw.array("float32", [int(size) for size in shape.strip("[]").split(",")])
    model = parse(
        f"g (float{shape} x) => (float[] y) {{ {nodes} }}",
        w=draw.array("float32", weights),
        b=draw.array("float32", 12),
    )
    model.graph.output[0].type.tensor_type.ClearField("shape")
    del model.opset_import[1:]
    onnx.save(model, tmp_path / "float.onnx")
    quantize(tmp_path / "float.onnx", tmp_path / "integer.onnx", x)
    return (tmp_path / "integer.onnx").read_bytes(), x


def integer_layers(content):
    """The nodes that compute, with their backends."""
    layers = {"Conv", "FullyConnected", "Add", "Mean"}
    return [
        node for node in gannet.compile(content).placements if node.op in layers and node.dtype.kind != "f"
    ]


@pytest.mark.parametrize("activations", ["QInt8", "QUInt8"])
@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
@pytest.mark.parametrize("layer", LAYERS)
def test_static(tmp_path, layer, form, activations):
    def quantize(source, target, x):
        feeds = iter([{"x": x}])
        reader = type(
            "Reader", (quantization.CalibrationDataReader,), {"get_next": lambda _: next(feeds, None)}
        )
        kinds = quantization.QuantFormat[form], None, True, True, quantization.QuantType[activations]
        quantization.quantize_static(source, target, reader(), *kinds)

    content, x = quantized(tmp_path, layer, quantize)
    (expected,) = runtime_answers(content, [x])
    results = [runner.run(x) for _, runner in every_runner(content)]
    step = (max(expected.max(), 0) - min(expected.min(), 0)) / 250
    assert np.abs(results[0][0] - expected).max() <= step
    assert np.mean(results[0][0] == expected) > (0.98 if len(LAYERS[layer][2]) > 1 else 0.4)
    for result in results:
        assert_same(result, results[0], tolerance=0)
    assert [node.backend for node in integer_layers(content)] == ["CpuAcc"]


@pytest.mark.parametrize("layer", ["Conv", "depthwise", "MatMul"])
def test_dynamic(tmp_path, layer):
    def quantize(source, target, _):
        quantization.quantize_dynamic(
            source, target, reduce_range=True, weight_type=quantization.QuantType.QUInt8
        )

    content, x = quantized(tmp_path, layer, quantize)
    assert_matches_runtime(onnx.ModelProto.FromString(content), [x])
    assert {node.backend for node in integer_layers(content)} == {"CpuAcc"}


@pytest.mark.parametrize(("unit", "integer_count"), [(2**-25, 1), (2**-16, 0)])
def test_a_bias_that_fills_its_32_bits_does_not_overflow(unit, integer_count):
    model = parse(
        """g (int8[1,16] x) => (int8[1,2] y) {
          real = DequantizeLinear(x, one, lowest)
          weights = DequantizeLinear(w, unit)
          bias = DequantizeLinear(b, unit)
          sums = Gemm<transB=1>(real, weights, bias)
          y = QuantizeLinear(sums, one, zero)
        }""",
        w=np.int8([[127] * 16, [-127] * 16]),
        b=np.int32([2**31 - 1, -(2**31) + 1]),
        one=np.float32(1),
        unit=np.float32(unit),
        lowest=np.int8(-128),
        zero=np.int8(0),
    ).SerializeToString()
    size = (2**31 + 16 * 127 * 255) * unit
    for _, runner in every_runner(model):
        (y,) = runner.run(np.full((1, 16), 127, np.int8))
        assert y.ravel().tolist() == np.clip(np.rint([size, -size]), -128, 127).tolist()
    # With the larger unit, making room for the products would take whole steps off the bias.
    assert len(integer_layers(model)) == integer_count


def test_ties_go_to_even():
    model = parse(
        """g (int8[8,1] x, float[8] real) => (int8[8,1] product, int8[8] rounded) {
          product = QLinearMatMul(x, half, zero, w, one, zero, one, zero)
          rounded = QuantizeLinear(real, one, zero)
        }""",
        w=np.int8([[1]]),
        half=np.float32(0.5),
        one=np.float32(1),
        zero=np.int8(0),
    )
    x = np.int8([-7, -5, -3, -1, 1, 3, 5, 7])
    for _, runner in every_runner(model.SerializeToString()):
        for result in runner.run(x[:, None], np.float32(x / 2)):
            assert result.ravel().tolist() == [-4, -2, -2, 0, 0, 2, 2, 4]
