"""Writes exported models, with their oracle's answers, in the form that compare.py reads."""

import json
from pathlib import Path

import numpy as np

from engines import Arrays

IMAGE_SIZES = (128, 224)
SEQUENCE_LENGTHS = (32, 128)
BATCHES = (1, 8)


def tolerances(answers: Arrays, second_opinion: Arrays | None) -> list[float]:
    """Where an oracle's own kernels disagree, twice their gap. Floats get 1e-4 more."""
    allowed = [1e-4 * float(np.abs(a).max()) if a.dtype.kind == "f" else 0.0 for a in answers]
    for index, other in enumerate(second_opinion or []):
        allowed[index] += 2 * float(np.abs(answers[index].astype(np.float64) - other).max())
    return allowed


def record(
    model: Path, family: str, size: int, inputs: Arrays, answers: Arrays, allowed: list[float]
) -> None:
    """Makes a case for each batch size, by repeating the one example."""
    folder = model.parents[1]
    manifest = folder / "manifest.json"
    for batch in BATCHES:
        path = folder / f"{model.stem}_{size}_b{batch}{model.suffix}"
        path.unlink(missing_ok=True)
        path.hardlink_to(model)
        arrays = {f"call0_in{i}": array for i, array in enumerate(inputs)}
        arrays |= {f"call0_out{i}": array for i, array in enumerate(answers)}
        np.savez(
            path.with_suffix(".npz"),
            allow_pickle=False,
            **{key: a.repeat(batch, 0) for key, a in arrays.items()},
        )
        entries = json.loads(manifest.read_text()) if manifest.exists() else []
        entries = [entry for entry in entries if entry["file"] != path.name]
        manifest.write_text(
            json.dumps([*entries, {"file": path.name, "family": family, "tolerances": allowed}])
        )
