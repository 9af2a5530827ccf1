"""Exact, fast inference for quantized and recurrent neural networks."""

import io
import zipfile
from pathlib import Path

from gannet._native import (
    Error,
    Interrupted,
    KernelTime,
    ModelInfo,
    Peak,
    Placement,
    Port,
    Program,
    Runner,
    __version__,
    available_threads,
    backends,
    convert,
    cpu_isa,
    cpu_isas,
    cpu_peak,
    register_operator,
)
from gannet._programs import compile, load
from gannet.network import ModelFile, Network, TensorType, Value, read

__all__ = [
    "Error",
    "Interrupted",
    "KernelTime",
    "ModelInfo",
    "Network",
    "Peak",
    "Placement",
    "Port",
    "Program",
    "Runner",
    "TensorType",
    "Value",
    "__version__",
    "available_threads",
    "backends",
    "compile",
    "convert",
    "cpu_isa",
    "cpu_isas",
    "cpu_peak",
    "delegate_path",
    "describe",
    "labels",
    "load",
    "nnapi_path",
    "read",
    "register_operator",
]


def describe(model: ModelFile) -> ModelInfo:
    """The signatures and the embedded metadata of a TFLite model."""
    if isinstance(model, bytes | bytearray | memoryview):
        return ModelInfo.from_bytes(bytes(model))
    return ModelInfo.from_file(model)


def labels(model: ModelFile, output: int = 0) -> list[str]:
    """The labels that a TFLite model's metadata gives one of its outputs. There may be none."""
    outputs = describe(model).outputs
    if not outputs or not outputs[output].labels_file:
        return []
    source = io.BytesIO(model) if isinstance(model, bytes | bytearray | memoryview) else model
    name = outputs[output].labels_file
    try:
        with zipfile.ZipFile(source) as archive:
            text = archive.read(name).decode("utf-8-sig")
    except (zipfile.BadZipFile, KeyError, UnicodeDecodeError) as error:
        raise Error(f"cannot read the labels '{name}' that the model's metadata names: {error}") from error
    # Unlike `splitlines`, this breaks only at the ends of lines.
    return [line.strip() for line in io.StringIO(text.rstrip(), newline=None)]


def delegate_path() -> str:
    """The library to give to LiteRT's `load_delegate`."""
    return str(Path(__file__).parent / "lib/libgannet_delegate.so")


def nnapi_path() -> str:
    """Gannet's libneuralnetworks.so."""
    return str(Path(__file__).parent / "lib/libneuralnetworks.so")
