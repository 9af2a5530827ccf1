"""Projects outside the tree, built against an installation."""

import json
import os
import re

import numpy as np
import pytest
from PIL import Image

import gannet
from command_line import BUILD, LABELS, MODEL, ROOT, SEVEN, shell


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    shell("cmake", "--install", BUILD, "--prefix", folder, "--strip")
    return folder


def build_example(name, prefix):
    shell(
        "cmake",
        "-S",
        ROOT / "examples" / name,
        "-B",
        prefix / name,
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    shell("cmake", "--build", prefix / name)
    return prefix / name


def classify_seven(program, folder, **options):
    pixels = np.asarray(Image.open(SEVEN).convert("L").resize((8, 8)), np.int16) - 128
    pixels.astype(np.int8).tofile(folder / "seven.raw")
    with (folder / "seven.raw").open("rb") as source:
        return shell(program, MODEL, stdin=source, **options)


def test_a_cmake_project_in_c_and_cpp(prefix, tmp_path):
    built = build_example("installed", prefix)
    assert classify_seven(built / "best_class", tmp_path) == "7\n"
    assert "absent.tflite: No such file" in shell(built / "best_class", "absent.tflite", code=1)

    cell, hidden, expected = np.zeros(2), np.zeros(2), []
    for _ in range(2):
        sums = np.array([0.5, -0.5]) + hidden
        gate = 1 / (1 + np.exp(-sums))
        cell = gate * (cell + np.tanh(sums))
        hidden = np.round(gate * np.tanh(cell) * 128) / 128
        expected += list(hidden * 128 + 128)
    np.testing.assert_allclose(np.array(shell(built / "quantized_lstm").split(), int), expected, atol=1)


def test_pkg_config(prefix, tmp_path):
    paths = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = shell("pkg-config", "--cflags", "--libs", "gannet", env=paths).split()
    shell(
        "cc",
        "-std=c99",
        "-Wall",
        "-Wpedantic",
        "-Werror",
        ROOT / "examples/installed/best_class.c",
        *flags,
        "-o",
        tmp_path / "a",
    )
    assert classify_seven(tmp_path / "a", tmp_path, env=paths) == "7\n"


def test_a_plugin_takes_one_operator(prefix, tmp_path):
    plugin = build_example("plugin", prefix) / "Negator.so"
    network = gannet.Network()
    x = network.add("Unary", network.input("x", gannet.TensorType("float32", [None])), kind="Sqrt")
    network.output("y", network.add("Unary", x, kind="Neg"))
    runner = gannet.load(network, [str(plugin), "CpuRef"])
    assert runner.run([4, 9])[0].tolist() == [-2, -3]
    assert [(node.backend, node.refusals) for node in runner.program.placements] == [
        ("CpuRef", ["Negator: it only negates"]),
        ("Negator", []),
    ]

    network.save(tmp_path / "m.gannet")
    (prefix / "lib/gannet").mkdir(exist_ok=True)
    plugin.rename(prefix / "lib/gannet/Negator.so")
    report = shell(
        prefix / "bin/gannet", "inspect", tmp_path / "m.gannet", "--backends", "Negator,CpuAcc", "--json"
    )
    assert [node["backend"] for node in json.loads(report)["nodes"]] == ["CpuAcc", "Negator"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("const int gannet_plugin[4] = {9999};", "built for version 9999 of the plug-in interface"),
        ("int other;", "is not a plug-in"),
        (None, "cannot load"),
    ],
)
def test_a_bad_plugin_is_refused(tmp_path, source, message):
    if source:
        shell("cc", "-shared", "-xc", "-", "-o", tmp_path / "Bad.so", input=source)
    with pytest.raises(gannet.Error, match=message):
        gannet.load(MODEL, [str(tmp_path / "Bad.so"), "CpuRef"])


def test_the_library_is_small_and_exports_only_what_its_headers_name(prefix):
    library = prefix / "lib/libgannet.so"
    assert library.stat().st_size < 5e6
    public = set(re.findall(r"\w+", "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))))
    symbols = shell(
        "nm", "--dynamic", "--defined-only", "--demangle", "--no-recurse-limit", "--just-symbols", library
    ).splitlines()
    names = [re.match(r"(?:\w+ )*(gannet(?:_\w+|(?:::~?\w+)+))", symbol) for symbol in symbols]
    assert len(symbols) > 100
    assert [
        symbol
        for symbol, name in zip(symbols, names, strict=True)
        if not name or set(re.findall(r"\w+", name[1])) - public
    ] == []


def test_the_debian_package(tmp_path):
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("*.deb")
    assert "libc6" in shell("dpkg-deb", "--field", package, "Depends")
    shell("dpkg-deb", "--extract", package, tmp_path / "root")
    assert (
        shell(tmp_path / "root/usr/bin/gannet", "run", MODEL, SEVEN, "--labels", LABELS).split()[1] == "seven"
    )
