"""What Android's conformance vectors leave out. Expected values follow the specification's formulas."""

import itertools

import numpy as np
import pytest

import nnapi
from nnapi import NN, Model, refusal

QUANTIZATION = {"float16": (), "float32": (), "int8": (0.5, -3), "uint8": (0.5, 3)}


def sample(dtype, shape, seed=0):
    return np.random.default_rng(seed).integers(0 if dtype == "uint8" else -100, 100, shape).astype(dtype)


def assert_gives(model, inputs, expected, tolerance=0.0):
    model.done()
    for devices in [(), ("CpuRef",)]:
        actual = nnapi.run(model.compilation(*devices).finish(), inputs, expected)
        np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol=tolerance, atol=0)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("dtype", QUANTIZATION)
@pytest.mark.parametrize(("name", "fold"), [("AVERAGE_POOL_2D", np.mean), ("MAX_POOL_2D", np.max)])
def test_pools(name, fold, dtype, channels_first):
    image = sample(dtype, (2, 5, 7, 3))
    # A window 3 wide and 2 high, with strides 2 and 1, and one column of padding on the left.
    expected = np.zeros((2, 4, 3, 3))
    for y, x in np.ndindex(4, 3):
        expected[:, y, x] = fold(image[:, y : y + 2, max(2 * x - 1, 0) : 2 * x + 2].astype(float), (1, 2))
    if QUANTIZATION[dtype]:
        expected = np.trunc(expected + np.copysign(0.5, expected))
    if channels_first:
        image, expected = image.transpose(0, 3, 1, 2), expected.transpose(0, 3, 1, 2)
    model = Model()
    options = model.scalars(1, 0, 0, 0, 2, 1, 3, 2, 0, channels_first)
    output = model.output(dtype, expected.shape, *QUANTIZATION[dtype])
    model.op(name, [model.input(dtype, image.shape, *QUANTIZATION[dtype]), *options], [output])
    assert_gives(model, [image], expected.astype(dtype), 1e-3)


def test_signed_transpose():
    data = sample("int8", (2, 3, 4))
    model = Model()
    inputs = [model.input("int8", data.shape, 0.5, -3), model.constant(np.int32([2, 0, 1]))]
    model.op("TRANSPOSE", inputs, [model.output("int8", (4, 2, 3), 0.5, -3)])
    assert_gives(model, [data], data.transpose(2, 0, 1))


def test_signed_transposed_convolution():
    image, weights = sample("int8", (1, 3, 3, 2)) // 30, sample("int8", (2, 3, 3, 2), 1) // 40
    sums = np.zeros((1, 7, 7, 2), int) + [5, -5]  # noqa: RUF005
    for y, x, i, j in itertools.product(range(3), repeat=4):
        sums[0, 2 * y + i, 2 * x + j] += (weights[:, i, j] - 1).astype(int) @ (image[0, y, x] + 1)
    model = Model()
    inputs = [
        model.input("int8", image.shape, 0.5, -1),
        model.constant(weights, 0.25, 1),
        model.constant(np.int32([5, -5]), 0.125),
        *model.scalars(0, 0, 0, 0, 2, 2, 0, False),
    ]
    model.op("TRANSPOSE_CONV_2D", inputs, [model.output("int8", sums.shape, 0.125, 7)])
    assert_gives(model, [image], (sums + 7).clip(-128, 127).astype(np.int8))


def test_symmetric_weights_behind_a_dequantize_are_signed():
    weights = np.arange(-128, 128).astype(np.int8).reshape(32, 8)
    model = Model()
    stored = model.constant(weights, 0.5, code=NN.TENSOR_QUANT8_SYMM)
    real = model.op("DEQUANTIZE", [stored], [model.operand("float32", weights.shape)])
    bias = model.constant(np.zeros(32, np.float32))
    inputs = [model.input("float32", (8, 8)), real, bias, *model.scalars(0)]
    model.op("FULLY_CONNECTED", inputs, [model.output("float32", (8, 32))])
    assert_gives(model, [np.eye(8, dtype=np.float32)], weights.T * np.float32(0.5))


def dense_layer(bias_scale):
    model = Model()
    weights, bias = model.constant(np.int8([[2, 3]]), 0.3), model.constant(np.int32([4]), bias_scale)
    inputs = [model.input("int8", (1, 2), 0.1), weights, bias, *model.scalars(0)]
    model.op("FULLY_CONNECTED", inputs, [model.output("int8", (1, 1), 0.03)])
    return model


def test_a_bias_scale_may_be_off_by_rounding_only():
    for direction in (0, 1):
        scale = np.nextafter(np.float32(0.03), np.float32(direction))
        assert_gives(dense_layer(scale), [np.int8([[5, 6]])], np.int8([[32]]))
    assert refusal(dense_layer(0.06).done().compilation().finish) == NN.BAD_DATA


def test_an_unsupported_operation_does_not_spoil_the_answers_for_the_rest():
    model = Model()
    x = model.input("float32", (2, 4))
    doubled = model.op("ADD", [x, x, *model.scalars(0)], [model.operand("float32", (2, 4))])
    drawn = model.output("int32", (2, 3))
    model.op("RANDOM_MULTINOMIAL", [doubled, *model.scalars(3), model.constant(np.int32([1, 2]))], [drawn])
    wrong = model.op("ADD", [x, x, *model.scalars(17)], [model.operand("float32", (2, 4))])
    model.op("TANH", [wrong], [model.output("float32", (2, 4))])
    assert model.done().supported("CpuAcc") == [True, False, False, True]
    assert model.supported("CpuAcc", "CpuRef") == [True, True, False, True]


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("is_filter_open", [False, True])
@pytest.mark.parametrize(
    ("name", "factor", "taps"),
    [
        ("CONV_2D", [], (4, 1, 1, 2)),
        ("GROUPED_CONV_2D", [2], (4, 1, 1, 1)),
        ("DEPTHWISE_CONV_2D", [2], (1, 1, 1, 4)),
    ],
)
def test_open_channels_must_suit_the_filter(name, factor, taps, is_filter_open, channels_first):
    model, weights = Model(), np.ones(taps, np.float32)
    inputs = [
        model.input("float32", (0, 0, 0, 0)),
        model.input("float32", (0, 0, 0, 0) if is_filter_open else taps),
        model.constant(np.zeros(4, np.float32)),
        *model.scalars(NN.PADDING_VALID, 1, 1, *factor, 0, channels_first),
    ]
    model.op(name, inputs, [model.output("float32", (1, 4, 1, 1) if channels_first else (1, 1, 1, 4))])
    compilation = model.done().compilation().finish()

    def run(channels):
        image = np.ones((1, channels, 1, 1) if channels_first else (1, 1, 1, channels), np.float32)
        output = np.zeros(4, np.float32)
        execution = nnapi.execution_of(compilation, outputs=[output])
        for index, array in enumerate([image, weights]):
            execution.setInput(index, nnapi.operand_type(NN.TENSOR_FLOAT32, array.shape), array, array.nbytes)
        execution.compute()
        return output.tolist()

    assert run(2) == [1 if factor else 2] * 4
    assert refusal(run, 4) != NN.NO_ERROR


def test_a_stride_may_change_from_run_to_run():
    model = Model()
    image, stride = model.input("float32", (1, 1, 6, 1)), model.input(NN.INT32)
    inputs = [image, *model.scalars(NN.PADDING_VALID), stride, *model.scalars(1, 1, 1, 0)]
    model.op("MAX_POOL_2D", inputs, [model.output("float32")])
    compilation = model.done().compilation().finish()
    row = np.arange(6, dtype=np.float32)
    for step in (1, 2, 3, 2):
        assert nnapi.run(compilation, [row, np.int32([step])], row[::step]).tolist() == row[::step].tolist()


@pytest.mark.parametrize("length", [1, 3, 4, 5, 12, 13, 28, 29, 60, 61, 124, 125, 300])
def test_hash_projection_uses_farmhash_at_every_length(length):
    tf = pytest.importorskip("tensorflow")
    seeds, row = np.float32([np.arange(32) / 7]), sample("uint8", (1, length))
    keys = np.frombuffer(b"".join(seed.tobytes() + row.tobytes() for seed in seeds[0]), np.uint8)
    hashes = tf.fingerprint(keys.reshape(32, -1)).numpy().view("<i8")[:, 0]
    model = Model()
    weights = model.operand("float32", (1,))
    model.setOperandValue(weights, None, 0)
    inputs = [model.constant(seeds), model.input("uint8", row.shape, 1.0), weights, *model.scalars(2)]
    model.op("LSH_PROJECTION", inputs, [model.output("int32", (32,))])
    assert_gives(model, [row], (hashes > 0).astype(np.int32))
