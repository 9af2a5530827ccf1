"""The examples in the docs, and those that need more than the build."""

import os
import re
import shutil
import sys

import numpy as np
import pytest

import gannet
from command_line import BUILD, LABELS, MODEL, ROOT, SEVEN, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(BUILD / "python"), "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
X = np.random.default_rng(1).integers(-128, 128, (200, 8, 8, 1), np.int8)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the files that the docs speak of."""
    (tmp_path / "pictures").mkdir()
    for name, source in {
        "model.tflite": MODEL,
        "float.tflite": MODEL,
        "picture.jpg": SEVEN,
        "pictures/a.png": SEVEN,
        "labels.txt": LABELS,
    }.items():
        shutil.copy(source, tmp_path / name)
    np.save(tmp_path / "x.npy", X[:1])
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem
)
def test_python_blocks_run(page, folder):
    names = {"gannet": gannet, "x": X[:1]}
    for block in blocks(page, "python"):
        exec(block, names)
    assert len(names) > 3


def test_commands_run(folder):
    commands = [
        line
        for page in PAGES
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("gannet ")
    ]
    assert commands
    for line in commands:
        shell("bash", "-c", line, env=ENVIRONMENT)


def test_c_and_cpp_blocks_come_from_examples_that_are_built():
    sources = " ".join(" ".join(path.read_text() for path in (ROOT / "examples").rglob("*.c*")).split())
    for page in PAGES:
        for block in blocks(page, "c(?:pp)?"):
            assert " ".join(block.split()) in sources, page


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#: ]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page, target)


def test_ray_gives_the_answers_of_one_process(tmp_path):
    np.save(tmp_path / "x.npy", X)
    shell(
        sys.executable,
        ROOT / "examples/ray_batches.py",
        MODEL,
        tmp_path / "x.npy",
        tmp_path / "y.npy",
        env=ENVIRONMENT | {"RAY_USAGE_STATS_ENABLED": "0"},
        timeout=300,
    )
    runner = gannet.load(MODEL, ["CpuRef"])
    assert np.load(tmp_path / "y.npy").tolist() == [runner.run(x[None])[0].argmax() for x in X]
