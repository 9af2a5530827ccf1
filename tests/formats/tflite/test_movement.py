"""Generated data-movement operators against the oracle."""

import numpy as np
import pytest

from oracle import BUILTIN, assert_matches_oracle
from tflite_builder import Model, type_code

pytestmark = pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int32", "int64"])


def check_single(draw, dtype, shape, op, operands, table=None, outputs=1, **options):
    """`operands(model, x)` gives the operator's inputs, where x is the model's input."""
    model = Model()
    scale = draw.quantization(dtype)
    inputs = operands(model, model.input(dtype, shape, scale))
    model.op(op, inputs, [model.output(dtype, (), scale) for _ in range(outputs)], table, **options)
    assert_matches_oracle(model, draw.array(dtype, shape))


def with_ints(*lists):
    return lambda model, x: [x, *map(model.ints, lists)]


def test_reshapes(draws, dtype):
    for draw in draws:
        a, b, c = draw.shape(3)
        check_single(draw, dtype, (a, b, c), "RESHAPE", with_ints([c, -1]))
        check_single(draw, dtype, (a, b, c), "RESHAPE", with_ints(), "ReshapeOptions", newShape=[b, a * c])
        check_single(draw, dtype, (a, b, c), "EXPAND_DIMS", with_ints(draw.integer(-4, 3)))
        axes = draw.choice([], [1], [-1, 1])
        check_single(draw, dtype, (a, 1, c, 1), "SQUEEZE", with_ints(), "SqueezeOptions", squeezeDims=axes)


def test_transpose(draws, dtype):
    for draw in draws:
        rank = draw.integer(1, 5)
        check_single(draw, dtype, draw.shape(rank), "TRANSPOSE", with_ints(draw.random.permutation(rank)))


def test_pad(draws, dtype):
    for draw in draws:
        rank = draw.integer(1, 4)
        model, shape, scale = Model(), draw.shape(rank), draw.quantization(dtype)
        inputs = [model.input(dtype, shape, scale), model.ints(draw.random.integers(0, 3, (rank, 2)))]
        model.op("PAD", inputs, [model.output(dtype, (), scale)])
        model.op(
            "PADV2", [*inputs, model.constant(draw.array(dtype, 1), scale)], [model.output(dtype, (), scale)]
        )
        assert_matches_oracle(model, draw.array(dtype, shape))


def test_concatenation(draws, dtype):
    for draw in draws:
        model, base, scale = Model(), draw.shape(draw.integer(1, 4)), draw.quantization(dtype)
        axis = draw.integer(-len(base), len(base) - 1)
        shapes = [list(base) for _ in range(draw.integer(1, 4))]
        for shape in shapes:
            shape[axis] = draw.integer(1, 5)
        # The oracle rescales uint8 only.
        scales = [draw.quantization(dtype) if dtype == "uint8" and draw.flag() else scale for _ in shapes]
        inputs = [model.input(dtype, *pair) for pair in zip(shapes, scales, strict=True)]
        model.op("CONCATENATION", inputs, [model.output(dtype, (), scale)], "ConcatenationOptions", axis=axis)
        assert_matches_oracle(model, *(draw.array(dtype, shape) for shape in shapes))


def test_pack_and_unpack(draws, dtype):
    for draw in draws:
        shape = draw.shape(3)
        axis = draw.integer(-3, 2)
        check_single(draw, dtype, shape, "PACK", lambda _, x: [x, x], "PackOptions", valuesCount=2, axis=axis)
        if dtype != "int64":
            count = shape[axis]
            check_single(
                draw, dtype, shape, "UNPACK", with_ints(), "UnpackOptions", count, num=count, axis=axis
            )


def test_split(draws, dtype):
    for draw in draws:
        axis = draw.integer(-3, 2)
        shape = list(draw.shape(3))
        shape[axis] = 6
        check_single(
            draw, dtype, shape, "SPLIT_V", with_ints([1, -1, 2], axis), "SplitVOptions", 3, numSplits=3
        )
        if dtype != "int64":
            check_single(
                draw,
                dtype,
                shape,
                "SPLIT",
                lambda m, x, a=axis: [m.ints(a), x],
                "SplitOptions",
                2,
                numSplits=2,
            )


def test_strided_slice(draws, dtype):
    for draw in draws:
        shape = draw.shape(draw.integer(1, 4))
        count = len(shape)
        shrink = draw.choice(0, draw.integer(0, 2**count - 1))
        begins = [draw.integer(-size, size - 1) for size in shape]
        ends = [draw.integer(-size - 2, size + 2) for size in shape]
        steps = [1 if shrink >> i & 1 else draw.choice(1, 1, 2, -1, -3) for i in range(count)]
        masks = {name: draw.integer(0, 2**count - 1) for name in ("beginMask", "endMask")}
        operands = with_ints(begins, ends, steps)
        check_single(
            draw,
            dtype,
            shape,
            "STRIDED_SLICE",
            operands,
            "StridedSliceOptions",
            shrinkAxisMask=shrink,
            **masks,
        )
        # x[None, ..., 1:]
        masks = {"newAxisMask": 1, "ellipsisMask": 2, "endMask": 4}
        operands = with_ints([0, 0, 1], [0, 0, 0], [1, 1, 1])
        check_single(draw, dtype, (*shape[:2], 3), "STRIDED_SLICE", operands, "StridedSliceOptions", **masks)


def test_gather_nd(draws, dtype):
    for draw in draws:
        shape = draw.shape(3)
        indices = np.stack(
            [draw.random.integers(0, size, (2, 3)) for size in shape[: draw.integer(1, 3)]], -1
        )
        check_single(draw, dtype, shape, "GATHER_ND", with_ints(indices))


def test_gather(draws, dtype):
    for draw in draws:
        shape, axis = draw.shape(3), draw.integer(0, 2)
        paired = draw.integer(0, axis)
        indices = draw.random.integers(0, shape[axis], (*shape[:paired], *draw.shape(draw.integer(0, 2))))
        check_single(
            draw, dtype, shape, "GATHER", with_ints(indices), "GatherOptions", axis=axis, batchDims=paired
        )


def test_slice_reverse_and_repeat(draws, dtype):
    for draw in draws:
        shape = draw.shape(3)
        starts = [draw.integer(0, size - 1) for size in shape]
        sizes = [
            draw.choice(-1, draw.integer(1, size - start)) for size, start in zip(shape, starts, strict=True)
        ]
        check_single(draw, dtype, shape, "SLICE", with_ints(starts, sizes))
        check_single(draw, dtype, shape, "REVERSE_V2", with_ints(draw.choice([0], [-1], [1, 2])))
        check_single(draw, dtype, shape, "TILE", with_ints(draw.shape(3, 3)))
        check_single(draw, dtype, (shape[1], 1), "BROADCAST_TO", with_ints(shape), version=2)


def test_select_paste_and_fill(draws, dtype):
    """The reference set lacks some of these, so the built-in kernels are the oracle."""
    for draw in draws:
        model, shape = Model(), (*draw.shape(2), draw.integer(2, 6))
        x, y = model.input(dtype, (None, *shape[1:])), model.constant(draw.array(dtype, shape))
        model.op(
            "SELECT",
            [model.constant(draw.array("bool", draw.choice(shape, shape[:1]))), x, y],
            [model.output(dtype)],
        )
        model.op("SELECT_V2", [model.constant(draw.array("bool", shape[2:])), x, y], [model.output(dtype)])
        sizes = model.output("int32")
        model.op("SHAPE", [x], [sizes], "ShapeOptions", outType=type_code("int32"))
        if dtype != "uint8":
            block = model.constant(draw.array(dtype, [draw.integer(1, size) for size in shape]))
            model.op(
                "DYNAMIC_UPDATE_SLICE",
                [x, block, model.ints(draw.array("int32", 3, 6))],
                [model.output(dtype)],
            )
            model.op("FILL", [sizes, model.constant(draw.array(dtype, ()))], [model.output(dtype)])
        if dtype not in ("int8", "uint8"):
            model.op("ZEROS_LIKE", [x], [model.output(dtype)])
        assert_matches_oracle(model, draw.array(dtype, shape), kernels=BUILTIN)


def test_depth_to_space(draws, dtype):
    """The reference set lacks this operator's int8 version, so the built-in kernels are the oracle."""
    for draw in draws:
        model, block = Model(), draw.integer(1, 3)
        shape = (*draw.shape(3), block * block * draw.integer(1, 3))
        model.op(
            "DEPTH_TO_SPACE",
            [model.input(dtype, shape)],
            [model.output(dtype)],
            "DepthToSpaceOptions",
            blockSize=block,
        )
        assert_matches_oracle(model, draw.array(dtype, shape), kernels=BUILTIN)
