"""The node tests that the onnx package ships. Each must pass, or be refused with a message."""

import collections
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.backend.test.loader import load_model_tests

import gannet
import operator_table
from gannet import onnx_backend

LEAST_PASSING = 1200
# What onnx 1.20 records for these goes against the specification, so ONNX Runtime gives the answers.
MISRECORDED = re.compile(
    "qlinearmatmul_.*_int8_"  # They wrap around, and should saturate.
    "|l2normalization_axis_0"  # A zero vector becomes NaN, and should stay zero.
    "|resize_downsample_scales_.*_align_corners"  # The corners do not line up.
)
# NumPy's own float32 transform is off by more than the tolerance, where the true value is zero.
ROUNDING_NOISE = {"test_dft_inverse_opset19": 1e-6}


def arrays_of(case):
    """The model, its inputs and the expected outputs."""
    if case.model is not None:
        as_array = lambda x: onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x  # noqa: E731
        return case.model, *([as_array(x) for x in side] for side in case.data_sets[0])
    folder = Path(case.model_dir)

    def load(side):
        files = sorted(folder.glob(f"test_data_set_0/{side}_*"), key=lambda path: (len(path.name), path.name))
        return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in files]

    model = onnx.load(folder / "model.onnx")
    return model, *(load(side) if has_plain_tensors(model) else None for side in ("input", "output"))


def has_plain_tensors(model):
    return all(value.type.HasField("tensor_type") for value in (*model.graph.input, *model.graph.output))


def second_opinion(model, inputs):
    """From ONNX Runtime, which takes scales only in float32."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    for value in copy.graph.input:
        if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT16:
            value.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    arrays = [array.astype(np.float32) if array.dtype == np.float16 else array for array in inputs]
    session = onnxruntime.InferenceSession(copy.SerializeToString())
    return session.run(
        None, {value.name: array for value, array in zip(copy.graph.input, arrays, strict=True)}
    )


def outcome(case, backends):
    model, inputs, expected = arrays_of(case)
    try:
        prepared = onnx_backend.prepare(model, backends=backends)
    except gannet.Error as error:
        return "refused", str(error)
    if MISRECORDED.search(case.name):
        expected = second_opinion(model, inputs)
    try:
        for got, want in zip(prepared.run(inputs), map(np.asarray, expected), strict=True):
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            np.testing.assert_allclose(
                got,
                want,
                rtol=case.rtol * (want.dtype.kind == "f"),
                atol=ROUNDING_NOISE.get(case.name, case.atol),
            )
    except (AssertionError, gannet.Error) as error:
        return "wrong", " ".join(str(error).split())[:200]
    operator_table.note(model.SerializeToString())
    return "passed", ""


@pytest.mark.parametrize("backends", [["CpuAcc", "CpuRef"], ["CpuRef"]], ids="+".join)
def test_node_cases(backends, record_property):
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    outcomes = collections.defaultdict(dict)
    for case in cases:
        verdict, detail = outcome(case, backends)
        outcomes[verdict][case.name] = detail
    record_property("counts", {verdict: len(names) for verdict, names in outcomes.items()})
    assert outcomes["wrong"] == {}
    assert len(outcomes["passed"]) >= LEAST_PASSING
    assert all(re.search(r"supported|\(\w+\): ", reason) for reason in outcomes["refused"].values())
