"""Operators that look up, scatter, sort or rearrange, against the oracle."""

import numpy as np
import pytest

from oracle import BUILTIN, REFERENCE, assert_matches_oracle
from tflite_builder import Model


class Fixed:
    """An operand that is a constant of the model, where an array would be an input."""

    def __init__(self, values, dtype="int32"):
        self.array = np.asarray(values, dtype)


def check(op, operands, results, options=None, kernels=REFERENCE, **fields):
    model = Model()
    inputs = [
        model.constant(x.array) if isinstance(x, Fixed) else model.input(x.dtype, x.shape) for x in operands
    ]
    model.op(op, inputs, [model.output(dtype) for dtype in results.split()], options, **fields)
    return assert_matches_oracle(model, *(x for x in operands if not isinstance(x, Fixed)), kernels=kernels)


def indices(draw, limit, *shape):
    return draw.random.integers(0, limit, shape, np.int32)


@pytest.mark.parametrize("dtype", ["float32", "int8", "int32"])
def test_tiles_of_pixels(draws, dtype):
    for draw in draws:
        axes = draw.integer(1, 2)
        tile, margins = np.array(draw.shape(axes, 3)), indices(draw, 3, axes, 2)
        sizes = tile * 6 - margins.sum(1)
        (batched,) = check(
            "SPACE_TO_BATCH_ND", [draw.array(dtype, (2, *sizes, 3)), Fixed(tile), Fixed(margins)], dtype
        )
        check("BATCH_TO_SPACE_ND", [batched, Fixed(tile), draw.choice(Fixed(margins), margins)], dtype)
        check(
            "SPACE_TO_DEPTH",
            [draw.array(dtype, (2, 6, 12, 2))],
            dtype,
            "SpaceToDepthOptions",
            blockSize=draw.integer(1, 3),
        )
        check(
            "MIRROR_PAD",
            [draw.array(dtype, (3, 4)), Fixed(indices(draw, 3, 2, 2))],
            dtype,
            "MirrorPadOptions",
            mode=draw.integer(0, 1),
        )
        check(
            "DILATE",
            [draw.array(dtype, draw.shape(3, 3)), Fixed(draw.shape(3, 3)), Fixed(7, dtype)],
            dtype,
            kernels=BUILTIN,
        )


@pytest.mark.parametrize("stored", ["float32", "int8", "per row", "int4"])
def test_embedding_lookup(draws, stored):
    draw, model = draws[0], Model()
    if stored == "int4":
        table = model.int4_constant(draw.array("int8", (9, 4), 7), (0.1, 0))
    else:
        scales = {"int8": (0.1, 0), "per row": (np.linspace(0.1, 1, 9), 0)}.get(stored)
        table = model.constant(draw.array("int8" if scales else stored, (9, 4)), scales)
    model.op("EMBEDDING_LOOKUP", [model.input("int32", (5,)), table], [model.output("float32")])
    assert_matches_oracle(model, indices(draw, 9, 5), kernels=BUILTIN)


def test_lookups(draws):
    for draw in draws:
        check(
            "HASHTABLE_LOOKUP",
            [indices(draw, 9, 6), Fixed([1, 4, 5]), draw.array("float32", (3, 2))],
            "float32 uint8",
        )
        hashing = [draw.array("float32", (3, 2)), draw.array("int32", (4, 2)), draw.array("float32", 4)]
        check("LSH_PROJECTION", hashing, "int32", "LSHProjectionOptions", type=draw.integer(1, 2))
        check(
            "BUCKETIZE",
            [draw.array("int32", (2, 9), 3)],
            "int32",
            "BucketizeOptions",
            BUILTIN,
            boundaries=[-1.0, 0.5, 2.0],
        )
        hot = [indices(draw, 6, 2, 3) - 1, Fixed(4), Fixed(5, "float32"), Fixed(-1, "float32")]
        check("ONE_HOT", hot, "float32", "OneHotOptions", axis=draw.integer(-1, 2))


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_scattering(draws, dtype):
    for draw in draws:
        data = draw.array(dtype, (6, 3), 4)
        check("SCATTER_ND", [indices(draw, 3, 6, 2), data, Fixed([3, 4, 3])], dtype)
        check(
            "SEGMENT_SUM",
            [data, np.cumsum([0, *indices(draw, 2, 5)], dtype=np.int32)],
            dtype,
            kernels=BUILTIN,
        )
        for kind in ("SUM", "PROD", "MAX", "MIN"):
            check(
                f"UNSORTED_SEGMENT_{kind}",
                [data, indices(draw, 5, 6) - 1, Fixed([5])],
                dtype,
                kernels=BUILTIN,
            )
        values = data[:2, 0].copy()
        places, shape = draw.choice(([[0, 1], [2, 0]], [3, 2]), ([1, 4], [5]))
        check(
            "SPARSE_TO_DENSE",
            [np.int32(places), Fixed(shape), values, Fixed(-1, dtype)],
            dtype,
            "SparseToDenseOptions",
        )


@pytest.mark.parametrize("dtype", ["float32", "int32", "uint8", "int64"])
def test_sorting_and_diagonals(draws, dtype):
    for draw in draws:
        x = draw.array(dtype, (2, *draw.shape(2)), 3).round()
        check("TOPK_V2", [x, Fixed(draw.integer(1, x.shape[-1]))], f"{dtype} int32")
        check("UNIQUE", [x.ravel() + 0], f"{dtype} int32", "UniqueOptions")
        check("WHERE", [draw.choice(x + 1, x >= 0)], "int64", kernels=BUILTIN)
        check("MATRIX_DIAG", [x], dtype)
        check("MATRIX_SET_DIAG", [x, draw.array(dtype, (2, min(x.shape[1:])))], dtype)
        batch, time = draw.random.permutation(3)[:2].tolist()
        lengths = indices(draw, x.shape[time] + 1, x.shape[batch])
        check("REVERSE_SEQUENCE", [x, lengths], dtype, "ReverseSequenceOptions", seqDim=time, batchDim=batch)


def test_sizes(draws):
    check("RANK", [draws[0].array("float32", (2, 1, 3))], "int32")
    check("BROADCAST_ARGS", [np.int32([4, 1, 3]), np.int32([5, 1])], "int32", kernels=BUILTIN)
    for limits in (np.int32([2, 11, 3]), np.int64([5, -4, -2]), np.float32([0.5, 3, 0.25])):
        check("RANGE", [np.array(limit) for limit in limits], limits.dtype.name)


@pytest.mark.parametrize("sigma", [None, 0, 0.5])
def test_suppression(draws, sigma):
    for draw in draws:
        corners = draw.array("float32", (20, 2), 1)
        boxes = np.hstack([corners, corners + np.abs(draw.array("float32", (20, 2)))])
        operands = [
            boxes,
            np.abs(draw.array("float32", 20)),
            Fixed(draw.integer(1, 25)),
            Fixed(0.3, "float32"),
            Fixed(0.4, "float32"),
        ]
        if sigma is None:
            check("NON_MAX_SUPPRESSION_V4", operands, "int32 int32")
        else:
            check("NON_MAX_SUPPRESSION_V5", [*operands, Fixed(sigma, "float32")], "int32 float32 int32")
