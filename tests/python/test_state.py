import os
import signal
import subprocess
import sys
import threading
import wave
from pathlib import Path

import numpy as np
import pytest

import gannet
from lstm_builder import Form, add_lstm
from oracle import Draw, Oracle, assert_same
from tflite_builder import Model


def lstm_model(kind="int8", batch=1, steps=None):
    model = Model()
    add_lstm(Draw(1), model, kind, Form(), (batch, steps, 6))
    return model.to_bytes()


SEQUENCE = Draw(2).array("int8", (1, 60, 6))


def test_chunks_give_what_the_whole_gives():
    runner = gannet.load(lstm_model())
    chunks = [runner.run(chunk)[0] for chunk in np.split(SEQUENCE, [1, 1, 8, 57], axis=1)]
    assert_same([np.concatenate(chunks, axis=1)], Oracle(lstm_model()).run(SEQUENCE))


def test_save_restore_and_reset():
    (whole,) = Oracle(lstm_model()).run(SEQUENCE)
    program = gannet.compile(lstm_model())
    first, second = gannet.Runner(program), gannet.Runner(program)
    assert [port.dtype for port in program.states] == [np.int8, np.int16]
    first.run(SEQUENCE[:, :20])
    state = first.save()
    first.run(SEQUENCE)
    for runner in first, second:
        runner.restore(state)
        assert_same(runner.run(SEQUENCE[:, 20:]), [whole[:, 20:]])
    first.reset()
    assert_same(first.run(SEQUENCE), [whole])
    with pytest.raises(gannet.Error, match="the model has 2 state variables, but got 1"):
        first.restore(state[:1])
    with pytest.raises(gannet.Error, match=r"state '.*' got int16.* but takes int8"):
        first.restore(state[::-1])


def test_three_batch_and_sequence_sizes():
    runner = gannet.load(lstm_model(batch=None))
    for batch, steps in (3, 7), (1, 50), (8, 2):
        x = Draw(batch).array("int8", (batch, steps, 6))
        runner.reset()
        assert_same(runner.run(x), Oracle(lstm_model(batch=batch, steps=steps)).run(x))
    with pytest.raises(gannet.Error, match=r"the output state must have shape \[2,\d+\], but has \[8,"):
        runner.run(x[:2])


@pytest.fixture
def endless():
    """A Runner that loops for as long as its input is true."""
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    for graph in condition, body:
        graph.graph.outputs.append(graph.input("bool", ()))
    options = {"condSubgraphIndex": condition.index, "bodySubgraphIndex": body.index}
    model.op("WHILE", [model.input("bool", ())], [model.output("bool")], "WhileOptions", **options)
    runner = gannet.load(model.to_bytes())
    yield runner
    assert runner.run(False) == [False]


def test_timeout(endless):
    endless.timeout = 0.02
    with pytest.raises(gannet.Interrupted, match="missed its deadline"):
        endless.run(True)
    endless.timeout = None


def test_cancel_from_another_thread(endless):
    done = threading.Event()

    def keep_cancelling():
        while not done.wait(0.01):
            endless.cancel()

    thread = threading.Thread(target=keep_cancelling)
    thread.start()
    with pytest.raises(gannet.Interrupted, match="cancelled"):
        endless.run(True)
    done.set()
    thread.join()


def test_ctrl_c(endless):
    def run_until_interrupted():
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        endless.run(True)

    # A shell starts background jobs with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run_until_interrupted()
    signal.signal(signal.SIGINT, previous)


def test_the_streaming_example_returns_its_input_under_a_mask_of_ones(tmp_path):
    model = Model()
    x = model.input("float32", (1, 1, 257))
    zeros = model.tensor("float32")
    model.op("SUB", [x, x], [zeros], "SubOptions")
    model.op("EXP", [zeros], [model.output("float32")])
    (tmp_path / "ones.tflite").write_bytes(model.to_bytes())
    samples = Draw(3).array("int16", 3001, 20000)
    with wave.open(str(tmp_path / "in.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    script = Path(__file__).parents[2] / "examples/denoise.py"
    environment = os.environ | {"PYTHONPATH": str(Path(gannet.__file__).parents[1])}
    subprocess.run(
        [sys.executable, script, "ones.tflite", "in.wav", "out.wav"],
        cwd=tmp_path,
        env=environment,
        check=True,
    )
    with wave.open(str(tmp_path / "out.wav")) as file:
        np.testing.assert_allclose(np.frombuffer(file.readframes(9999), np.int16), samples, atol=1)
