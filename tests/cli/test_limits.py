"""Refusals in a process that is short of memory or of disk."""

import resource
import signal

import numpy as np
import pytest

from command_line import MODEL, command
from gannet import Network, TensorType
from tflite_builder import Model


def capped(kind, limit):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (limit, limit))

    return {"preexec_fn": apply, "code": 1}


def refusal(path):
    return command("bench", path, **capped(resource.RLIMIT_AS, 1 << 30))


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(8 << 30)
    assert "over the limit of 8589934591" in refusal(tmp_path / "huge")


@pytest.mark.parametrize(("shape", "message"), [((1,) * 9, "8 axes"), ((1 << 16, 1 << 16), "2147483647")])
def test_a_tensor_past_the_limits(tmp_path, shape, message):
    model = Model()
    model.op("NEG", [model.input("float32", shape)], [model.output("float32")])
    (tmp_path / "model").write_bytes(model.to_bytes())
    assert message in refusal(tmp_path / "model")


@pytest.mark.parametrize(
    ("size", "message"),
    [(2**31 - 1, "in one block are over the limit"), (2**28, "out of memory: cannot allocate")],
)
def test_a_small_file_that_needs_much_memory(tmp_path, size, message):
    network = Network()
    spread = network.add("Broadcast", np.float64([1]), np.int32([size]))
    network.output("y", network.add("Binary", network.input("x", TensorType("float64", [1])), spread))
    network.save(tmp_path / "model")
    assert message in refusal(tmp_path / "model")


def test_a_full_disk_leaves_the_old_file(tmp_path):
    for arguments in (
        ["convert", MODEL, "-o"],
        ["bench", MODEL, "--seconds=0.01", "--html"],
        ["inspect", MODEL, "--dot"],
    ):
        (target := tmp_path / "old.gannet").write_text("old")
        assert "File too large" in command(*arguments, target, **capped(resource.RLIMIT_FSIZE, 100))
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.gannet": "old"}
