"""How files are laid out, and what happens when they are wrong."""

import contextlib
import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorflow.lite.python import schema_py_generated as schema

import gannet
from oracle import Draw, assert_matches_oracle, assert_same
from tflite_builder import Model


def small_model():
    draw, model = Draw(1), Model()
    x = model.input("int8", (1, 6, 6, 3), (0.1, 3), name="image")
    filters = model.constant(draw.array("int8", (4, 3, 3, 3), 127), ([0.01, 0.02, 0.03, 0.04], 0, 0))
    bias = model.constant(draw.array("int32", 4), ([0.001, 0.002, 0.003, 0.004], 0, 0))
    features = model.tensor("int8", (), (1.0, -5), name="features")
    model.op("CONV_2D", [x, filters, bias], [features], "Conv2DOptions", strideH=2, strideW=2)
    mean = model.tensor("int8", (), (0.5, 0))
    model.op("MEAN", [features, model.ints([1, 2])], [mean], "ReducerOptions")
    model.op("SOFTMAX", [mean], [model.output("int8", (), (1 / 256, -128))], "SoftmaxOptions", beta=1.0)
    return model


IMAGE = Draw(2).array("int8", (1, 6, 6, 3))
SMALL_MODEL = small_model().to_bytes()


def test_lists_every_unsupported_operator_at_once():
    model = Model()
    x = model.input("float32", (1,))
    for name in ("STABLEHLO_SORT", "RELU", "MyKernel", "STABLEHLO_SORT", "STABLEHLO_CBRT"):
        model.op(name, [x], [model.output("float32")])
    message = "unsupported operators: STABLEHLO_CBRT, STABLEHLO_SORT, custom operator 'MyKernel'$"
    with pytest.raises(gannet.Error, match=message):
        gannet.load(model.to_bytes())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the model is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "not a TFLite, ONNX or Gannet model"),
        (SMALL_MODEL[: len(SMALL_MODEL) // 2], "the model is truncated or corrupt"),
    ],
)
def test_names_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.tflite").write_bytes(content)
    with pytest.raises(gannet.Error, match=f"bad.tflite: {cause}"):
        gannet.load(tmp_path / "bad.tflite")


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(gannet.Error, match="absent: No such file"):
        gannet.load(tmp_path / "absent")
    with pytest.raises(gannet.Error, match="Is a directory"):
        gannet.load(tmp_path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda g: setattr(g.operators[0].builtinOptions, "strideH", 0),
            r"node 0 'features' \(Conv\): strides must",
        ),
        (
            lambda g: setattr(g.tensors[1], "shape", [4, 3, 3, 4]),
            r"node 0 .* tensor 1 't1': .* takes 144 bytes",
        ),
        (lambda g: setattr(g.tensors[1], "buffer", 99), "there is no buffer 99"),
        (
            lambda g: setattr(g.tensors[0], "type", schema.TensorType.COMPLEX64),
            r"\(Complex64\) is not supported",
        ),
        (lambda g: setattr(g.tensors[3].quantization, "scale", [-1.0]), "scale must be positive"),
        (lambda g: setattr(g.operators[1], "inputs", [77, 5]), r"node 1 \(MEAN\): there is no tensor 77"),
        (lambda g: g.operators.reverse(), "no earlier operator writes it"),
    ],
)
def test_names_the_node_and_the_cause(spoil, cause):
    model = small_model()
    spoil(model.graph)
    with pytest.raises(gannet.Error, match=cause):
        gannet.load(model.to_bytes())


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(SMALL_MODEL) - 1), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_corrupt_file_runs_or_is_refused(changes):
    content = bytearray(SMALL_MODEL)
    for position, value in changes:
        content[position] = value
    with contextlib.suppress(gannet.Error):
        runner = gannet.load(content)
        assert len(runner.run(IMAGE)) == len(runner.outputs)


def test_a_bias_may_name_a_quantized_axis_that_it_lacks():
    expected = assert_matches_oracle(SMALL_MODEL, IMAGE)
    model = small_model()
    model.graph.tensors[2].quantization.quantizedDimension = 3
    assert_same(gannet.load(model.to_bytes()).run(IMAGE), expected)


def test_an_unknown_batch_is_fixed_by_each_call():
    model = small_model()
    model.graph.tensors[0].shapeSignature = [-1, -1, 6, 3]
    assert gannet.load(model.to_bytes()).inputs[0].shape == (None, None, 6, 3)
    assert_matches_oracle(model, Draw(3).array("int8", (5, 9, 6, 3)))


def sparse_level(size=None, segments=None, indices=None):
    level = schema.DimensionMetadataT()
    if size is not None:
        level.denseSize = size
        return level
    level.format = schema.DimensionType.SPARSE_CSR
    level.arraySegmentsType, level.arraySegments = schema.SparseIndexVector.Int32Vector, schema.Int32VectorT()
    level.arrayIndicesType, level.arrayIndices = schema.SparseIndexVector.Uint8Vector, schema.Uint8VectorT()
    level.arraySegments.values, level.arrayIndices.values = segments, indices
    return level


def sparse_model(indices):
    """A 4x4 matrix that stores three of its four 2x2 blocks."""
    model = Model()
    stored = model.constant(np.arange(1, 13, dtype=np.float32))
    tensor = model.graph.tensors[stored]
    tensor.shape, tensor.sparsity = [4, 4], schema.SparsityParametersT()
    tensor.sparsity.traversalOrder, tensor.sparsity.blockMap = [0, 1, 2, 3], [0, 1]
    compressed = sparse_level(segments=[0, 2, 3], indices=indices)
    tensor.sparsity.dimMetadata = [sparse_level(2), compressed, sparse_level(2), sparse_level(2)]
    dense = model.tensor("float32", (4, 4))
    model.op("DENSIFY", [stored], [dense])
    model.op("ADD", [model.input("float32", (4, 4)), dense], [model.output("float32")], "AddOptions")
    return model


def test_block_sparse_weights():
    (dense,) = assert_matches_oracle(sparse_model([0, 1, 1]), np.zeros((4, 4), np.float32))
    assert dense.tolist() == [[1, 2, 5, 6], [3, 4, 7, 8], [0, 0, 9, 10], [0, 0, 11, 12]]
    with pytest.raises(gannet.Error, match="sparse index 2 is outside an axis of size 2"):
        gannet.load(sparse_model([0, 1, 2]).to_bytes())


def test_a_variable_tensor_needs_a_complete_shape():
    model = small_model()
    model.graph.tensors[model.variable("int8", (1, 2), (0.5, 1))].shape = [-1, 2]
    with pytest.raises(gannet.Error, match="a variable tensor needs a complete shape"):
        gannet.load(model.to_bytes())


def test_a_model_may_have_over_a_million_tables():
    class SharedBuffer(schema.BufferT):
        Pack = functools.cache(schema.BufferT.Pack)

    model = small_model()
    model.model.buffers += [SharedBuffer()] * 1_000_000
    assert_same(gannet.load(model.to_bytes()).run(IMAGE), gannet.load(SMALL_MODEL).run(IMAGE))


def test_an_int16_sum_without_options_rounds_once():
    model = Model()
    inputs = [model.input("int16", (4,), (scale, 0)) for scale in (1.0, 0.5)]
    model.op("ADD", inputs, [model.output("int16", (4,), (1.0, 0))])
    assert_matches_oracle(model, np.int16([-3, 3, 0, 7]), np.int16([1, -1, 3, -5]))
