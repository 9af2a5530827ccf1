"""Compiling, and pickling what is compiled."""

import copyreg
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gannet._native import Error, Program, Runner
from gannet.network import ModelFile, Network, read

Model = ModelFile | Network
_DEFAULT_BACKENDS = ("CpuAcc", "CpuRef")


def compile(
    model: Model,
    backends: Sequence[str] = _DEFAULT_BACKENDS,
    *,
    optimize: bool = True,
    cache: str | os.PathLike[str] = "",
    signature: str = "",
) -> Program:
    """Compiles a path, bytes or a Network, so that several Runners can share its weights.

    Each operator runs on the first of `backends` that takes it. `cache` names a file in which to keep the
    packed weights, so that the next compilation is faster. `signature` picks one of a TFLite model's.
    """
    names = backends.split(",") if isinstance(backends, str) else list(backends)
    source: Callable[[], Network]
    if isinstance(model, str | os.PathLike):
        program = Program.from_file(model, names, optimize, cache, signature)
        source = partial(_read_again, Path(model).absolute(), _stamp(model), signature)
    else:
        native = (model if isinstance(model, Network) else read(model, signature=signature)).native
        native = type(native)(native)  # The caller may go on building.
        program = Program.from_network(native, names, optimize, cache)
        source = partial(Network, native)
    vars(program)["recipe"] = source, names, optimize
    return program


def load(
    model: Model, backends: Sequence[str] = _DEFAULT_BACKENDS, threads: int = 1, *, signature: str = ""
) -> Runner:
    """Compiles a path, bytes or a Network, and returns a Runner for it. Zero threads means all there are."""
    return Runner(compile(model, backends, signature=signature), threads)


def _stamp(path: str | os.PathLike[str]) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _read_again(path: Path, stamp: tuple[int, int], signature: str) -> Network:
    """Keeping a copy of every model in case it is pickled would double the memory that it takes."""
    if not path.exists() or _stamp(path) != stamp:
        raise Error(f"cannot pickle the model, as {path} has changed since it was loaded; load it from bytes")
    return read(path, signature=signature)


def _reduce_program(program: Program) -> tuple[Any, ...]:
    source, names, optimize = vars(program)["recipe"]
    return partial(compile, optimize=optimize), (source(), names)


def _resume(program: Program, threads: int, state: list[Any], timeout: float | None) -> Runner:
    runner = Runner(program, threads)
    runner.restore(state)
    runner.timeout = timeout
    return runner


copyreg.pickle(Program, _reduce_program)
copyreg.pickle(
    Runner, lambda runner: (_resume, (runner.program, runner.threads, runner.save(), runner.timeout))
)
