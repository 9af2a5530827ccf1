"""Wrong calls, and the result codes that Android specifies for them."""

import ctypes
import mmap
import tempfile

import numpy as np
import pytest

import nnapi
from nnapi import NN, Model, counted, doubling, execution_of, operand_type, refusal

X = np.float32([1, 2, 3, 4])


@pytest.mark.parametrize("name", nnapi.functions)
def test_null_pointers(name):
    prototype = nnapi.PROTOTYPES[name]
    code = nnapi.status(name, *[None if kind is ctypes.c_void_p else 0 for kind in prototype._argtypes_])
    if name.endswith("_free"):
        assert code is None
    elif prototype._argtypes_:
        assert code == NN.UNEXPECTED_NULL
    else:
        assert code > 0


@pytest.mark.parametrize(
    "description",
    [
        (99,),
        (NN.INT32, (1,)),
        ("float32", (2,), 1.0),
        ("uint8", (2,), 0.0),
        ("uint8", (2,), 1.0, 256),
        ("int8", (2,), 1.0, 128),
        ("int8", (2,), float("nan")),
        ("int16", (2,), 1.0, 1),
        ("float32", (1 << 16, 1 << 16)),
    ],
)
def test_bad_operand_types(description):
    assert refusal(Model().operand, *description) == NN.BAD_DATA


def test_bad_constants():
    model = Model()
    x = model.operand("float32", (4,))
    assert refusal(model.setOperandValue, x, X, 12) == NN.BAD_DATA
    assert refusal(model.setOperandValue, x, None, 16) == NN.UNEXPECTED_NULL
    assert refusal(model.setOperandValue, -1, X, 16) == NN.BAD_DATA
    assert refusal(model.setOperandValue, 7, X, 16) == NN.BAD_DATA
    assert refusal(model.setOperandValue, model.operand("float32", (0,)), X, 16) == NN.BAD_DATA


def test_ranges_outside_a_pool():
    with tempfile.TemporaryFile() as file:
        file.truncate(32)
        assert (
            refusal(nnapi.create, "Memory_createFromFd", 64, mmap.PROT_READ, file.fileno(), 0) == NN.BAD_DATA
        )
        pool = nnapi.create("Memory_createFromFd", 32, mmap.PROT_READ, file.fileno(), 0)
    model = Model()
    x = model.operand("float32", (4,))
    execution = execution_of(doubling().compilation().finish())
    for offset in (20, 2**64 - 8):
        assert refusal(model.setOperandValueFromMemory, x, pool, offset, 16) == NN.BAD_DATA
        assert refusal(execution.setInputFromMemory, 0, None, pool, offset, 16) == NN.BAD_DATA
    assert refusal(execution.setOutputFromMemory, 0, None, pool, 0, 16) == NN.BAD_DATA


def test_hardware_buffers_cannot_be_mapped():
    assert refusal(nnapi.create, "Memory_createFromAHardwareBuffer", X) == NN.UNMAPPABLE


def test_bad_operations():
    model = Model()
    x, y, integers = model.input("float32", (4,)), model.output("float32", (4,)), model.input("int32", (4,))
    assert refusal(model.addOperation, 1000, *counted([x]), *counted([y])) == NN.BAD_DATA
    assert refusal(model.op, "RELU", [50], [y]) == NN.BAD_DATA
    assert refusal(model.op, "ADD", [x, x], [y]) == NN.BAD_DATA
    assert refusal(model.op, "ADD", [x, integers, *model.scalars(0)], [y]) == NN.BAD_DATA
    assert refusal(model.identifyInputsAndOutputs, *counted([x]), *counted([x])) == NN.BAD_DATA


def test_a_cycle():
    model = Model()
    a, b = model.operand("float32", (4,)), model.output("float32", (4,))
    model.op("RELU", [a], [b])
    model.op("RELU", [b], [a])
    assert refusal(model.done) == NN.BAD_DATA
    assert refusal(model.compilation) == NN.BAD_STATE


@pytest.mark.parametrize(("padding", "stride"), [(-1, 1), (0, 0)])
def test_bad_windows(padding, stride):
    model = Model()
    image = model.input("float32", (1, 4, 4, 1))
    window = model.scalars(padding, 0, 0, 0, stride, 1, 2, 2, 0)
    model.op("MAX_POOL_2D", [image, *window], [model.output("float32")])
    assert model.done().supported("CpuRef") == [False]
    assert refusal(model.compilation().finish) == NN.BAD_DATA


def test_calls_out_of_order():
    assert refusal(Model().compilation) == NN.BAD_STATE
    model = doubling()
    assert refusal(model.operand, "float32") == NN.BAD_STATE
    assert refusal(model.finish) == NN.BAD_STATE
    compilation = model.compilation()
    assert refusal(execution_of, compilation) == NN.BAD_STATE
    assert refusal(nnapi.create, "Burst_create", compilation) == NN.BAD_STATE
    assert refusal(compilation.setPreference, 9) == NN.BAD_DATA
    compilation.finish()
    assert refusal(compilation.setPreference, NN.PREFER_LOW_POWER) == NN.BAD_STATE
    execution = execution_of(compilation, [X], [X.copy()])
    assert refusal(execution.getOutputOperandRank, 0, np.zeros(1, np.uint32)) == NN.BAD_STATE
    execution.compute()
    assert refusal(execution.compute) == NN.BAD_STATE
    assert refusal(execution.setInput, 0, None, X, 16) == NN.BAD_STATE


def test_bad_arguments_of_an_execution():
    execution = execution_of(doubling().compilation().finish())
    assert refusal(execution.setInput, 1, None, X, 16) == NN.BAD_DATA
    assert refusal(execution.setInput, 0, None, X, 12) == NN.BAD_DATA
    assert refusal(execution.setInput, 0, operand_type(NN.TENSOR_INT32, (4,)), X, 16) == NN.BAD_DATA
    assert refusal(execution.setInput, 0, operand_type(NN.TENSOR_FLOAT32, (2, 2)), X, 16) == NN.BAD_DATA
    assert refusal(execution.compute) == NN.BAD_DATA
    assert refusal(execution.setMeasureTiming, True) == NN.BAD_DATA
    assert refusal(execution.setTimeout, 1000) == NN.BAD_DATA


def test_an_omitted_input_that_is_not_optional():
    execution = execution_of(doubling().compilation().finish(), outputs=[X.copy()])
    assert refusal(execution.setInput(0, None, None, 0).compute) == NN.BAD_DATA


def test_inputs_and_outputs_are_identified_once():
    model = Model()
    a, b, c, d = (model.operand("float32", (4,)) for _ in range(4))
    model.identifyInputsAndOutputs(*counted([a]), *counted([b]))
    assert refusal(model.identifyInputsAndOutputs, *counted([c]), *counted([d])) == NN.BAD_DATA


def test_models_refer_to_each_other_at_most_16_deep():
    inner = doubling()
    for _ in range(16):
        outer = Model()
        outer.subgraph(inner)
        outer.op("RELU", [outer.input("float32", (4,))], [outer.output("float32", (4,))])
        inner = outer.done()
    assert refusal(Model().subgraph, inner) == NN.BAD_DATA
