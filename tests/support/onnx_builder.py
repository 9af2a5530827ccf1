"""Writes ONNX models in the format's text syntax, and compares Gannet with ONNX Runtime on them."""

import numpy as np
import onnx
import onnxruntime

from oracle import FLOAT_TOLERANCE, assert_same, every_runner


def parse(text, opset=21, **initializers):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    model = onnx.parser.parse_model(header + text)
    for name, value in initializers.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return model


def runtime_answers(content, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(content, options)
    return session.run(None, {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)})


def assert_matches_runtime(model, *calls, tolerance=FLOAT_TOLERANCE):
    content = model.SerializeToString()
    expected = [runtime_answers(content, inputs) for inputs in calls]
    for label, runner in every_runner(content):
        for inputs, outputs in zip(calls, expected, strict=True):
            assert_same(runner.run(*inputs), outputs, label, tolerance)
