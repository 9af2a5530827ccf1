import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import gannet
from command_line import MODEL
from tflite_builder import Model
from tflite_metadata import with_metadata


def difference_model(dtype="float32"):
    model = Model()
    inputs = [model.input(dtype, (None, 2), name="a"), model.input(dtype, (None, 2), name="b:0")]
    model.op("SUB", inputs, [model.output(dtype, name="difference")], "SubOptions")
    return model.to_bytes()


A = np.float32([[5, 7], [9, 11]])
B = np.float32([[1, 2], [3, 4]])


@pytest.fixture
def runner():
    return gannet.load(difference_model())


def test_loads_from_a_path_or_from_bytes(tmp_path):
    path = tmp_path / "modèle one.tflite"
    path.write_bytes(difference_model())
    for source in (
        path,
        str(path),
        path.read_bytes(),
        bytearray(path.read_bytes()),
        memoryview(path.read_bytes()),
    ):
        np.testing.assert_array_equal(gannet.load(source, threads=2).run(A, B), [A - B])


def test_describes_its_ports_and_placements(runner):
    assert [(port.name, port.dtype, port.shape) for port in runner.inputs + runner.outputs] == [
        (name, np.float32, (None, 2)) for name in ("a", "b:0", "difference")
    ]
    assert [(node.op, node.backend) for node in runner.program.placements] == [("Sub", "CpuAcc")]
    assert gannet.compile(difference_model(), ["CpuRef"]).placements[0].backend == "CpuRef"


def test_inputs_by_position_or_by_name(runner):
    np.testing.assert_array_equal(runner.run(**{"b:0": B, "a": A}), [A - B])
    np.testing.assert_array_equal(runner.run(A, **{"b:0": B}), [A - B])


def test_any_memory_layout_gives_the_same_result(runner):
    misaligned = np.frombuffer(b"\0" + A.tobytes(), np.float32, offset=1).reshape(2, 2)
    for a in np.asfortranarray(A), A.astype(">f4"), np.repeat(A, 2, 1)[:, ::2], misaligned, A.tolist():
        np.testing.assert_array_equal(runner.run(a, B), [A - B])
    assert runner.run(A[:0], B[:0])[0].shape == (0, 2)


def test_results_belong_to_the_caller(runner):
    (first,) = runner.run(A, B)
    for _ in range(3):
        runner.run(B, A)
    del runner
    first += 1
    np.testing.assert_array_equal(first, A - B + 1)


@pytest.mark.parametrize(
    ("arguments", "names", "message"),
    [
        ([A], {}, "input 'b:0' is missing"),
        ([A, B, B], {}, "got 3 inputs, but the model takes 2: 'a', 'b:0'"),
        ([A], {"b": B}, "there is no input 'b'; the model takes 'a', 'b:0'"),
        ([A, B], {"a": A}, "input 'a' is given twice"),
        ([A.astype(np.float64), B], {}, "input 'a' got float64.* but takes float32"),
        ([A, B.astype(np.int32)], {}, r"input 'b:0' got int32\[2,2\], but takes float32\[\?,2\]"),
        ([A.ravel(), B], {}, r"input 'a' got float32\[4\], but takes float32\[\?,2\]"),
        (["text", B], {}, "input 'a' got str"),
        ([None, B], {}, "input 'a' got object"),
    ],
)
def test_names_a_wrong_input(runner, arguments, names, message):
    with pytest.raises(gannet.Error, match=message):
        runner.run(*arguments, **names)


def test_lists_must_fit_an_integer_input():
    runner = gannet.load(difference_model("int32"))
    assert runner.run([[5, 7]], [[1, 2]])[0].tolist() == [[4, 5]]
    for wrong in [[0.5, 1]], [[2**40, 1]]:
        with pytest.raises(gannet.Error, match="but takes int32"):
            runner.run(wrong, [[1, 2]])


def test_names_a_wrong_option():
    with pytest.raises(gannet.Error, match="there is no backend 'Gpu'; choose from CpuAcc, CpuRef"):
        gannet.load(difference_model(), backends=["Gpu"])
    with pytest.raises(gannet.Error, match="threads must be from 0 to 256, but is -1"):
        gannet.load(difference_model(), threads=-1)


def test_threads_that_share_a_runner_never_get_a_wrong_answer(runner):
    outcomes = []

    def work(value):
        a = np.full((100_000, 2), value, np.float32)
        for _ in range(50):
            try:
                outcomes.append(bool((runner.run(a, B[:1])[0] == a - B[:1]).all()))
            except gannet.Error as error:
                outcomes.append("the Runner is in use" in str(error))

    threads = [threading.Thread(target=work, args=(value,)) for value in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes == [True] * 150


def assert_ends_quietly(script):
    environment = os.environ | {"PYTHONPATH": str(Path(gannet.__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", script, MODEL], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_process_ends_quietly_while_a_daemon_thread_runs():
    assert_ends_quietly("""if True:
        import sys, threading, time, gannet, numpy
        runner, x = gannet.load(sys.argv[1]), numpy.zeros((1, 8, 8, 1), "int8")
        def serve():
            while True: runner.run(x)
        threading.Thread(target=serve, daemon=True).start()
        time.sleep(0.05)""")


def test_a_process_ends_quietly_while_a_daemon_thread_is_in_a_custom_operator():
    assert_ends_quietly("""if True:
        import sys, threading, time, gannet, numpy
        inside = threading.Event()
        def linger(options, x):
            inside.set()
            while True: time.sleep(0.001)
        gannet.register_operator("Linger", lambda options, shape: [shape], linger)
        network, pair = gannet.Network(), gannet.TensorType("float32", [2])
        network.output("y", network.add("Custom", network.input("x", pair), code="Linger", result=pair))
        threading.Thread(target=gannet.load(network).run, args=[numpy.zeros(2, "f")], daemon=True).start()
        assert inside.wait(30)
        class SlowExit:
            def __del__(self, sleep=time.sleep): sleep(0.1)
        sys.modules["slow_exit"] = SlowExit()""")


def test_a_pipe_is_refused_as_one(tmp_path):
    os.mkfifo(tmp_path / "model")
    with pytest.raises(gannet.Error, match=r"it is a pipe .* regular file"):
        gannet.load(tmp_path / "model")


def test_embedded_labels_have_one_entry_for_each_line():
    model = Model()
    model.graph.outputs.append(model.input("float32", (2,)))
    content = with_metadata(model, [0], [1], "\ufeffa\x85b \r\nc\r\n\r\n")
    assert gannet.labels(content) == ["a\x85b", "c"]
    with pytest.raises(gannet.Error, match="cannot read the labels"):
        gannet.labels(model.to_bytes())
