"""The aarch64 build on three emulated processors. scripts/test-arm builds it, and runs this."""

import json
import os
import subprocess

import numpy as np
import pytest

from command_line import ROOT, shell

BUILD = ROOT / "build/aarch64"
MODELS = ROOT.parent / "shared/models"
ISAS = {"cortex-a53": "neon", "cortex-a76": "dotprod", "max": "i8mm"}
MANIFEST = json.loads((MODELS / "manifest.json").read_text()) if MODELS.exists() else []
pytestmark = pytest.mark.parametrize("cpu", ISAS)


def emulator(cpu):
    return ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu]


def test_the_kernel_suite(cpu):
    # Each processor runs its best kernels. The others have their own turn.
    settings = {"GANNET_DRAWS": os.environ.get("GANNET_DRAWS", "0.2"), "GANNET_TEST_ISA": ISAS[cpu]}
    assert "[  PASSED  ]" in shell(
        *emulator(cpu),
        BUILD / "lib/gannet_tests",
        "--gtest_brief=1",
        "--gtest_filter=-LongLayers.*",
        env=os.environ | settings,
    )


@pytest.mark.parametrize(
    "model", [model for model in MANIFEST if "int8" in model["family"]], ids=lambda model: model["name"]
)
def test_the_public_integer_models(cpu, model):
    with np.load(MODELS / f"{model['name']}.npz") as recorded:
        # Emulation is slow, and only a model with state learns anything from a second call.
        calls = range(model["calls"] if "lstm" in model["family"] else 1)
        inputs = b"".join(
            recorded[f"call{call}_in{i}"].tobytes() for call in calls for i in range(model["inputs"])
        )
        expected = [
            (recorded[f"call{call}_out{i}"], allowed)
            for call in calls
            for i, allowed in enumerate(model["tolerances"])
        ]
    isa, rest = subprocess.check_output(
        [*emulator(cpu), BUILD / "bin/run_raw", MODELS / model["file"]], input=inputs
    ).split(b"\n", 1)
    assert isa.decode() == ISAS[cpu]
    for want, allowed in expected:
        np.testing.assert_allclose(
            np.frombuffer(rest, want.dtype, want.size), want.ravel(), rtol=0, atol=allowed
        )
        rest = rest[want.nbytes :]
    assert not rest
