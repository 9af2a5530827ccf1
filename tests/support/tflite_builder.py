"""Writes .tflite files operator by operator, with TensorFlow's own schema classes."""

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

ACTIVATIONS = {"none": 0, "relu": 1, "relu_n1_to_1": 2, "relu6": 3, "tanh": 4}
PADDINGS = {"same": 0, "valid": 1}


def type_code(dtype):
    return getattr(schema.TensorType, np.dtype(dtype).name.upper())


class Subgraph:
    """Methods take and return tensor numbers. A quantization is (scales, zero points[, axis])."""

    def __init__(self, model):
        self.model = model
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators, self.graph.inputs, self.graph.outputs = [], [], [], []
        self.index = len(model.subgraphs)
        model.subgraphs.append(self.graph)

    def tensor(self, dtype, shape=(), quantization=None, name=None):
        tensor = schema.TensorT()
        tensor.type = type_code(dtype)
        tensor.shape = [1 if size is None else size for size in shape]
        if None in shape:
            tensor.shapeSignature = [-1 if size is None else size for size in shape]
        tensor.name = name or f"t{len(self.graph.tensors)}"
        if quantization is not None:
            scales, zero_points, *axis = quantization
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = np.atleast_1d(scales).astype(np.float32)
            tensor.quantization.zeroPoint = np.broadcast_to(zero_points, np.size(scales)).astype(np.int64)
            tensor.quantization.quantizedDimension = axis[0] if axis else 0
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, dtype, shape, quantization=None, name=None):
        self.graph.inputs.append(self.tensor(dtype, shape, quantization, name))
        return self.graph.inputs[-1]

    def output(self, dtype, shape=(), quantization=None, name=None):
        self.graph.outputs.append(self.tensor(dtype, shape, quantization, name))
        return self.graph.outputs[-1]

    def constant(self, array, quantization=None):
        array = np.asarray(array)
        index = self.tensor(array.dtype, array.shape, quantization)
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(array.tobytes(), np.uint8)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)
        return index

    def int4_constant(self, array, quantization):
        nibbles = np.append(array.ravel(), [0] * (array.size % 2)).astype(np.uint8) & 15
        index = self.constant(nibbles[::2] | nibbles[1::2] << 4, quantization)
        self.graph.tensors[index].type, self.graph.tensors[index].shape = schema.TensorType.INT4, array.shape
        return index

    def variable(self, dtype, shape, quantization=None):
        index = self.tensor(dtype, shape, quantization)
        self.graph.tensors[index].isVariable = True
        return index

    def handle(self, name):
        """The resource variable of this name."""
        index = self.resource()
        self.op("VAR_HANDLE", [], [index], "VarHandleOptions", container="", sharedName=name)
        return index

    def resource(self):
        index = self.tensor("float32")
        self.graph.tensors[index].type = schema.TensorType.RESOURCE
        return index

    def ints(self, values):
        return self.constant(np.asarray(values, np.int32))

    def op(self, name, inputs, outputs, options=None, version=1, custom_options=None, **fields):
        """`options` is the name of an options table, and `fields` are its fields."""
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = version
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode = name
        operator = schema.OperatorT()
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(code)
        operator.inputs = [-1 if index is None else index for index in inputs]
        operator.outputs = list(outputs)
        if custom_options is not None:
            operator.customOptions = np.frombuffer(custom_options, np.uint8)
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, options + "T")()
            for field, value in fields.items():
                assert hasattr(operator.builtinOptions, field), field
                setattr(operator.builtinOptions, field, value)
        self.graph.operators.append(operator)
        return operator


class Model(Subgraph):
    """A model, which is also its main subgraph."""

    def __init__(self):
        model = schema.ModelT()
        model.version = 3
        model.operatorCodes, model.subgraphs, model.buffers = [], [], [schema.BufferT()]
        super().__init__(model)

    def subgraph(self):
        return Subgraph(self.model)

    def to_bytes(self):
        builder = flatbuffers.Builder(1024)
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
