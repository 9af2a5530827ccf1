"""Compares Gannet with TensorFlow 2.19.1's reference kernels, and draws random tensors to do it on."""

import os
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import tensorflow as tf

import gannet
import operator_table

assert tf.__version__ == "2.19.1", "integer results are defined by this release"

REFERENCE = tf.lite.experimental.OpResolverType.BUILTIN_REF
# For the operators and versions that the reference set lacks.
BUILTIN = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
FLOAT_TOLERANCE = 1e-4


class Oracle:
    def __init__(self, model, kernels=REFERENCE, delegates=()):
        self.interpreter = tf.lite.Interpreter(
            model_content=model, experimental_op_resolver_type=kernels, experimental_delegates=delegates
        )
        self.shapes = None

    def run(self, *inputs):
        interpreter = self.interpreter
        indices = [detail["index"] for detail in interpreter.get_input_details()]
        if self.shapes != [array.shape for array in inputs]:
            self.shapes = [array.shape for array in inputs]
            for index, array in zip(indices, inputs, strict=True):
                interpreter.resize_tensor_input(index, array.shape)
            interpreter.allocate_tensors()
        for index, array in zip(indices, inputs, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        return [interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()]


def delegated(model, kernels):
    return Oracle(model, kernels, [tf.lite.experimental.load_delegate(gannet.delegate_path())])


def cases(table):
    """{"A B": "x y"} lists the pairs (A, x), (A, y), (B, x) and (B, y)."""
    return [(op, kind) for ops, kinds in table.items() for op in ops.split() for kind in kinds.split()]


def every_runner(model):
    """Yields (label, Runner): bare CpuRef, CpuAcc on each instruction set, and a .gannet copy."""
    operator_table.note(model)
    yield "CpuRef", gannet.Runner(gannet.compile(model, ["CpuRef"], optimize=False))
    for isa in gannet.cpu_isas():
        with mock.patch.dict(os.environ, GANNET_ISA=isa):
            runner = gannet.load(model)
        yield isa, runner
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source").write_bytes(model)
        gannet.convert(Path(folder, "source"), Path(folder, "copy.gannet"))
        yield ".gannet", gannet.load(Path(folder, "copy.gannet"))


def assert_same(actual, expected, label="", tolerance=FLOAT_TOLERANCE):
    """Integers must be equal. Floats must be within `tolerance` of the largest finite expected value."""
    for got, want in zip(actual, expected, strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), label
        if want.dtype.kind == "f":
            largest = np.abs(want[np.isfinite(want)]).max(initial=0)
            np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * largest, err_msg=label)
        else:
            np.testing.assert_array_equal(got, want, err_msg=label)


def assert_matches_oracle(model, *inputs, kernels=REFERENCE, tolerance=FLOAT_TOLERANCE):
    model = model if isinstance(model, bytes) else model.to_bytes()
    expected = Oracle(model, kernels).run(*inputs)
    for label, runner in every_runner(model):
        assert_same(runner.run(*inputs), expected, label, tolerance)
    assert_same(delegated(model, kernels).run(*inputs), expected, "delegate", tolerance)
    return expected


def assert_stream_matches_oracle(model, calls, kernels=REFERENCE, tolerance=FLOAT_TOLERANCE):
    """Compares the outputs of each call in turn, and then the variable tensors."""
    content = model.to_bytes()
    oracle = Oracle(content, kernels)
    expected = [oracle.run(*inputs) for inputs in calls]
    variables = [index for index, tensor in enumerate(model.graph.tensors) if tensor.isVariable]
    final_state = [oracle.interpreter.get_tensor(index) for index in variables]
    for label, runner in every_runner(content):
        for inputs, outputs in zip(calls, expected, strict=True):
            assert_same(runner.run(*inputs), outputs, label, tolerance)
        assert_same(runner.save()[: len(variables)], final_state, f"{label}, state", tolerance)
    host = delegated(content, kernels)
    for inputs, outputs in zip(calls, expected, strict=True):
        assert_same(host.run(*inputs), outputs, "delegate", tolerance)
    return expected


class Draw:
    """Seeded random sizes, tensors and scales."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def integer(self, low, high):
        return int(self.random.integers(low, high, endpoint=True))

    def choice(self, *options):
        return options[self.integer(0, len(options) - 1)]

    def flag(self):
        return self.choice(False, True)

    def shape(self, rank, largest=6):
        return tuple(self.integer(1, largest) for _ in range(rank))

    def scale(self, low=0.005, high=0.2):
        return float(np.float32(np.exp(self.random.uniform(np.log(low), np.log(high)))))

    def array(self, dtype, shape, limit=None):
        dtype = np.dtype(dtype)
        if dtype.kind == "f":
            return np.asarray(self.random.standard_normal(shape) * (limit or 2), dtype)
        if dtype.kind == "b":
            return np.asarray(self.random.random(shape) < 0.5)
        info = np.iinfo(dtype)
        limit = limit or (1000 if dtype.itemsize > 2 else info.max + 1)
        return self.random.integers(max(info.min, -limit), min(info.max, limit), shape, dtype, endpoint=True)

    def quantization(self, dtype, scale=None):
        if np.dtype(dtype).kind == "f" or np.dtype(dtype).itemsize > 1 or np.dtype(dtype).kind == "b":
            return None
        info = np.iinfo(dtype)
        return scale or self.scale(), self.choice(info.min, self.integer(info.min, info.max), info.min + 128)
