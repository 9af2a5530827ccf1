"""Generated elementwise operators and reductions against the oracle."""

import itertools

import numpy as np
import pytest

from oracle import BUILTIN, REFERENCE, Oracle, assert_matches_oracle, assert_same, every_runner
from tflite_builder import ACTIVATIONS, Model, type_code

BYTES = ["int8", "uint8"]
TYPES = ["float32", *BYTES]


def every_element(draw, dtype):
    return draw.array(dtype, 259) if dtype == "float32" else np.arange(259).astype(dtype)


@pytest.mark.parametrize("op", ["ABS", "EXP", "LOG", "NEG", "RSQRT", "SQRT"])
def test_float_function(draws, op):
    model = Model()
    model.op(op, [model.input("float32", (259,))], [model.output("float32")])
    for draw in draws:
        x = every_element(draw, "float32")
        assert_matches_oracle(model, np.abs(x) if op in ("LOG", "RSQRT", "SQRT") else x)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    "op", ["HARD_SWISH", "LEAKY_RELU", "LOGISTIC", "RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "TANH"]
)
def test_activation(draws, op, dtype):
    for draw in draws:
        model = Model()
        lowest = -128 if dtype == "int8" else 0
        result = {"LOGISTIC": (1 / 256, lowest), "TANH": (1 / 128, lowest + 128)}.get(
            op, draw.quantization(dtype)
        )
        operands = (
            [model.input(dtype, (259,), draw.quantization(dtype))],
            [model.output(dtype, (), None if dtype == "float32" else result)],
        )
        if op == "LEAKY_RELU":
            model.op(op, *operands, "LeakyReluOptions", alpha=draw.scale(0.01, 2) * draw.choice(1, -1))
        else:
            model.op(op, *operands)
        assert_matches_oracle(
            model, every_element(draw, dtype), kernels=BUILTIN if op == "RELU_0_TO_1" else REFERENCE
        )


def broadcast_shapes(draw):
    shape = draw.shape(draw.integer(1, 4), 7)

    def thinned():
        return tuple(
            draw.choice(size, size, 1) for size in shape[draw.choice(0, draw.integer(0, len(shape))) :]
        )

    return draw.choice((shape, shape), (shape, thinned()), (thinned(), thinned()))


ARITHMETIC = {"ADD": "AddOptions", "SUB": "SubOptions", "MUL": "MulOptions", "DIV": "DivOptions"}


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        *itertools.product(["ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM"], [*TYPES, "int32", "int64"]),
        *itertools.product(["DIV", "FLOOR_DIV"], ["float32", "int32"]),
        *itertools.product(["PRELU"], TYPES),
    ],
)
def test_binary(draws, op, dtype):
    for draw in draws:
        model = Model()
        shapes = broadcast_shapes(draw)
        if op == "PRELU":
            shapes = np.broadcast_shapes(*shapes), shapes[1]
        scales = [draw.quantization(dtype) for _ in range(3)]
        if op in ("MAXIMUM", "MINIMUM"):
            scales = scales[:1] * 3
        a, b = (draw.array(dtype, shape) for shape in shapes)
        if "DIV" in op:
            b = np.where(b == 0, 1, b).astype(dtype)
        operands = [model.input(dtype, shapes[0], scales[0]), model.input(dtype, shapes[1], scales[1])]
        options = (
            {"fusedActivationFunction": draw.choice(*list(ACTIVATIONS.values())[:4])}
            if op in ARITHMETIC
            else {}
        )
        model.op(op, operands, [model.output(dtype, (), scales[2])], ARITHMETIC.get(op), **options)
        assert_matches_oracle(model, a, b)


@pytest.mark.parametrize("dtype", [*TYPES, "int32", "int64"])
@pytest.mark.parametrize("op", ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"])
def test_comparison(draws, op, dtype):
    for draw in draws:
        model, shapes = Model(), broadcast_shapes(draw)
        model.op(
            op,
            [model.input(dtype, shape, draw.quantization(dtype)) for shape in shapes],
            [model.output("bool")],
        )
        assert_matches_oracle(model, *(draw.array(dtype, shape, 3).round() for shape in shapes))


def test_logic():
    model = Model()
    a, b = model.input("bool", (2, 1)), model.input("bool", (2,))
    for op, inputs in (
        ("LOGICAL_AND", [a, b]),
        ("LOGICAL_OR", [a, b]),
        ("EQUAL", [a, b]),
        ("LOGICAL_NOT", [a]),
    ):
        model.op(op, inputs, [model.output("bool")])
    assert_matches_oracle(model, np.array([[False], [True]]), np.array([False, True]))


@pytest.mark.parametrize("dtype", BYTES)
@pytest.mark.parametrize("op", ["ADD", "SUB", "MUL"])
def test_every_pair_of_bytes(draws, op, dtype):
    a, b = (grid.astype(dtype) for grid in np.mgrid[:256, :256])
    for draw in draws:
        model = Model()
        # Scales in simple ratios put many results on ties.
        base = draw.scale()
        scales = [
            draw.quantization(dtype, draw.choice(base, base * 2, draw.scale(1e-4, 2))) for _ in range(3)
        ]
        inputs = [model.input(dtype, a.shape, scales[0]), model.input(dtype, b.shape, scales[1])]
        model.op(op, inputs, [model.output(dtype, (), scales[2])], ARITHMETIC[op])
        assert_matches_oracle(model, a, b)


@pytest.mark.parametrize(("source", "result"), list(itertools.product(TYPES, TYPES))[1:])
def test_quantize_and_dequantize(draws, source, result):
    for draw in draws:
        model = Model()
        scale = draw.quantization(result)
        operands = [model.input(source, (259,), draw.quantization(source))], [model.output(result, (), scale)]
        model.op("DEQUANTIZE" if result == "float32" else "QUANTIZE", *operands)
        ties = (np.arange(-130, 129) + 0.5) * (scale[0] if scale else 1)
        x = ties.astype(source) if source == "float32" and draw.flag() else every_element(draw, source)
        assert_matches_oracle(model, x)


@pytest.mark.parametrize("stored", ["float16", "int8"])
def test_weights_behind_a_dequantize(draws, stored):
    for draw in draws:
        model = Model()
        scales = ([draw.scale() for _ in range(5)], 0, 0) if stored == "int8" else None
        weights = model.tensor("float32", (5, 7))
        model.op("DEQUANTIZE", [model.constant(draw.array(stored, (5, 7)), scales)], [weights], version=3)
        inputs = [model.input("float32", (2, 7)), weights, None]
        model.op("FULLY_CONNECTED", inputs, [model.output("float32")], "FullyConnectedOptions")
        assert_matches_oracle(model, draw.array("float32", (2, 7)))


@pytest.mark.parametrize(
    ("source", "result"),
    list(itertools.permutations(["float32", "uint8", "int16", "int32", "int64", "bool"], 2)),
)
def test_cast(source, result):
    model = Model()
    model.op("CAST", [model.input(source, (100,))], [model.output(result)])
    assert_matches_oracle(model, (np.arange(100) * 1.7).astype(source))


@pytest.mark.parametrize("dtype", TYPES)
def test_softmax(draws, dtype):
    for draw in draws:
        model = Model()
        shape = (*draw.shape(draw.integer(0, 3), 4), draw.choice(draw.integer(1, 40), draw.integer(200, 400)))
        result = None if dtype == "float32" else (1 / 256, np.iinfo(dtype).min)
        source = draw.quantization(dtype, draw.scale(0.02, 2))
        operands = [model.input(dtype, shape, source)], [model.output(dtype, (), result)]
        model.op("SOFTMAX", *operands, "SoftmaxOptions", beta=draw.choice(1.0, draw.scale(0.5, 4)))
        assert_matches_oracle(model, draw.array(dtype, shape))


@pytest.mark.parametrize(
    ("op", "dtype"),
    sorted(
        {*itertools.product(["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"], [*TYPES, "int32"])}
        - {("SUM", "int8")}
    ),
)
def test_reduce(draws, op, dtype):
    for draw in draws:
        model = Model()
        rank = draw.choice(4, draw.integer(1, 5))
        shape = draw.shape(rank, 9)
        axes = (
            [1, 2]
            if rank == 4 and draw.flag()
            else [draw.integer(-rank, rank - 1) for _ in range(draw.integer(1, 3))]
        )
        source = draw.quantization(dtype)
        result = source if "REDUCE" in op or draw.flag() else draw.quantization(dtype)
        inputs = [model.input(dtype, shape, source), model.ints(axes)]
        model.op(op, inputs, [model.output(dtype, (), result)], "ReducerOptions", keepDims=draw.flag())
        assert_matches_oracle(model, draw.array(dtype, shape))


def test_int8_sum_is_the_uint8_sum_shifted(draws):
    """The oracle's SUM misreads int8 elements as uint8, so its uint8 results stand in."""
    for draw in draws:
        scales = draw.quantization("uint8"), draw.quantization("uint8")
        models = []
        for dtype, shift in ("uint8", 0), ("int8", 128):
            source, result = ((scale, zero_point - shift) for scale, zero_point in scales)
            model = Model()
            inputs = [model.input(dtype, (9, 3, 40), source), model.ints([1])]
            model.op("SUM", inputs, [model.output(dtype, (), result)], "ReducerOptions")
            models.append(model.to_bytes())
        x = draw.array("uint8", (9, 3, 40))
        (expected,) = Oracle(models[0]).run(x)
        for label, runner in every_runner(models[1]):
            assert_same(runner.run((x ^ 128).view("int8")), [(expected ^ 128).view("int8")], label)


@pytest.mark.parametrize("dtype", [*TYPES, "int32"])
@pytest.mark.parametrize(("op", "table"), [("ARG_MAX", "ArgMaxOptions"), ("ARG_MIN", "ArgMinOptions")])
def test_arg_reduce(draws, op, table, dtype):
    for draw in draws:
        model = Model()
        shape, index_type = draw.shape(draw.integer(1, 3), 40), draw.choice("int32", "int64")
        inputs = [model.input(dtype, shape), model.ints([draw.integer(-len(shape), len(shape) - 1)])]
        model.op(op, inputs, [model.output(index_type)], table, outputType=type_code(index_type))
        assert_matches_oracle(model, draw.array(dtype, shape, limit=draw.choice(5, None)))
