"""Saves the models and the NNAPI calls that the tests make, as seeds for the fuzzers."""

import contextlib
import ctypes
import hashlib
import io
import struct

import numpy as np

import gannet
import nnapi
import operator_table

LONGEST = 6000
scripts = [bytearray()]
_models = []


def _type(pointer):
    if not pointer:
        return b"\xff"
    kind = pointer.contents
    sizes = kind.dimensions[: kind.rank] if kind.dimensions else []
    return struct.pack(
        f"<BB{len(sizes)}Ifi", kind.type % 255, len(sizes), *sizes, kind.scale, kind.zero_point
    )


def _buffer(array, length, is_filled=True):
    return struct.pack("<H", length) + (
        array.tobytes()[:length].ljust(length) if is_filled and length else b""
    )


def _lists(_inputs, inputs, _outputs, outputs):
    return b"".join(bytes([len(side), *side.tolist()]) for side in (inputs, outputs))


def _model(handle):
    return len(_models) - 1 - _models[::-1].index(handle._as_parameter_.value)


def _channels(pointer):
    axis, count, scales = struct.unpack("IIP", ctypes.string_at(pointer, 16))
    return bytes([axis]) + _buffer(np.frombuffer(ctypes.string_at(scales, 4 * count), np.uint8), 4 * count)


# As tests/fuzz/nnapi.cpp reads them.
ENCODERS = {
    "Model_create": lambda _: b"\0",
    "Model_addOperand": lambda m, kind: bytes([1, _model(m), 0]) + _type(kind),
    "Model_setOperandValue": lambda m, i, value, size: bytes([2, _model(m), i]) + _buffer(value, size),
    "Model_setOperandValueFromModel": lambda m, i, other: bytes([3, _model(m), i, _model(other)]),
    "Model_setOperandSymmPerChannelQuantParams": lambda m, i, scales: (
        bytes([4, _model(m), i]) + _channels(scales)
    ),
    "Model_addOperation": lambda m, code, *lists: bytes([5, _model(m), code]) + _lists(*lists),
    "Model_identifyInputsAndOutputs": lambda m, *lists: bytes([6, _model(m), 0]) + _lists(*lists),
    "Model_finish": lambda m: bytes([7, _model(m), 0]),
    "Compilation_create": lambda m, _: bytes([8, 0, _model(m)]),
    "Compilation_createForDevices": lambda m, *_: bytes([8, 3, _model(m)]),
    "Compilation_finish": lambda _: bytes([9, 0]),
    "Execution_create": lambda *_: bytes([10, 0]),
    "Execution_setInput": lambda _, i, kind, array, size: bytes([11, i]) + _type(kind) + _buffer(array, size),
    "Execution_setOutput": lambda _, i, kind, array, size: (
        bytes([12, i]) + _type(kind) + _buffer(array, size, False)
    ),
    "Execution_compute": lambda _: bytes([13, 0]),
}


def record_nnapi():
    real_status = nnapi.status

    def status(name, *arguments):
        code = real_status(name, *arguments)
        if name == "Model_create" and code == 0:
            _models.append(arguments[0]._obj.value)
        # Some calls have no encoding, such as those with null pointers.
        with contextlib.suppress(KeyError, ValueError, AttributeError, TypeError, struct.error):
            scripts[-1] += ENCODERS[name](*arguments)
        return code

    nnapi.status = status


def next_script():
    scripts.append(bytearray())
    _models.clear()


def save(folder):
    def put(corpus, content):
        if 0 < len(content) <= LONGEST:
            (folder / corpus).mkdir(parents=True, exist_ok=True)
            (folder / corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)

    for model in operator_table.models:
        put("tflite" if model[4:8] == b"TFL3" else "onnx", model)
        with contextlib.suppress(gannet.Error):
            put("gannet", gannet.read(model).to_bytes())
    for script in scripts:
        put("nnapi", script)
    for array in np.float32(1), np.ones((2, 3), ">i2", "F"), np.ones((0, 2), bool):
        np.save(file := io.BytesIO(), array)
        put("npy", file.getvalue())
