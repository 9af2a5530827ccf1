"""What ONNX's own node tests leave out. Answers are ONNX Runtime's, or follow the specification."""

import numpy as np
import onnx
import pytest

import gannet
from onnx_builder import assert_matches_runtime, parse


def counting(*shape):
    return np.arange(1, 1 + np.prod(shape), dtype=np.float32).reshape(shape)


@pytest.mark.parametrize(
    "window", ["strides=[2]", "strides=[3], pads=[1,1]", "strides=[2], dilations=[3], pads=[1,1]"]
)
def test_a_power_pool_sums_only_the_inside_of_a_window_that_overhangs(window):
    node = f"y = LpPool<kernel_shape=[2], ceil_mode=1, {window}>(x)"
    model = parse(f"g (float[1,1,W] x) => (float[1,1,?] y) {{ {node} }}")
    assert_matches_runtime(model, *[[counting(1, 1, width)] for width in (4, 5, 6)])


NEAREST_BELOW = 'coordinate_transformation_mode="asymmetric", nearest_mode="floor"'


@pytest.mark.parametrize("sizes", ["2,3", "H,W"])
@pytest.mark.parametrize("options", [NEAREST_BELOW, 'mode="nearest"', 'nearest_mode="round_prefer_ceil"'])
def test_a_nearest_resize_by_whole_factors_repeats_pixels(options, sizes):
    node = f"y = Resize<{options}>(x, , scales)"
    model = parse(f"g (float[1,2,{sizes}] x) => (float[] y) {{ {node} }}", scales=np.float32([1, 1, 41, 2]))
    assert_matches_runtime(model, [counting(1, 2, 2, 3)])


@pytest.mark.parametrize("sizes", ["2,26", "H,W"])
def test_a_nearest_resize_is_exact_on_the_borders_of_pixels(sizes):
    node = f"y = Resize<{NEAREST_BELOW}>(x, , , sizes)"
    model = parse(f"g (float[1,2,{sizes}] x) => (float[] y) {{ {node} }}", sizes=[1, 2, 82, 22])
    x = counting(1, 2, 2, 26)
    (y,) = gannet.load(model.SerializeToString()).run(x)
    np.testing.assert_array_equal(y, x[:, :, np.arange(82) * 2 // 82][..., np.arange(22) * 26 // 22])


@pytest.mark.parametrize("batch", ["0", "N"])
@pytest.mark.parametrize(
    ("node", "given", "made"),
    [
        ('DepthToSpace<blocksize=2, mode="CRD">(x)', (4, 2, 3), (1, 4, 6)),
        ("GroupNormalization<num_groups=2>(x, four, four)", (4, 2, 3), (4, 2, 3)),
        ("Attention<q_num_heads=2, kv_num_heads=2>(x, x, x)", (3, 4), (3, 4)),
        ("RotaryEmbedding<num_heads=2>(x, x, x)", (3, 4), (3, 4)),
        ("RotaryEmbedding<num_heads=2, interleaved=1>(x, x, x)", (3, 4), (3, 4)),
    ],
)
def test_an_empty_batch_stays_empty(node, given, made, batch):
    sizes = ",".join(map(str, (batch, *given)))
    model = parse(f"g (float[{sizes}] x) => (float[] y) {{ y = {node} }}", 23, four=counting(4))
    (y,) = gannet.load(model.SerializeToString()).run(counting(0, *given))
    assert y.shape == (0, *made)


def test_an_einsum_of_many_terms():
    node = f'y = Einsum<equation="{"ij,jk," * 20}kl->il">({"x, " * 40}x)'
    model = parse(f"g (float[2,2] x) => (float[] y) {{ {node} }}")
    x = np.float32([[1, -1], [1, 0.9]])
    (y,) = gannet.load(model.SerializeToString()).run(x)
    np.testing.assert_allclose(y, x**20 @ x**20 @ x, rtol=1e-4)


def test_a_list_of_axes_that_turns_out_empty_means_all():
    model = parse("g (float[2,3] x, int64[N] axes) => (float[?,?] y) { y = ReduceSum(x, axes) }")
    assert_matches_runtime(model, *[[counting(2, 3), np.int64(axes)] for axes in ([], [1], [0, 1])])


def test_an_ignored_target_may_have_an_infinite_loss():
    model = parse(
        "g (float[2,2] x, int64[2] k) => (float y) { y = NegativeLogLikelihoodLoss<ignore_index=-100>(x, k) }"
    )
    assert_matches_runtime(model, [np.float32([[-np.inf, -1], [-2, -3]]), np.int64([-100, 1])])


def test_slopes_are_per_channel_before_opset_7():
    model = parse("g (float[1,2,2] x) => (float[1,2,2] y) { y = PRelu(x, s) }", 6, s=np.float32([1, 10]))
    (y,) = gannet.load(model.SerializeToString()).run(-counting(1, 2, 2))
    assert y.tolist() == [[[-1, -2], [-30, -40]]]


@pytest.mark.parametrize(
    ("kind", "widening", "expected"),
    [
        ("INT4", "Identity", [-8, 3, 7]),
        ("UINT4", "Identity", [-1, 3, 14]),
        ("INT4", "Cast<to=3>", [-100, 3, 100]),
    ],
)
def test_quantizing_saturates_to_the_zero_points_type(kind, widening, expected):
    model = parse(
        f"""g (float[3] x) => (float[3] y) {{
          zero = {widening}(stored)
          q = QuantizeLinear(x, one, zero)
          y = DequantizeLinear(q, one, zero)
        }}""",
        one=np.float32(1),
    )
    zero = 1 if kind == "UINT4" else 0
    model.graph.initializer.append(
        onnx.helper.make_tensor("stored", getattr(onnx.TensorProto, kind), [], [zero])
    )
    assert gannet.load(model.SerializeToString()).run(np.float32([-100, 3, 100]))[0].tolist() == expected


@pytest.mark.parametrize(
    ("nodes", "step"),
    [("a = Add(d, d)  b = Pad(a, pads)  c = Clip(b, one)", 1), ("c = Mul(d, d)", 1e-8)],
)
def test_a_quantized_group_is_fused_only_where_that_keeps_its_answer(nodes, step):
    model = parse(
        f"""g (int8[3] x) => (int8[?] y) {{
          d = DequantizeLinear(x, one, zero)
          {nodes}
          y = QuantizeLinear(c, step, zero)
        }}""",
        one=np.float32(1),
        step=np.float32(step),
        zero=np.int8(0),
        pads=[1, 1],
    )
    assert_matches_runtime(model, [np.int8([-1, 0, 5])])


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ("y = MaxPool<kernel_shape=[1,1], strides=[2.0,2.0]>(x)", "attribute 'strides' must hold integers"),
        ("y = Flatten<axis=5>(x)", "axis 5 is outside shape"),
        ("y, z = Split<axis=2, num_outputs=3>(x)", "it has 2 outputs, but num_outputs is 3"),
        ("y = Attention(x, x, x, scalar)", "the mask needs an axis"),
        ("y = Resize<axes=[1]>(x, , hollow)", "an input must have shape"),
        ("y = CastLike(x, narrow)", "4-bit elements are supported only for constants"),
        ("y = Add(x, mislisted)", "its float elements are in the list for another type"),
    ],
)
def test_a_wrong_node_is_refused(nodes, cause):
    model = parse(
        f"g (float[1,1,2,2] x) => (float[] y) {{ {nodes} }}",
        23,
        scalar=np.float32(0),
        hollow=np.zeros((1, 0), np.float32),
    )
    model.graph.initializer.extend(
        [
            onnx.helper.make_tensor("narrow", onnx.TensorProto.INT4, [], [0]),
            onnx.TensorProto(name="mislisted", data_type=onnx.TensorProto.FLOAT, int32_data=[1]),
        ]
    )
    with pytest.raises(gannet.Error, match=cause):
        gannet.load(model.SerializeToString())
