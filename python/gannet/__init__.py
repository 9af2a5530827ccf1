"""Exact, fast inference for quantized and recurrent neural networks."""

import os
from collections.abc import Sequence

from gannet._native import (
    Error,
    Interrupted,
    Placement,
    Port,
    Program,
    Runner,
    __version__,
    backends,
    convert,
    cpu_isa,
    cpu_isas,
)

__all__ = [
    "Error",
    "Interrupted",
    "Placement",
    "Port",
    "Program",
    "Runner",
    "__version__",
    "backends",
    "compile",
    "convert",
    "cpu_isa",
    "cpu_isas",
    "load",
]

Model = str | os.PathLike[str] | bytes | bytearray | memoryview
_DEFAULT_BACKENDS = ("CpuAcc", "CpuRef")


def compile(
    model: Model,
    backends: Sequence[str] = _DEFAULT_BACKENDS,
    *,
    optimize: bool = True,
    cache: str | os.PathLike[str] = "",
) -> Program:
    """Compiles a model, given as a path or as bytes, so that several Runners can share its weights.

    Each operator runs on the first of `backends` that takes it. `cache` names a file in which to keep the
    packed weights, so that the next compilation is faster.
    """
    names = backends.split(",") if isinstance(backends, str) else list(backends)
    if isinstance(model, bytes | bytearray | memoryview):
        return Program.from_bytes(bytes(model), names, optimize, cache)
    return Program.from_file(model, names, optimize, cache)


def load(model: Model, backends: Sequence[str] = _DEFAULT_BACKENDS, threads: int = 1) -> Runner:
    """Compiles a model, given as a path or as bytes, and returns a Runner for it."""
    return Runner(compile(model, backends), threads)
