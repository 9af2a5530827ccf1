"""The public models and conformance cases through .gannet copies, and through the delegate."""

import gzip
import importlib
import json
from pathlib import Path

import numpy as np
import pytest

import engines
import gannet
import nnapi

SHARED = Path(__file__).parents[3] / "shared"
pytestmark = pytest.mark.skipif(not SHARED.exists(), reason="the public models are not beside the repository")


@pytest.mark.parametrize(
    "source",
    sorted([*SHARED.glob("models/*.tflite"), *SHARED.glob("models/*.onnx")]),
    ids=lambda path: path.stem,
)
def test_models_round_trip(source, tmp_path):
    gannet.convert(source, tmp_path / "copy.gannet")
    original, copy = gannet.load(source), gannet.load(tmp_path / "copy.gannet")
    with np.load(source.with_suffix(".npz")) as recorded:
        for call in range(2):
            inputs = [recorded[f"call{call}_in{i}"] for i in range(len(original.inputs))]
            assert [y.tobytes() for y in copy.run(*inputs)] == [y.tobytes() for y in original.run(*inputs)]


def test_stock_litert_with_the_delegate(monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.syspath_prepend(SHARED / "models")
    check = importlib.import_module("check")
    faults = {}
    for model in json.loads((SHARED / "models/manifest.json").read_text()):
        # LiteRT refuses person_detect before it asks any delegate.
        if model["file"].endswith(".tflite") and model["name"] != "person_detect_int8":
            example = check.recorded_calls(SHARED / "models", model)[0][0]
            run = engines.open_delegate(SHARED / "models" / model["file"], example, 1)
            faults[model["name"]] = check.first_fault(lambda *x, run=run: run(x), SHARED / "models", model)
    assert faults == dict.fromkeys(faults)


def test_conformance_cases_round_trip(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.syspath_prepend(SHARED / "nnapi-cts")
    monkeypatch.setenv("GANNET_NNAPI_SAVE", str(tmp_path))
    cts = importlib.import_module("run")
    library = cts.Library(nnapi.LIBRARY, cts.CallLog())

    def check_copy(trial, _execution, results):
        saved = sorted(tmp_path.iterdir(), key=lambda path: int(path.stem.split("-")[1]))
        runner = gannet.load(saved[-1])
        operands = cts.main_operands(case, "inputs")
        inputs = []
        for port in runner.inputs:
            operand = operands[int(port.name)]
            inputs.append(cts.values_of(operand).view(port.dtype).reshape(operand["dimensions"] or ()))
        for output, result in zip(runner.run(*inputs), results, strict=True):
            assert output.tobytes() == result[: output.nbytes], case["name"]
        for path in saved:
            path.unlink()

    monkeypatch.setattr(cts.Trial, "_check_outputs", check_copy)
    lines = [line for path in SHARED.glob("nnapi-cts/cases/*/*.gz") for line in gzip.open(path)]  # noqa: SIM115
    assert lines
    for case in map(json.loads, lines):
        if not case["expect_failure"]:
            cts.Trial(library, None, case, False).run()
