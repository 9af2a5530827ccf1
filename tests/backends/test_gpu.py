"""GpuAcc's life in a process. The C++ suite checks its arithmetic."""

import json
import os
import sys

import numpy as np
import pytest

import gannet
from command_line import BUILD, LABELS, MODEL, SEVEN, command, shell

pytestmark = pytest.mark.skipif("GpuAcc" not in gannet.backends(), reason="there is no OpenCL device")


def test_a_whole_model_is_one_kernel():
    program = gannet.compile(MODEL, ["GpuAcc"])
    assert {node.kernel for node in program.placements} == {0}
    x = np.random.default_rng(1).integers(-128, 128, (1, 8, 8, 1), np.int8)
    np.testing.assert_array_equal(gannet.Runner(program).run(x), gannet.load(MODEL, ["CpuRef"]).run(x))


@pytest.mark.parametrize(
    "order", ["import tensorflow; gannet.backends()", "gannet.backends(); import tensorflow"]
)
def test_shares_a_process_with_tensorflow(tmp_path, order):
    script = f"""import gannet; {order}
network = gannet.Network()
network.output("y", network.add("Softmax", network.input("x", gannet.TensorType("float32", [2]))))
print(*gannet.load(network, ["GpuAcc"]).run([3, 3]))"""
    variables = {"PYTHONPATH": str(BUILD / "python"), "XDG_CACHE_HOME": str(tmp_path)}
    assert shell(sys.executable, "-c", script, env=os.environ | variables) == "[0.5 0.5]\n"


def test_without_a_driver_the_next_backend_runs(tmp_path):
    for variables, reason in [
        ({"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}, "no OpenCL driver is installed"),
        ({"GANNET_OPENCL_DEVICE": "absent"}, "GANNET_OPENCL_DEVICE is 'absent', but the devices are"),
    ]:
        options = {"env": os.environ | variables}
        node = json.loads(command("inspect", MODEL, "--backends", "GpuAcc,CpuAcc", "--json", **options))[
            "nodes"
        ][0]
        assert node["backend"] == "CpuAcc"
        assert reason in node["refusals"][0]
        assert reason in command("inspect", MODEL, "--backends", "GpuAcc", code=1, **options)


def test_compiled_kernels_are_kept_and_a_damaged_one_is_rebuilt(tmp_path):
    def classify():
        options = {
            "env": os.environ | {"XDG_CACHE_HOME": str(tmp_path), "POCL_CACHE_DIR": str(BUILD / "pocl")}
        }
        assert (
            command("run", MODEL, SEVEN, "--labels", LABELS, "--backends", "GpuAcc", **options).split()[1]
            == "seven"
        )
        return {path: path.stat().st_ino for path in (tmp_path / "gannet").iterdir()}

    first = classify()
    assert classify() == first
    (damaged := min(first)).write_bytes(b"damaged")
    classify()
    assert damaged.stat().st_size > 1000
