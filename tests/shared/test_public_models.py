"""The public models and conformance cases through .gannet copies, and through the delegate."""

import gzip
import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engines
import gannet
import gannet.litert
import nnapi

SHARED = Path(__file__).parents[3] / "shared"
needs_gpu = pytest.mark.skipif("GpuAcc" not in gannet.backends(), reason="there is no OpenCL device")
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


@pytest.fixture
def checker(monkeypatch):
    """Imports a script from beside the public files."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    for folder in "models", "nnapi-cts":
        monkeypatch.syspath_prepend(SHARED / folder)
    return importlib.import_module


@pytest.mark.parametrize("stand_in", [False, True], ids=["delegate", "stand-in"])
def test_a_litert_script(checker, monkeypatch, stand_in):
    check = checker("check")
    if stand_in:
        monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", gannet.litert)
    faults = {}
    for model in json.loads((SHARED / "models/manifest.json").read_text()):
        # LiteRT refuses person_detect before it asks any delegate.
        if model["file"].endswith(".tflite") and (stand_in or model["name"] != "person_detect_int8"):
            example = check.recorded_calls(SHARED / "models", model)[0][0]
            run = (engines.open_litert if stand_in else engines.open_delegate)(
                SHARED / "models" / model["file"], example, 1
            )
            faults[model["name"]] = check.first_fault(lambda *x, run=run: run(x), SHARED / "models", model)
    assert faults == dict.fromkeys(faults)


@needs_gpu
def test_the_main_models_need_no_fallback_from_the_gpu():
    paths = [
        path
        for pattern in ("mobilenet_v2_*", "resnet8_*", "*_lstm_int8")
        for path in SHARED.glob(f"models/{pattern}.tflite")
    ]
    assert len(paths) == 7
    for path in paths:
        assert {node.backend for node in gannet.compile(path, ["GpuAcc", "CpuRef"]).placements} == {"GpuAcc"}


@needs_gpu
def test_the_conformance_cases_that_the_gpu_claims():
    command = [sys.executable, SHARED / "nnapi-cts/run.py", nnapi.LIBRARY, "--device=GpuAcc", "--verbose"]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    passed, failed = map(int, re.search(r"(\d+) passed, (\d+) failed", report).groups())
    assert passed > 2000
    assert (
        len(re.findall(r"^FAIL.*getSupportedOperationsForDevices returned false", report, re.MULTILINE))
        == failed
    )


def test_conformance_cases_round_trip(tmp_path, monkeypatch, checker):
    monkeypatch.setenv("GANNET_NNAPI_SAVE", str(tmp_path))
    cts = checker("run")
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
