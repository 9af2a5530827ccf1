"""How ONNX files are stored, and what a wrong one is told."""

import numpy as np
import onnx
import pytest

import gannet
from onnx_builder import parse

X = np.float32([1, 2, 3, 4])
SUM = "g (float[4] x) => (float[4] y) { y = Add(x, w) }"


def refusal(model):
    with pytest.raises(gannet.Error) as caught:
        gannet.load(model.SerializeToString() if isinstance(model, onnx.ModelProto) else model)
    return str(caught.value)


@pytest.fixture
def external(tmp_path):
    """Saves a model whose weights are said to be at some location."""
    (tmp_path / "model").mkdir()

    def save(location):
        model = parse(SUM, w=X)
        onnx.external_data_helper.set_external_data(model.graph.initializer[0], location, 3, X.nbytes)
        model.graph.initializer[0].ClearField("raw_data")
        (tmp_path / "model/m.onnx").write_bytes(model.SerializeToString())
        return tmp_path / "model/m.onnx"

    for path in ("model/weights", "secret"):
        (tmp_path / path).write_bytes(b"..." + X.tobytes())
    return save


def test_external_data_comes_from_the_models_folder(external, tmp_path):
    assert gannet.load(external("weights")).run(X)[0].tolist() == [2, 4, 6, 8]
    assert "must be read from its file" in refusal(external("weights").read_bytes())
    assert "external data 'absent': No such file" in refusal(external("absent"))
    (tmp_path / "model/link").symlink_to(tmp_path / "secret")
    for location in ("../secret", str(tmp_path / "secret"), "sub/../../secret", "link"):
        assert "outside the model's folder" in refusal(external(location))
    (tmp_path / "model/weights").write_bytes(b"short")
    assert "truncated" in refusal(external("weights"))


def test_weights_as_typed_lists_sparse_or_in_four_bits():
    model = parse(
        """g (float[4] x) => (float[4] y) {
          wide = DequantizeLinear(narrow, scale)
          y = Sum(x, listed, sparse, wide)
        }""",
        scale=np.float32(0.5),
    )
    make = onnx.helper.make_tensor
    model.graph.initializer.extend(
        [make("listed", 1, [4], [1, 0, 0, 0]), make("narrow", onnx.TensorProto.INT4, [4], [0, 0, -8, 7])]
    )
    model.graph.sparse_initializer.append(
        onnx.helper.make_sparse_tensor(make("sparse", 1, [1], [10]), make("at", 7, [1], [1]), [4])
    )
    assert gannet.load(model.SerializeToString()).run(X)[0].tolist() == [2, 12, -1, 7.5]


def test_every_unsupported_operator_is_listed():
    model = parse("g (float[2,2] x) => (float y) { a = Det(x)  b = local.Mine(a)  y = Bernoulli(b) }")
    assert refusal(model) == "unsupported operators: Bernoulli, Det, local.Mine"


def test_what_is_not_understood_is_refused():
    assert "(Relu): attribute 'novel' is not supported" in refusal(
        parse("g (float[4] x) => (float[4] y) { y = Relu<novel=1>(x) }")
    )
    assert "has opset 99" in refusal(parse(SUM, 99, w=X))
    assert "'w' is read before anything writes it" in refusal(parse(SUM))
    assert "input 'x': element type string" in refusal(
        parse("g (string[4] x) => (string[4] y) { y = Identity(x) }")
    )
    endless = (
        'g (float[4] x) => (float[4] y) { y = local.F(x) } <domain: "local"> F (a) => (b) { b = local.F(a) }'
    )
    assert "nested more than" in refusal(parse(endless))


def test_every_truncation_is_refused():
    model = parse(SUM, w=X)
    del model.opset_import[1:]
    content = model.SerializeToString()
    for size in range(2, len(content)):
        assert "truncated" in refusal(content[:size])


def test_the_standard_backend_interface():
    from gannet import onnx_backend

    assert onnx_backend.run_model(parse(SUM, w=X), {"x": X})["y"].tolist() == [2, 4, 6, 8]
    assert onnx_backend.run_node(onnx.helper.make_node("Neg", ["x"], ["y"]), [X])[0].tolist() == [
        -1,
        -2,
        -3,
        -4,
    ]
    assert not onnx_backend.is_compatible(parse(SUM))
    assert not onnx_backend.supports_device("CUDA")
