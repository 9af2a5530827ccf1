"""Each engine as a function from arrays to arrays, at float32 precision and with fixed input shapes."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gannet

Arrays = Sequence[NDArray[Any]]
Run = Callable[[Arrays], Arrays]
Opener = Callable[[Path, Arrays, int], Run]


def open_gannet(model: Path, _example: Arrays, threads: int) -> Run:
    runner = gannet.load(model, threads=threads)
    return lambda inputs: runner.run(*inputs)


def open_delegate(model: Path, example: Arrays, threads: int) -> Run:
    from ai_edge_litert.interpreter import load_delegate

    return open_litert(model, example, threads, [load_delegate(gannet.delegate_path(), {"threads": threads})])


def open_litert(model: Path, example: Arrays, threads: int, delegates: Sequence[Any] = ()) -> Run:
    from ai_edge_litert.interpreter import Interpreter

    # The default resolver applies the XNNPACK delegate.
    interpreter = Interpreter(
        model_path=str(model), num_threads=threads, experimental_delegates=list(delegates)
    )
    for detail, array in zip(interpreter.get_input_details(), example, strict=True):
        if tuple(detail["shape"]) != array.shape:
            interpreter.resize_tensor_input(detail["index"], array.shape)
    interpreter.allocate_tensors()
    input_indices = [detail["index"] for detail in interpreter.get_input_details()]
    output_indices = [detail["index"] for detail in interpreter.get_output_details()]

    def run(inputs: Arrays) -> Arrays:
        for index, array in zip(input_indices, inputs, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in output_indices]

    return run


def open_openvino(model: Path, example: Arrays, threads: int) -> Run:
    import openvino

    core = openvino.Core()
    network = core.read_model(model)
    # An unset batch would run as an empty one.
    network.reshape({i: list(array.shape) for i, array in enumerate(example)})
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
    }
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    return lambda inputs: request.infer(list(inputs), share_inputs=True).to_tuple()


def open_onnxruntime(model: Path, example: Arrays, threads: int) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    ports = onnxruntime.InferenceSession(model, options).get_inputs()
    for port, array in zip(ports, example, strict=True):
        for symbol, size in zip(port.shape, np.shape(array), strict=False):
            if isinstance(symbol, str):
                options.add_free_dimension_override_by_name(symbol, size)
    session = onnxruntime.InferenceSession(model, options)
    names = [port.name for port in ports]
    return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))


def peers_for(model: Path) -> dict[str, Opener]:
    """By the name of each one's package."""
    if model.suffix == ".onnx":
        return {"onnxruntime": open_onnxruntime, "openvino": open_openvino}
    return {"ai-edge-litert": open_litert, "openvino": open_openvino}


def describe(models: Sequence[Path]) -> str:
    """The versions of their peers."""
    packages = sorted({name for model in models for name in peers_for(model)})
    return ", ".join(f"{package} {version(package)}" for package in packages)
