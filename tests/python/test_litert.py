"""One script, with each import. LiteRT itself gives the expected values."""

import numpy as np
import pytest
from ai_edge_litert import interpreter as stock
from tensorflow.lite.python import schema_py_generated as schema

from command_line import MODEL
from gannet import litert
from tflite_builder import Model


def signature_of(key, graph, inputs, outputs):
    signature = schema.SignatureDefT()
    signature.signatureKey, signature.subgraphIndex = key, graph.index
    signature.inputs, signature.outputs = [], []
    for side, ports in (signature.inputs, inputs), (signature.outputs, outputs):
        for name, index in ports.items():
            side.append(schema.TensorMapT())
            side[-1].name, side[-1].tensorIndex = name, index
    return signature


def difference_model():
    model = Model()
    inputs = [model.input("float32", (None, 2), name=name) for name in "ab"]
    model.op("SUB", inputs, [model.output("float32", (None, 2), name="c")])
    model.model.signatureDefs = [signature_of("subtract", model, {"y": 1, "x": 0}, {"z": 2})]
    return model.to_bytes()


def calculator_model():
    """Each signature changes the one variable, and returns it."""
    model = Model()
    other, setup = model.subgraph(), model.subgraph()
    setup.op("ASSIGN_VARIABLE", [setup.handle("total"), setup.constant(np.float32([1]))], [])
    model.model.signatureDefs = []
    for graph, op in (model, "ADD"), (other, "MUL"):
        graph.op("CALL_ONCE", [], [], "CallOnceOptions", initSubgraphIndex=setup.index)
        x, total, y = (
            graph.input("float32", (1,)),
            graph.tensor("float32", (1,)),
            graph.output("float32", (1,)),
        )
        graph.op("READ_VARIABLE", [handle := graph.handle("total")], [total])
        graph.op(op, [total, x], [y])
        graph.op("ASSIGN_VARIABLE", [handle, y], [])
        model.model.signatureDefs.append(signature_of(op, graph, {"x": x}, {"y": y}))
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
        runner.get_input_details(),
        runner.get_output_details(),
    )


def share_a_variable(module):
    resolver = module.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = module.Interpreter(model_content=calculator_model(), experimental_op_resolver_type=resolver)
    interpreter.allocate_tensors()
    seen = [interpreter.get_signature_runner(key)(x=np.float32([3])) for key in ("ADD", "MUL", "ADD", "MUL")]
    interpreter.set_tensor(0, np.float32([5]))
    interpreter.invoke()
    assert interpreter.get_tensor(2, subgraph_index=0) == ((1 + 3) * 3 + 3) * 3 + 5
    return seen


def infer_an_output_shape(module):
    model = Model()
    model.op("NEG", [model.input("float32", (2, 3))], [model.output("float32")])
    interpreter = module.Interpreter(model_content=model.to_bytes())
    interpreter.allocate_tensors()
    return interpreter.get_output_details()


@pytest.mark.parametrize("script", [classify, resize, use_signature, share_a_variable, infer_an_output_shape])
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
        (ValueError, lambda: interpreter.get_signature_runner()(x=np.ones((1, 2)), y=np.ones((1, 2)))),
        (ValueError, lambda: module.Interpreter(model_path="absent.tflite")),
    ]:
        with pytest.raises(kind):
            misuse()


def test_a_script_may_ask_for_a_delegate():
    delegates = [litert.load_delegate("libvendor.so", {"device": "0"})]
    litert.Interpreter(MODEL, experimental_delegates=delegates).allocate_tensors()
