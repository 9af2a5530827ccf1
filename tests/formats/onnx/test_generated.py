"""Seeded random ONNX graphs against ONNX Runtime. Any size of the input may be symbolic."""

import numpy as np
import onnx
import pytest

from onnx_builder import assert_matches_runtime, parse


class Graph:
    """Methods take and return the names of values. An array among a node's inputs becomes an initializer."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.opset = self.pick(11, 13, 18, 19, 21)
        self.model = parse("g () => () {}", self.opset)
        self.inputs = []

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def ints(self, low, high, count=None):
        return self.random.integers(low, high + 1, count).tolist()

    def real(self, *shape):
        return self.random.uniform(-1, 1, shape).astype(np.float32)

    def input(self, *shape):
        name = f"x{len(self.inputs)}"
        sizes = [self.pick(size, size, f"{name}_{axis}") for axis, size in enumerate(shape)]
        self.model.graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, sizes))
        self.inputs.append(self.real(*shape))
        return name

    def name(self, value):
        if isinstance(value, str):
            return value
        stored = self.model.graph.initializer
        stored.append(onnx.numpy_helper.from_array(np.asarray(value), f"c{len(stored)}"))
        return stored[-1].name

    def op(self, kind, *inputs, **attributes):
        name = f"v{len(self.model.graph.node)}"
        self.model.graph.node.append(
            onnx.helper.make_node(kind, map(self.name, inputs), [name], **attributes)
        )
        return name

    def with_axes(self, kind, since, x, axes, **attributes):
        """The axes are an attribute before opset `since`, and an input from then on."""
        if self.opset < since:
            return self.op(kind, x, axes=axes, **attributes)
        return self.op(kind, x, np.int64(axes), **attributes)

    def check(self, result):
        self.model.graph.output.add(name=result)
        assert_matches_runtime(self.model, self.inputs)


def window(g, axes, may_dilate=True):
    options = {"kernel_shape": g.ints(1, 3, axes), "strides": g.ints(1, 3, axes)}
    if g.pick(True, False, False):
        # ONNX Runtime shifts the windows if a stride makes the padding negative.
        options["strides"] = np.minimum(options["strides"], options["kernel_shape"]).tolist()
        return options | {"auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    pads = [g.ints(0, size - 1) for size in options["kernel_shape"] * 2]
    return options | {"pads": pads} | ({"dilations": g.ints(1, 2, axes)} if may_dilate else {})


def convolution(g):
    axes, groups, each, made = g.pick(1, 2, 2, 3), *g.ints(1, 3, 3)
    x, options = g.input(g.ints(1, 2), groups * each, *g.ints(5, 8, axes)), window(g, axes)
    kind, sizes = g.pick(("Conv", (groups * made, each)), ("ConvTranspose", (groups * each, made)))
    if kind == "ConvTranspose" and "pads" in options:
        options["output_padding"] = [g.ints(0, stride - 1) for stride in options["strides"]]
    source = g.pick(g.real, g.real, g.input) if "pads" in options else g.real
    weights = source(*sizes, *options["kernel_shape"])
    return g.op(kind, x, weights, g.pick("", g.real(groups * made)), group=groups, **options)


def pooling(g):
    axes, kind = g.ints(1, 3), g.pick("MaxPool", "AveragePool")
    options = window(g, axes, kind == "MaxPool" or g.opset >= 19)
    if "pads" in options:
        options["ceil_mode"] = g.ints(0, 1)
    if kind == "AveragePool":
        options["count_include_pad"] = g.ints(0, 1)
    return g.op(kind, g.input(*g.ints(1, 3, 2), *g.ints(5, 8, axes)), **options)


def resizing(g):
    shape, none = g.ints(1, 2, 2) + g.ints(2, 9, 2), np.float32([])
    modes = "half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "asymmetric"
    by_scales = [np.float32([1, 1, *(g.pick(0.5, 0.75, 1, 1.5, 2, 3) for _ in range(2))])]
    return g.op(
        "Resize",
        g.input(*shape),
        none,
        *g.pick(by_scales, [none, shape[:2] + g.ints(1, 20, 2)]),
        mode=g.pick("nearest", "nearest", "linear", "cubic"),
        coordinate_transformation_mode=g.pick(*modes),
        nearest_mode=g.pick("floor", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
    )


def any_shape(g, least=0):
    return [g.pick(least, 1, 2, 3, 3, 4, 5) for _ in range(g.ints(1, 4))]


def movement(g):
    shape = any_shape(g)
    x, rank = g.input(*shape), len(shape)
    axis = g.ints(-rank, rank - 1)
    starts = -shape[axis], -1, 0, 1, 3, 2**62
    ends = -(2**63), -7, -2, *starts
    return g.pick(
        lambda: g.op("Slice", x, [g.pick(*starts)], [g.pick(*ends)], [axis], [g.pick(1, 2, -1, -3)]),
        lambda: g.op("Flatten", x, axis=axis),
        lambda: g.op("Transpose", x, perm=g.random.permutation(rank).tolist()),
        lambda: g.op("Tile", x, g.ints(0, 2, rank)),
        lambda: g.op("Expand", x, [2, *(g.ints(0, 3) if size == 1 else g.pick(1, size) for size in shape)]),
        lambda: g.op("Concat", x, x, axis=axis),
        lambda: g.op("Pad", x, g.ints(0, 2, 2 * rank), np.float32(g.ints(0, 1))),
        lambda: g.op("CumSum", x, np.int64(axis), exclusive=g.ints(0, 1), reverse=g.ints(0, 1)),
        lambda: g.op(g.pick("Softmax", "LogSoftmax"), x, axis=axis),
        lambda: g.op(
            g.pick("Add", "Mul", "Max", "Less"), x, g.input(*(g.pick(1, size) for size in shape[axis:]))
        ),
        lambda: g.with_axes("Squeeze", 13, g.with_axes("Unsqueeze", 13, x, [axis]), [axis]),
    )()


def reduction(g):
    shape = any_shape(g, 1)
    x, axes, keeps = g.input(*shape), g.random.permutation(len(shape))[: g.ints(1, 3)], g.ints(0, 1)
    kind = g.pick("Sum", "Mean", "Max", "Min", "Prod", "L1", "L2", "LogSumExp", "SumSquare", "ArgMax")
    axes = (axes - g.pick(0, len(shape))).tolist()
    if kind == "ArgMax":
        return g.op(kind, g.op("Round", x), axis=axes[0], keepdims=keeps)
    return g.with_axes(f"Reduce{kind}", 13 if kind == "Sum" else 18, x, axes, keepdims=keeps)


def product(g):
    rows, depth, columns = g.pick(0, 1, 3, 9), *g.ints(1, 9, 2)
    weights = g.pick(g.real, g.input)
    if g.pick(True, False):
        left = g.input(*g.pick((), (rows,), (2, rows), (2, 1, rows)), depth)
        return g.op("MatMul", left, weights(*g.pick((depth,), (depth, columns), (2, 1, depth, columns))))
    turn_a, turn_b = g.ints(0, 1, 2)
    return g.op(
        "Gemm",
        g.input(*((depth, rows) if turn_a else (rows, depth))),
        weights(*((columns, depth) if turn_b else (depth, columns))),
        g.pick("", g.real(), g.real(1), g.real(columns), g.real(rows, 1), g.real(1, columns)),
        transA=turn_a,
        transB=turn_b,
        alpha=g.pick(1.0, 1.0, 0.5),
        beta=g.pick(1.0, 0.0, 2.0),
    )


def network(g):
    """Layers that keep the number of channels, as exporters write them."""
    width = g.pick(4, 8)
    x = g.input(g.ints(1, 2), width, *g.ints(4, 9, 2))

    def conv(x):
        groups, size = g.pick(1, 2, width), g.pick(1, 3)
        weights = g.real(width, width // groups, size, size) / size
        return g.op("Conv", x, weights, g.real(width), group=groups, pads=[size // 2] * 4)

    def shuffle(x):
        sizes = g.op("Shape", x)
        split = g.op(
            "Concat", g.op("Slice", sizes, [0], [1]), [2, -1], g.op("Slice", sizes, [2], [4]), axis=0
        )
        return g.op("Reshape", g.op("Transpose", g.op("Reshape", x, split), perm=[0, 2, 1, 3, 4]), sizes)

    def blocks(x):
        return g.op(
            "DepthToSpace", g.op("Concat", x, conv(x), x, x, axis=1), blocksize=2, mode=g.pick("DCR", "CRD")
        )

    layers = (
        conv,
        shuffle,
        blocks,
        lambda x: g.op("Add", x, conv(x)),
        lambda x: g.op("Mul", x, g.op("Sigmoid", g.pick(x, conv(g.op("GlobalAveragePool", x))))),
        lambda x: g.op(g.pick("Relu", "LeakyRelu", "HardSigmoid", "Tanh"), conv(x)),
        lambda x: g.op("Clip", conv(x), g.pick("", np.float32(0)), np.float32(0.5)),
        lambda x: g.op(
            g.pick("PRelu", "Sub", "Mul"), x, g.real(*g.pick((width, 1, 1), (1,), (1, width, 1, 1)))
        ),
        lambda x: g.op("BatchNormalization", conv(x), *g.real(3, width), g.real(width) + 2),
        lambda x: g.op("InstanceNormalization", x, *g.real(2, width), epsilon=0.1),
        lambda x: conv(g.op("Pad", x, [0, 0, 1, 0, 0, 0, 1, 2], mode=g.pick("constant", "edge"))),
        lambda x: g.op(
            g.pick("MaxPool", "AveragePool"), g.op("Pad", x, [0, 0, 1, 1] * 2), kernel_shape=[3, 3]
        ),
        lambda x: g.op("Softmax", x, axis=g.ints(1, 3)),
        lambda x: g.op("Transpose", x, perm=[0, 1, 3, 2]),
        lambda x: g.op("Sub", x, g.with_axes("ReduceMean", 18, x, [g.ints(1, 3)])),
    )
    for _ in range(g.ints(2, 6)):
        x = g.pick(*layers)(x)
    return x


@pytest.mark.parametrize("family", [convolution, pooling, resizing, movement, reduction, product, network])
def test_random_graphs(family, draws):
    for seed in range(len(draws)):
        graph = Graph(seed)
        graph.check(family(graph))
