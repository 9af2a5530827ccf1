"""Elementwise operators, normalizations and reductions in each type that the oracle takes."""

import numpy as np
import pytest

from oracle import BUILTIN, REFERENCE, assert_matches_oracle, cases
from tflite_builder import Model

INT16_UNIT = 1 / 32768


def check(op, arrays, scales, result, options=None, kernels=REFERENCE, **fields):
    model = Model()
    inputs = [
        model.input(array.dtype, array.shape, scale) for array, scale in zip(arrays, scales, strict=True)
    ]
    model.op(op, inputs, [model.output(*result)], options, **fields)
    return assert_matches_oracle(model, *arrays, kernels=kernels)


def grid(draw, dtype):
    return (draw.scale(2e-5, 1e-3), 0) if dtype == "int16" else draw.quantization(dtype)


def all_values(draw, dtype):
    return (
        draw.array(dtype, 259)
        if dtype == "float32"
        else np.arange(256 ** np.dtype(dtype).itemsize).astype(dtype)
    )


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases(
        {
            "CEIL COS FLOOR ROUND SIGN SIN SQUARE": "float32",
            "ABS EXP LOG": "int8 int16",
            "ELU": "float32 int8",
            "GELU": "float32 int8 uint8",
            "LOGISTIC TANH RELU RELU6 LEAKY_RELU": "int16",
            "RSQRT": "int8 int16",
        }
    ),
)
def test_function(draws, op, dtype):
    for draw in draws:
        x, scale, result = all_values(draw, dtype), grid(draw, dtype), grid(draw, dtype)
        if op in ("LOGISTIC", "TANH"):
            scale, result = draw.choice(scale, (2.0**-12, 0), (2.0**-11, 0)), (INT16_UNIT, 0)
        if op == "RSQRT":
            x = x[x >= scale[1]]
        if op == "ROUND":
            x = np.round(x * 2) / 2
        options = {
            "GELU": {"options": "GeluOptions", "approximate": draw.flag()},
            "LEAKY_RELU": {"options": "LeakyReluOptions", "alpha": draw.scale(0.01, 2)},
        }
        kernels = BUILTIN if op in ("CEIL", "ELU", "ROUND", "SIGN") else REFERENCE
        check(op, [x], [scale], (dtype, (), result), kernels=kernels, **options.get(op, {}))


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases({"ABS NEG SIGN": "int32", "NEG": "int64", "SIGN": "float64", "ABS": "int16"}),
)
def test_function_of_plain_numbers(draws, op, dtype):
    check(op, [draws[0].array(dtype, 50, 3)], [None], (dtype,), kernels=BUILTIN)


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases(
        {
            "ADD SUB MUL MAXIMUM MINIMUM": "int16",
            "DIV": "uint8",
            "SQUARED_DIFFERENCE": "float32 int32 int8",
            "POW": "float32 int32",
            "FLOOR_MOD": "float32 int32 int64",
            "ATAN2": "float32 float64",
        }
    ),
)
def test_binary(draws, op, dtype):
    for draw in draws:
        scales = [grid(draw, dtype) for _ in range(3)]
        if op in ("MAXIMUM", "MINIMUM"):
            scales = scales[:1] * 3
        a, b = draw.array(dtype, (3, 40)), draw.array(dtype, (3, 40) if op == "ATAN2" or draw.flag() else 40)
        if op in ("DIV", "FLOOR_MOD"):
            zero = scales[1][1] if scales[1] else 0
            b = np.where(b == zero, zero ^ 1, b).astype(dtype)
        if op == "DIV":
            # For a smaller multiplier, the oracle shifts tiny quotients by more than 31 bits.
            scales[2] = scales[0][0] / scales[1][0] / draw.scale(64, 128), scales[2][1]
        if op == "POW":
            a, b = (np.abs(a), b) if dtype == "float32" else (a % 9 - 4, b % 8)
        options = {"ADD": "AddOptions", "SUB": "SubOptions", "MUL": "MulOptions", "DIV": "DivOptions"}.get(op)
        fields = {"fusedActivationFunction": draw.integer(0, 3)} if options else {}
        check(
            op,
            [a, b],
            scales[:2],
            (dtype, (), scales[2]),
            options,
            BUILTIN if op == "ATAN2" else REFERENCE,
            **fields,
        )


@pytest.mark.parametrize("op", ["ADD", "SUB"])
@pytest.mark.parametrize("may_shift", [False, True])
def test_int16_sums_with_scales_that_are_powers_of_two(draws, op, may_shift):
    for draw in draws:
        scales = [(2.0**-12, 0), (2.0 ** -draw.integer(12, 16), 0)][:: draw.choice(1, -1)]
        arrays = [draw.array("int16", 200) for _ in scales]
        check(
            op, arrays, scales, ("int16", (), (2.0**-12, 0)), f"{op.title()}Options", potScaleInt16=may_shift
        )


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases(
        {
            "BITWISE_XOR RIGHT_SHIFT": "int8 uint8 int16 uint16 int32 uint32",
            "FLOOR_DIV FLOOR_MOD": "int8 int16",
            "ADD MUL": "int16",
            "MUL": "uint32",
            "ADD_N": "float32 int32",
        }
    ),
)
def test_arithmetic_on_plain_numbers(draws, op, dtype):
    a, b = draws[0].array(dtype, 99, 100), draws[0].array(dtype, 99, 40)
    b = np.where(b == 0, 1, b).astype(dtype)
    options = {"ADD": "AddOptions", "MUL": "MulOptions"}.get(op)
    check(op, [a, b], [None, None], (dtype,), options, BUILTIN)


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases(
        {
            "SOFTMAX": "int16",
            "LOG_SOFTMAX L2_NORMALIZATION": "float32 int8 uint8",
            "LOCAL_RESPONSE_NORMALIZATION": "float32",
        }
    ),
)
def test_normalization(draws, op, dtype):
    for draw in draws:
        lowest = -128 if dtype == "int8" else 0
        result, options = {
            "SOFTMAX": ((INT16_UNIT, 0), {"options": "SoftmaxOptions", "beta": draw.scale(0.5, 2)}),
            "LOG_SOFTMAX": ((1 / 16, lowest + 255), {}),
            "L2_NORMALIZATION": ((1 / 128, lowest + 128), {"options": "L2NormOptions"}),
        }.get(
            op,
            (
                None,
                {
                    "options": "LocalResponseNormalizationOptions",
                    "radius": 2,
                    "bias": 2,
                    "alpha": 0.3,
                    "beta": 0.7,
                },
            ),
        )
        x = draw.array(dtype, (1, 2, 9, draw.integer(1, 70)))
        # The reference kernel leaves the last channel out of each window.
        kernels = BUILTIN if op == "LOCAL_RESPONSE_NORMALIZATION" else REFERENCE
        check(
            op,
            [x],
            [grid(draw, dtype)],
            (dtype, (), None if dtype == "float32" else result),
            kernels=kernels,
            **options,
        )


@pytest.mark.parametrize(
    ("op", "dtype"),
    cases(
        {
            "MEAN SUM REDUCE_MAX REDUCE_MIN": "int16",
            "REDUCE_PROD": "float32 int32 int64 int8 int16",
            "REDUCE_ANY REDUCE_ALL": "bool",
        }
    ),
)
def test_reduction(draws, op, dtype):
    for draw in draws:
        model, x = Model(), draw.array(dtype, draw.shape(3, 3), 5 if dtype in ("int32", "int64") else None)
        scale = grid(draw, dtype)
        result = scale if op in ("SUM", "REDUCE_MAX", "REDUCE_MIN") else grid(draw, dtype)
        x = x // 16 if op == "SUM" else x
        inputs = [model.input(dtype, x.shape, scale), model.ints(draw.choice([0], [-1], [1, 2]))]
        model.op(op, inputs, [model.output(dtype, (), result)], "ReducerOptions", keepDims=draw.flag())
        assert_matches_oracle(model, x, kernels=BUILTIN if op == "REDUCE_ALL" else REFERENCE)


@pytest.mark.parametrize("dtype", ["float32", "int32", "int64"])
def test_cumulative_sum(draws, dtype):
    for draw in draws:
        model, x = Model(), draw.array(dtype, draw.shape(3))
        inputs = [model.input(dtype, x.shape), model.ints(draw.integer(-3, 2))]
        model.op(
            "CUMSUM",
            inputs,
            [model.output(dtype)],
            "CumsumOptions",
            exclusive=draw.flag(),
            reverse=draw.flag(),
        )
        assert_matches_oracle(model, x, kernels=BUILTIN)


def test_fake_quantization(draws):
    for draw in draws:
        limits = {"min": -draw.scale(0.1, 3), "max": draw.scale(0.1, 3), "numBits": draw.choice(4, 8)}
        check("FAKE_QUANT", [draw.array("float32", 99)], [None], ("float32",), "FakeQuantOptions", **limits)


@pytest.mark.parametrize(
    ("source", "target"), [("int32", "uint8"), ("uint16", "uint32"), ("float32", "int32")]
)
def test_bitcast(draws, source, target):
    check("BITCAST", [draws[0].array(source, (3, 2))], [None], (target,), kernels=BUILTIN)


@pytest.mark.parametrize(
    ("source", "target"), [("uint32", "float32"), ("float64", "int32"), ("int16", "uint16")]
)
def test_cast_of_rarer_types(draws, source, target):
    check("CAST", [draws[0].array(source, 30)], [None], (target,), kernels=BUILTIN)
