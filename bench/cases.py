"""The models of a folder, with inputs to time them on and answers to verify engines by."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import gannet
from engines import Arrays

# Peers round differently from the reference kernels, and an arg-max magnifies that. The bar is low enough
# to keep such a peer in the race, and high enough to catch one that computes something else.
LOWEST_CORRELATION = 0.5
FLOAT_TOLERANCE = 1e-4


@dataclass
class Case:
    path: Path
    family: str
    tolerances: list[float] | None = None

    def first_call(self) -> tuple[Arrays, Arrays]:
        """From NAME.npz if there is one. Otherwise random inputs, and what CpuRef makes of them."""
        recording = self.path.with_suffix(".npz")
        if recording.exists():
            with np.load(recording) as data:

                def numbered(prefix: str) -> Arrays:
                    return [data[f"{prefix}{i}"] for i in range(sum(key.startswith(prefix) for key in data))]

                return numbered("call0_in"), numbered("call0_out")
        runner = gannet.load(self.path, backends=["CpuRef"])
        random = np.random.default_rng(1)
        inputs = []
        for port in runner.inputs:
            values = random.random([size or 1 for size in port.shape or ()])
            inputs.append(
                (values * 256).astype(int).astype(port.dtype)
                if port.dtype.itemsize == 1
                else values.astype(port.dtype)
            )
        return inputs, runner.run(*inputs)

    def gannet_fault(self, outputs: Arrays, expected: Arrays) -> str | None:
        for index, (got, want) in enumerate(zip(outputs, expected, strict=True)):
            default = FLOAT_TOLERANCE * np.abs(want).max(initial=0) if want.dtype.kind == "f" else 0
            allowed = self.tolerances[index] if self.tolerances else default
            if got.shape != want.shape or not np.all(np.abs(got.astype(np.float64) - want) <= allowed):
                return f"output {index} is wrong"
        return None


def find_cases(folder: Path) -> list[Case]:
    manifest = folder / "manifest.json"
    entries = (
        {entry["file"]: entry for entry in json.loads(manifest.read_text())} if manifest.exists() else {}
    )
    cases = []
    for path in [*folder.glob("*.tflite"), *folder.glob("*.onnx")]:
        entry = entries.get(path.name, {})
        cases.append(Case(path, entry.get("family", "models"), entry.get("tolerances")))
    return sorted(cases, key=lambda case: (case.family, case.path))


def peer_fault(outputs: Arrays, expected: Arrays) -> str | None:
    """Checks the shapes of all the outputs, and the correlation of the largest."""
    if [np.shape(array) for array in outputs] != [array.shape for array in expected]:
        return "wrong shapes"
    got, want = max(zip(outputs, expected, strict=True), key=lambda pair: pair[1].size)
    got, want = got.astype(np.float64).ravel(), want.astype(np.float64).ravel()
    if np.allclose(got, want, rtol=0.05, atol=0):
        return None
    correlation = np.corrcoef(got, want)[0, 1] if got.std() > 0 and want.std() > 0 else 0
    return None if correlation >= LOWEST_CORRELATION else f"correlation {correlation:.2f}"


def largest_error(outputs: Arrays, expected: Arrays) -> float:
    pairs = zip(outputs, expected, strict=True)
    return max(float(np.abs(got.astype(np.float64) - want).max(initial=0)) for got, want in pairs)
