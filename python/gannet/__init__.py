"""Exact, fast inference for quantized and recurrent neural networks."""

import io
import os
import zipfile
from collections.abc import Sequence
from pathlib import Path

from gannet._native import (
    Error,
    Interrupted,
    ModelInfo,
    Placement,
    Port,
    Program,
    Runner,
    __version__,
    backends,
    convert,
    cpu_isa,
    cpu_isas,
    register_operator,
)

__all__ = [
    "Error",
    "Interrupted",
    "ModelInfo",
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
    "delegate_path",
    "describe",
    "labels",
    "load",
    "register_operator",
]

Model = str | os.PathLike[str] | bytes | bytearray | memoryview
_DEFAULT_BACKENDS = ("CpuAcc", "CpuRef")


def compile(
    model: Model,
    backends: Sequence[str] = _DEFAULT_BACKENDS,
    *,
    optimize: bool = True,
    cache: str | os.PathLike[str] = "",
    signature: str = "",
) -> Program:
    """Compiles a model, given as a path or as bytes, so that several Runners can share its weights.

    Each operator runs on the first of `backends` that takes it. `cache` names a file in which to keep the
    packed weights, so that the next compilation is faster. `signature` picks one of a TFLite model's.
    """
    names = backends.split(",") if isinstance(backends, str) else list(backends)
    if isinstance(model, bytes | bytearray | memoryview):
        return Program.from_bytes(bytes(model), names, optimize, cache, signature)
    return Program.from_file(model, names, optimize, cache, signature)


def load(
    model: Model, backends: Sequence[str] = _DEFAULT_BACKENDS, threads: int = 1, *, signature: str = ""
) -> Runner:
    """Compiles a model, given as a path or as bytes, and returns a Runner for it."""
    return Runner(compile(model, backends, signature=signature), threads)


def describe(model: Model) -> ModelInfo:
    """The signatures and the embedded metadata of a TFLite model."""
    if isinstance(model, bytes | bytearray | memoryview):
        return ModelInfo.from_bytes(bytes(model))
    return ModelInfo.from_file(model)


def labels(model: Model, output: int = 0) -> list[str]:
    """The labels that a TFLite model's metadata gives one of its outputs. There may be none."""
    outputs = describe(model).outputs
    if not outputs or not outputs[output].labels_file:
        return []
    source = io.BytesIO(model) if isinstance(model, bytes | bytearray | memoryview) else model
    with zipfile.ZipFile(source) as archive:
        return archive.read(outputs[output].labels_file).decode("utf-8-sig").splitlines()


def delegate_path() -> str:
    """The library to give to LiteRT's `load_delegate`."""
    return str(Path(__file__).parent / "lib/libgannet_delegate.so")
