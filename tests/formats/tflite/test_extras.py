"""Signatures, metadata and custom operators."""

import numpy as np
import pytest
import tensorflow as tf

import gannet
from tflite_builder import Model
from tflite_metadata import with_metadata

X = np.float32([1, 2, 3])


def test_signatures():
    module, spec = tf.Module(), tf.TensorSpec([3], tf.float32)
    module.grow = tf.function(lambda base, factor: {"grown": base * factor}, input_signature=[spec, spec])
    module.flip = tf.function(lambda x: {"flipped": -x}, input_signature=[spec])
    functions = [module.grow.get_concrete_function(), module.flip.get_concrete_function()]
    for function, name in zip(functions, ("grow", "flip"), strict=True):
        function.graph.name = name
    content = tf.lite.TFLiteConverter.from_concrete_functions(functions, module).convert()
    signatures = gannet.describe(content).signatures
    assert len(signatures) == 2
    interpreter = tf.lite.Interpreter(model_content=content)
    for signature in signatures:
        inputs = {port.name: X + index for index, port in enumerate(signature.inputs)}
        runner = gannet.load(content, signature=signature.name)
        ((name, expected),) = interpreter.get_signature_runner(signature.name)(**inputs).items()
        assert (runner.outputs[0].name, runner.run(**inputs)[0].tolist()) == (name, expected.tolist())
    with pytest.raises(gannet.Error, match="there is no signature 'absent'; the model has"):
        gannet.load(content, signature="absent")


def test_labels_and_normalization_from_metadata():
    model = Model()
    model.graph.outputs.append(model.input("float32", (1, 2, 2, 3)))
    content = with_metadata(model, [1, 2, 3], [4], "\ufeffcat\r\ndog\r\n")
    (image,) = gannet.describe(content).inputs
    assert (image.means, image.deviations) == ([1, 2, 3], [4])
    assert gannet.labels(content) == ["cat", "dog"]


def test_a_custom_operator_runs_once_it_is_registered():
    model = Model()
    doubled = model.tensor("float32")
    model.op("Repeat", [model.input("float32", (None,))], [doubled], custom_options=b"\x02")
    model.op("NEG", [doubled], [model.output("float32")])
    with pytest.raises(gannet.Error, match="unsupported operators: custom operator 'Repeat'"):
        gannet.load(model.to_bytes())
    gannet.register_operator(
        "Repeat",
        shapes=lambda options, shape: [(shape[0] * options[0],)],
        run=lambda options, x: [x.repeat(options[0]) if len(x) > 1 else x],
    )
    runner = gannet.load(model.to_bytes())
    assert runner.run(X)[0].tolist() == [-1, -1, -2, -2, -3, -3]
    with pytest.raises(gannet.Error, match=r"it returned float32\[1\], and not float32\[2\]"):
        runner.run(X[:1])
    with pytest.raises(gannet.Error, match="registered already"):
        gannet.register_operator("Repeat", print, print)
