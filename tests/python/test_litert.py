"""One script, with each import. LiteRT itself gives the expected values."""

import numpy as np
import pytest
from ai_edge_litert import interpreter as stock
from tensorflow.lite.python import schema_py_generated as schema

from command_line import MODEL
from gannet import litert
from tflite_builder import Model


def difference_model():
    model = Model()
    inputs = [model.input("float32", (None, 2), name=name) for name in "ab"]
    model.op("SUB", inputs, [model.output("float32", (None, 2), name="c")])
    signature = schema.SignatureDefT()
    signature.signatureKey, signature.inputs, signature.outputs = "subtract", [], []
    for side, name, index in (
        (signature.inputs, "y", 1),
        (signature.inputs, "x", 0),
        (signature.outputs, "z", 2),
    ):
        side.append(schema.TensorMapT())
        side[-1].name, side[-1].tensorIndex = name, index
    model.model.signatureDefs = [signature]
    return model.to_bytes()


def classify(module):
    interpreter = module.Interpreter(
        model_path=str(MODEL), experimental_op_resolver_type=module.OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    [source], [result] = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.tensor(source["index"])()[0] = np.tri(8)[..., None] * 100
    interpreter.invoke()
    return source, result, interpreter.get_tensor(result["index"]).argmax()


def resize(module):
    interpreter = module.Interpreter(model_content=difference_model(), num_threads=2)
    seen = []
    for shape in (3, 2), (2, 1, 5):
        for index in 0, 1:
            interpreter.resize_tensor_input(index, shape)
        interpreter.allocate_tensors()
        seen.append(interpreter.get_output_details())
        for index in 0, 1:
            interpreter.set_tensor(index, np.full(shape, index, np.float32))
        interpreter.invoke()
        seen.append(interpreter.get_tensor(2))
    return seen


def use_signature(module):
    interpreter = module.Interpreter(model_content=difference_model())
    runner = interpreter.get_signature_runner()
    details = runner.get_input_details(), runner.get_output_details()
    return (
        interpreter.get_signature_list(),
        details,
        runner(x=np.float32([[5, 6]] * 3), y=np.float32([[1, 3]])),
    )


@pytest.mark.parametrize("script", [classify, resize, use_signature])
def test_a_script_sees_the_same(script):
    np.testing.assert_equal(script(litert), script(stock))


@pytest.mark.parametrize("module", [litert, stock])
def test_misuse_raises_the_same(module):
    interpreter = module.Interpreter(model_content=difference_model())
    interpreter.allocate_tensors()
    for kind, misuse in [
        (ValueError, lambda: interpreter.set_tensor(0, np.zeros((1, 2), np.int32))),
        (ValueError, lambda: interpreter.set_tensor(0, np.zeros((1, 3), np.float32))),
        (RuntimeError, lambda: interpreter.resize_tensor_input(0, [1, 3], strict=True)),
        (ValueError, lambda: interpreter.get_signature_runner("absent")),
        (ValueError, lambda: module.Interpreter(model_path="absent.tflite")),
    ]:
        with pytest.raises(kind):
            misuse()
