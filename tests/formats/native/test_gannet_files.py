"""The .gannet format. Besides these, every comparison with the oracle also runs a converted copy."""

import re
from pathlib import Path

import numpy as np
import pytest

import gannet
from oracle import Oracle, assert_same
from tflite_builder import Model

HERE = Path(__file__).parent
IMAGES = np.arange(-72, 72, dtype=np.int8).reshape(4, 1, 4, 3, 3)


def sample_model():
    """A quantized convolution, a branch and a recurrent state. version1.gannet holds this model."""
    model = Model()
    weights = model.constant(np.arange(-27, 27, dtype=np.int8).reshape(2, 3, 3, 3), ([0.01, 0.02], 0))
    bias = model.constant(np.int32([100, -100]), ([0.001, 0.002], 0))
    image = model.input("int8", (1, 4, 3, 3), (0.1, 3), "image")
    features = model.output("int8", (1, 2, 3, 2), (0.3, -5), "features")
    model.op("CONV_2D", [image, weights, bias], [features], "Conv2DOptions", 3, strideW=1, strideH=2)
    real, rows, chosen = (model.tensor("float32", shape) for shape in [(1, 2, 3, 2), (1, 12), (1, 12)])
    model.op("DEQUANTIZE", [features], [real], version=2)
    model.op("RESHAPE", [real, model.ints([1, 12])], [rows])
    for name in ("TANH", "NEG"):
        branch = model.subgraph()
        branch.op(name, [branch.input("float32", (1, 12))], [branch.output("float32", (1, 12))])
    flag = model.input("bool", (1,), name="flag")
    model.op("IF", [flag, rows], [chosen], "IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    parts = [np.linspace(-0.1, 0.2, 24).reshape(2, 12), [[0.5, 0.1], [-0.2, 0.3]], [0.1, 0.2]]
    inputs = [
        chosen,
        *(model.constant(np.float32(part)) for part in parts),
        model.variable("float32", (1, 2)),
    ]
    model.op("RNN", inputs, [model.output("float32", (1, 2), name="memory")], "RNNOptions")
    return model.to_bytes()


@pytest.fixture
def converted(tmp_path):
    (tmp_path / "model.tflite").write_bytes(sample_model())
    gannet.convert(tmp_path / "model.tflite", tmp_path / "model.gannet")
    return tmp_path / "model.gannet"


def assert_is_the_sample(runner):
    oracle = Oracle(sample_model())
    assert [port.name for port in (*runner.inputs, *runner.outputs)] == [
        "image",
        "flag",
        "features",
        "memory",
    ]
    for turn, image in enumerate(IMAGES):
        flag = np.array([turn % 2 == 0])
        assert_same(runner.run(image, flag), oracle.run(image, flag))


def test_a_version_1_file_opens():
    assert_is_the_sample(gannet.load(HERE / "version1.gannet"))
    assert_is_the_sample(gannet.load((HERE / "version1.gannet").read_bytes()))


def test_every_name_of_version_1_is_still_known():
    root = HERE.parents[2]
    sources = [*(root / "src/formats/native").glob("*.h"), *(root / "include/gannet/ops").glob("*.h")]
    known = {name for source in sources for name in re.findall(r'"(\w+)"', source.read_text())}
    assert set((HERE / "version1_names.txt").read_text().split()) <= known


def test_weights_start_on_a_cache_line(converted):
    assert converted.read_bytes().index(np.arange(-27, 27, dtype=np.int8).tobytes()) % 64 == 0


def test_a_model_in_use_survives_being_converted_again(converted):
    runner = gannet.load(converted, ["CpuRef"])
    gannet.convert(HERE.parents[2] / "examples/digits/digits_int8.tflite", converted)
    assert_is_the_sample(runner)
    assert sorted(path.name for path in converted.parent.iterdir()) == ["model.gannet", "model.tflite"]


def test_a_failed_conversion_names_the_cause(converted):
    with pytest.raises(gannet.Error, match=r"cannot write .*No such file"):
        gannet.convert(converted, converted.parent / "absent/model.gannet")


def test_every_truncation_is_refused(converted):
    content = converted.read_bytes()
    for size in range(12, len(content)):
        with pytest.raises(gannet.Error, match="truncated"):
            gannet.load(content[:size])


def test_an_unknown_operator_is_named(converted):
    with pytest.raises(gannet.Error, match="operator 'Rnx' is unknown to this version"):
        gannet.load(converted.read_bytes().replace(b"Rnn", b"Rnx"))


def test_a_cache_gives_the_same_answers_and_is_written_once(converted):
    cache = converted.with_suffix(".cache")
    assert_is_the_sample(gannet.Runner(gannet.compile(converted, cache=cache)))
    written = cache.stat().st_ino
    assert_is_the_sample(gannet.Runner(gannet.compile(converted, cache=cache)))
    assert cache.stat().st_ino == written


def test_a_cache_of_another_instruction_set_is_rebuilt(converted, monkeypatch):
    for isa in gannet.cpu_isas():
        monkeypatch.setenv("GANNET_ISA", isa)
        assert_is_the_sample(gannet.Runner(gannet.compile(converted, cache=converted.with_suffix(".cache"))))
