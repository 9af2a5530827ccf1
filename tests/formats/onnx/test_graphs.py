"""Whole ONNX graphs, with constant weights and open sizes, against ONNX Runtime."""

import numpy as np
import pytest

import gannet
from onnx_builder import assert_matches_runtime, parse
from oracle import Draw

draw = Draw(1)


def real(*shape, limit=1):
    return draw.array("float32", shape, limit)


def operators(model):
    return [node.op for node in gannet.compile(model.SerializeToString()).placements]


def test_channels_first_costs_nothing_inside():
    model = parse(
        """g (float[N,3,H,W] x) => (float[N,?,?,?] y) {
          a = Conv<pads=[1,1,1,1]>(x, w1)
          b = BatchNormalization(a, gain, shift, shift, spread)
          c, d = Split<axis=1, num_outputs=2>(b)
          e = MaxPool<kernel_shape=[2,2], strides=[2,2]>(c)
          f = Resize<mode="linear">(e, , scales)
          mean = GlobalAveragePool(d)
          gate = HardSigmoid(mean)
          g = Mul(f, gate)
          h = Concat<axis=1>(g, d)
          i = Pad<mode="reflect">(h, pads)
          j = InstanceNormalization(i, gain, shift)
          y = ConvTranspose<strides=[2,2], group=2>(j, w2)
        }""",
        w1=real(8, 3, 3, 3),
        w2=real(8, 3, 2, 2),
        gain=real(8),
        shift=real(8),
        spread=real(8) ** 2,
        scales=np.float32([1, 1, 2, 2]),
        pads=[0, 0, 1, 2, 0, 0, 2, 1],
    )
    assert_matches_runtime(model, [real(1, 3, 8, 6)], [real(2, 3, 4, 10)])
    assert operators(model).count("Transpose") == 2


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(("cell", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("lengths", ["", "lengths"])
def test_recurrent(cell, gates, direction, lengths):
    ways = 2 if direction == "bidirectional" else 1
    option = ", linear_before_reset=1" if cell == "GRU" and ways == 2 else ""
    model = parse(
        f"""g (float[T,N,5] x, int32[N] lengths, float[{ways},N,6] h)
            => (float[?,?,?,?] y, float[?,?,?] last) {{
          y, last = {cell}<hidden_size=6, direction="{direction}"{option}>(x, w, r, b, {lengths}, h)
        }}""",
        w=real(ways, 6 * gates, 5),
        r=real(ways, 6 * gates, 6, limit=0.3),
        b=real(ways, 12 * gates),
    )
    assert_matches_runtime(
        model, *[[real(7, len(n), 5), np.int32(n), real(ways, len(n), 6)] for n in ([7, 2, 0, 4], [3])]
    )


@pytest.mark.parametrize("stop", [5, 24, 490, 2000])
def test_a_long_loop_stacks_every_turn(stop):
    model = parse(
        """g (float[N] x, int64 turns) => (float[N] last, float[?,N] all, int64[?] numbers) {
          last, all, numbers = Loop(turns, yes, x) <body = body (int64 i, bool go, float[N] total)
              => (bool more, float[N] next, float[N] seen, int64 number) {
            next = Add(total, x)
            seen = Neg(total)
            number = Identity(i)
            more = Less(i, stop)
          }>
        }""",
        yes=True,
        stop=stop,
    )
    assert_matches_runtime(model, *[[real(3), np.array(turns)] for turns in (1, 12, 13, 480, 1000)])


def test_branches_and_loops_see_outer_values():
    model = parse(
        """g (float[N] x, int64 turns) => (float[N] last, float[?,N] all) {
          twice = Add(x, x)
          last, all = Loop(turns, yes, x) <body = body (int64 i, bool go, float[N] total)
              => (bool more, float[N] next, float[N] seen) {
            parity = Mod(i, two)
            odd = Cast<to=9>(parity)
            next = If(odd) <
              then_branch = a () => (float[N] sum) { sum = Add(total, twice) },
              else_branch = b () => (float[N] product) { product = Mul(total, gain) }>
            seen = Neg(next)
            more = Less(i, six)
          }>
        }""",
        yes=True,
        two=2,
        six=6,
        gain=np.float32(0.7),
    )
    assert_matches_runtime(model, [real(3), np.array(4)], [real(5), np.array(50)])


def test_scan_in_both_directions():
    model = parse(
        """g (float[2] start, float[2,T] x) => (float[2] last, float[2,T] sums) {
          last, sums = Scan(start, x) <num_scan_inputs=1, scan_input_axes=[1], scan_input_directions=[1],
              scan_output_axes=[1], scan_output_directions=[1],
              body = body (float[2] total, float[2] step) => (float[2] next, float[2] seen) {
            next = Add(total, step)
            seen = Identity(next)
          }>
        }"""
    )
    assert_matches_runtime(model, [real(2), real(2, 5)], [real(2), real(2, 1)])


def test_functions_take_attributes_and_defaults():
    model = parse(
        """g (float[4] x) => (float[4] y) {
          a = local.Leak<slope=0.5>(x)
          y = local.Leak(a)
        }
        <domain: "local", opset_import: ["" : 21]>
        Leak <slope: float = 0.25> (input) => (result) {
          less = LeakyRelu<alpha: float = @slope>(input)
          result = Add(less, input)
        }"""
    )
    assert_matches_runtime(model, [np.float32([-2, -1, 1, 2])])


def test_attention_with_computed_shapes():
    model = parse(
        """g (float[N,T,24] x) => (float[N,T,24] y) {
          sizes = Shape<end=2>(x)
          split = Concat<axis=0>(sizes, heads)
          q = MatMul(x, w)
          biased = Add(q, b)
          parts = Reshape(biased, split)
          queries = Transpose<perm=[0,2,1,3]>(parts)
          keys = Transpose<perm=[0,2,3,1]>(parts)
          scores = MatMul(queries, keys)
          weights = Softmax(scores)
          mixed = Einsum<equation="bhqk,bkhd->bqhd">(weights, parts)
          whole = Shape(x)
          joined = Reshape(mixed, whole)
          y = LayerNormalization(joined, b, b)
        }""",
        w=real(24, 24, limit=0.1),
        b=real(24),
        heads=[3, 8],
    )
    assert_matches_runtime(model, [real(1, 5, 24)], [real(2, 33, 24)], [real(1, 1, 24)])


@pytest.mark.parametrize(
    "options",
    [
        'mode="nearest", coordinate_transformation_mode="asymmetric", nearest_mode="floor"',
        'mode="linear"',
        'mode="cubic"',
        'mode="linear", coordinate_transformation_mode="align_corners"',
        'mode="linear", coordinate_transformation_mode="pytorch_half_pixel"',
    ],
)
@pytest.mark.parametrize("scales", [(2, 3), (0.5, 1.5), (0.2, 1)])
def test_resize_with_constant_scales(options, scales):
    for sizes in ("H,W", "6,8"):
        model = parse(
            f"g (float[1,2,{sizes}] x) => (float[1,2,?,?] y) {{ y = Resize<{options}>(x, , s) }}",
            s=np.float32([1, 1, *scales]),
        )
        assert_matches_runtime(model, [real(1, 2, 6, 8)])
