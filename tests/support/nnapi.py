"""A client of libneuralnetworks.so. Constants and signatures come from the installed header."""

import ctypes
import os
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np

ROOT = Path(__file__).parents[2]
LIBRARY = Path(os.environ.get("GANNET_TEST_BUILD", ROOT / "build/release")) / "lib/libneuralnetworks.so"
HEADER = ROOT / "include/gannet/NeuralNetworks.h"
SCALARS = {
    "int": ctypes.c_int,
    "bool": ctypes.c_bool,
    "float": ctypes.c_float,
    "size_t": ctypes.c_size_t,
    "uint16_t": ctypes.c_uint16,
    "int32_t": ctypes.c_int32,
    "uint32_t": ctypes.c_uint32,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "ANeuralNetworksOperationType": ctypes.c_int32,
    "void": None,
}


def c_type(declaration):
    return ctypes.c_void_p if "*" in declaration else SCALARS[declaration.split()[0]]


NN = SimpleNamespace(
    **{name: int(value) for name, value in re.findall(r"ANEURALNETWORKS_(\w+) = (\d+)", HEADER.read_text())}
)
PROTOTYPES = {
    name: ctypes.CFUNCTYPE(c_type(result), *[c_type(p) for p in parameters.split(",") if p != "void"])
    for result, name, parameters in re.findall(
        r"^(\S+) ANeuralNetworks(\w+)\((.*?)\);", HEADER.read_text(), re.MULTILINE | re.DOTALL
    )
}
library = ctypes.CDLL(str(LIBRARY))
functions = {name: prototype((f"ANeuralNetworks{name}", library)) for name, prototype in PROTOTYPES.items()}


class Refused(Exception):
    def __init__(self, function, code):
        super().__init__(f"{function} returned {code}")
        self.code = code


def status(name, *arguments):
    """Calls a function. Arrays are passed by address."""
    return functions[name](*[a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments])


def call(name, *arguments):
    if code := status(name, *arguments):
        raise Refused(name, code)


def result_of(name, *arguments, kind=ctypes.c_void_p):
    """Calls a function that answers through its last parameter."""
    result = kind()
    call(name, *arguments, ctypes.byref(result))
    return result.value


def devices():
    count = result_of("_getDeviceCount", kind=ctypes.c_uint32)
    handles = [result_of("_getDevice", index) for index in range(count)]
    return {result_of("Device_getName", each, kind=ctypes.c_char_p).decode(): each for each in handles}


def counted(values):
    return len(values), np.array(values, np.uint32)


def device_list(names):
    return np.array([devices()[name] for name in names], np.uintp), len(names)


class OperandType(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_uint32),
        ("dimensions", ctypes.POINTER(ctypes.c_uint32)),
        ("scale", ctypes.c_float),
        ("zero_point", ctypes.c_int32),
    )


def operand_type(code, shape=(), scale=0.0, zero_point=0):
    dimensions = (ctypes.c_uint32 * len(shape))(*shape) if shape else None
    return ctypes.pointer(OperandType(code, len(shape), dimensions, scale, zero_point))


TENSOR_CODES = {
    "float32": NN.TENSOR_FLOAT32,
    "float16": NN.TENSOR_FLOAT16,
    "int32": NN.TENSOR_INT32,
    "int16": NN.TENSOR_QUANT16_SYMM,
    "int8": NN.TENSOR_QUANT8_ASYMM_SIGNED,
    "uint8": NN.TENSOR_QUANT8_ASYMM,
    "bool": NN.TENSOR_BOOL8,
}


class Object:
    """An object of the API. `object.finish()` calls ANeuralNetworks<kind>_finish on it, and so on."""

    def __init__(self, kind, handle):
        self.kind, self._as_parameter_, self.kept = kind, ctypes.c_void_p(handle), []

    def __getattr__(self, name):
        def method(*arguments):
            self.kept += arguments
            call(f"{self.kind}_{name}", self, *arguments)
            return self

        return method

    def __del__(self):
        status(f"{self.kind}_free", self)


def create(function, *arguments):
    return Object(function.split("_")[0], result_of(function, *arguments))


class Model(Object):
    """Methods take and return operand numbers."""

    def __init__(self):
        super().__init__("Model", result_of("Model_create"))
        self.count, self.operations, self.inputs, self.outputs = 0, 0, [], []

    def operand(self, code, *description):
        self.addOperand(operand_type(TENSOR_CODES.get(code, code), *description))
        self.count += 1
        return self.count - 1

    def input(self, *description):
        self.inputs.append(self.operand(*description))
        return self.inputs[-1]

    def output(self, *description):
        self.outputs.append(self.operand(*description))
        return self.outputs[-1]

    def constant(self, array, *quantization, code=None):
        index = self.operand(code or array.dtype.name, array.shape, *quantization)
        self.setOperandValue(index, np.ascontiguousarray(array), array.nbytes)
        return index

    def scalars(self, *values):
        kinds = {bool: (NN.BOOL, "bool"), int: (NN.INT32, "int32"), float: (NN.FLOAT32, "float32")}
        indices = []
        for value in values:
            code, dtype = kinds[type(value)]
            indices.append(self.operand(code))
            self.setOperandValue(indices[-1], np.array(value, dtype), np.dtype(dtype).itemsize)
        return indices

    def subgraph(self, model):
        index = self.operand(NN.MODEL)
        self.setOperandValueFromModel(index, model)
        return index

    def op(self, name, inputs, outputs):
        self.addOperation(getattr(NN, name), *counted(inputs), *counted(outputs))
        self.operations += 1
        return outputs[0]

    def done(self):
        return self.identifyInputsAndOutputs(*counted(self.inputs), *counted(self.outputs)).finish()

    def compilation(self, *names):
        if names:
            return create("Compilation_createForDevices", self, *device_list(names))
        return create("Compilation_create", self)

    def supported(self, *names):
        answers = np.zeros(self.operations, bool)
        self.getSupportedOperationsForDevices(*device_list(names), answers)
        return answers.tolist()


def execution_of(compilation, inputs=(), outputs=()):
    execution = create("Execution_create", compilation)
    for index, array in enumerate(inputs):
        execution.setInput(index, None, array, array.nbytes)
    for index, array in enumerate(outputs):
        execution.setOutput(index, None, array, array.nbytes)
    return execution


def run(compilation, inputs, like):
    """Returns one output, of the type and shape of `like`."""
    output = np.empty(like.shape, like.dtype)
    execution_of(compilation, [np.ascontiguousarray(array) for array in inputs], [output]).compute()
    return output


def refusal(action, *arguments):
    """The result code with which `action` fails."""
    try:
        action(*arguments)
    except Refused as refused:
        return refused.code
    return NN.NO_ERROR


def doubling(shape=(4,), output_shape=None):
    """A finished model that adds its input to itself."""
    model = Model()
    x = model.input("float32", shape)
    result = model.output("float32", shape if output_shape is None else output_shape)
    model.op("ADD", [x, x, *model.scalars(0)], [result])
    return model.done()
