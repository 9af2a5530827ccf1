"""The library as a loader sees it: its name, its symbols, its header and its driver table."""

import ctypes
import re
import subprocess
from unittest import mock

import numpy as np

import gannet
import nnapi
from nnapi import NN


def test_it_has_androids_name_and_exports_only_the_api():
    assert "soname: [libneuralnetworks.so]" in subprocess.check_output(
        ["readelf", "--dynamic", nnapi.LIBRARY], text=True
    )
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", nnapi.LIBRARY], text=True)
    exported = set(re.findall(r"(\w+)$", listing, re.MULTILINE))
    assert exported == {f"ANeuralNetworks{name}" for name in nnapi.functions}


def test_the_header_is_c():
    command = ["cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-fsyntax-only", "-xc", nnapi.HEADER]
    assert subprocess.run(command, check=False).returncode == 0


def test_each_backend_is_a_device():
    assert set(nnapi.devices()) == set(gannet.backends())
    for name, device in nnapi.devices().items():
        kind = NN.DEVICE_GPU if name == "GpuAcc" else NN.DEVICE_CPU
        assert nnapi.result_of("Device_getType", device, kind=ctypes.c_int32) == kind
        assert nnapi.result_of("Device_getFeatureLevel", device, kind=ctypes.c_int64) >= NN.FEATURE_LEVEL_7
        assert nnapi.result_of("Device_getVersion", device, kind=ctypes.c_char_p)
        assert not nnapi.result_of("Device_getExtensionSupport", device, b"a.b", kind=ctypes.c_bool)
        nnapi.call("Device_wait", device)


def test_a_model_runs_through_the_driver_table():
    """Android's table is a feature level, then the functions in the order of their names."""
    names = sorted(
        set(nnapi.functions) - {"Compilation_create", "Execution_startCompute", "_getSLDriverImpl"}
    )
    table = nnapi.status("_getSLDriverImpl")
    assert ctypes.c_int64.from_address(table).value == NN.FEATURE_LEVEL_5
    addresses = (ctypes.c_void_p * len(names)).from_address(table + 8)
    assert list(addresses) == [ctypes.cast(nnapi.functions[name], ctypes.c_void_p).value for name in names]

    entries = {name: nnapi.PROTOTYPES[name](address) for name, address in zip(names, addresses, strict=True)}
    x = np.float32([1, 2, 3, 4])
    with mock.patch.dict(nnapi.functions, entries, clear=True):
        assert nnapi.run(nnapi.doubling().compilation("CpuAcc").finish(), [x], x).tolist() == [2, 4, 6, 8]


def test_reasons_are_logged_only_on_request(capfd, monkeypatch):
    monkeypatch.delenv("GANNET_NNAPI_LOG", raising=False)
    nnapi.refusal(nnapi.Model().operand, 99)
    assert capfd.readouterr().err == ""
    monkeypatch.setenv("GANNET_NNAPI_LOG", "1")
    nnapi.refusal(nnapi.Model().operand, 99)
    assert "ANeuralNetworksModel_addOperand: there is no operand type 99" in capfd.readouterr().err
