"""Every way to run a compilation, and to give it memory."""

import ctypes
import mmap
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nnapi
from nnapi import NN, Model, Object, create, doubling, execution_of, operand_type, refusal

X = np.float32([1, 2, 3, 4])
DOUBLED = [2, 4, 6, 8]


@pytest.fixture
def compilation():
    return doubling().compilation("CpuAcc").finish()


def start(execution, *dependencies):
    handles = np.array([event._as_parameter_.value for event in dependencies], np.uintp)
    return Object(
        "Event",
        nnapi.result_of("Execution_startComputeWithDependencies", execution, handles, len(handles), 0),
    )


def test_asynchronous_and_burst(compilation):
    y, z = np.zeros_like(X), np.zeros_like(X)
    execution = execution_of(compilation, [X], [y])
    Object("Event", nnapi.result_of("Execution_startCompute", execution)).wait()
    execution_of(compilation, [y], [z]).burstCompute(create("Burst_create", compilation))
    assert (y.tolist(), z.tolist()) == (DOUBLED, [4, 8, 12, 16])
    other = create("Burst_create", doubling().compilation().finish())
    assert refusal(execution_of(compilation, [X], [y]).burstCompute, other) == NN.BAD_DATA


def test_a_reusable_execution_reads_its_buffers_again(compilation):
    x = X.copy()
    execution = execution_of(compilation, [x], [x]).setReusable(True)
    execution.compute().compute().compute()
    assert x.tolist() == [8, 16, 24, 32]


def test_a_fenced_execution_waits_for_its_fence_and_feeds_the_next(compilation):
    reader, writer = os.pipe()
    x, y, z = np.zeros_like(X), np.zeros_like(X), np.zeros_like(X)
    fence = create("Event_createFromSyncFenceFd", reader)
    executions = [execution_of(compilation, [x], [y]), execution_of(compilation, [y], [z])]
    last = start(executions[1], first := start(executions[0], fence))
    x[:] = X
    os.write(writer, b"!")
    last.wait()
    assert z.tolist() == [4, 8, 12, 16]
    assert refusal(first.getSyncFenceFd, np.zeros(1, np.int32)) == NN.BAD_DATA
    for fd in (reader, writer, nnapi.result_of("Event_getSyncFenceFd", fence, kind=ctypes.c_int)):
        os.close(fd)


def test_a_finished_run_lets_go_of_its_dependencies(compilation):
    reader, writer = os.pipe()
    os.write(writer, b"!")
    execution = execution_of(compilation, [X], [X.copy()])
    event = start(execution, create("Event_createFromSyncFenceFd", reader))
    os.close(reader)
    event.wait()
    # The fence held the pipe's last reader.
    with pytest.raises(BrokenPipeError):
        os.write(writer, b"!")
    os.close(writer)


def test_a_depthwise_multiplier_with_channels_that_only_the_execution_gives():
    model = Model()
    weights = [model.constant(X.reshape(1, 1, 1, 4)), model.constant(np.zeros(4, np.float32))]
    inputs = [model.input("float32", (1, 1, 1, 0)), *weights, *model.scalars(NN.PADDING_VALID, 1, 1, 2, 0)]
    model.op("DEPTHWISE_CONV_2D", inputs, [model.output("float32", (1, 1, 1, 4))])
    y = np.zeros_like(X)
    execution = execution_of(model.done().compilation().finish(), outputs=[y])
    execution.setInput(0, operand_type(NN.TENSOR_FLOAT32, (1, 1, 1, 2)), np.float32([1, 10]), 8).compute()
    assert y.tolist() == [1, 2, 30, 40]


def test_threads_share_a_compilation(compilation):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda i: nnapi.run(compilation, [X * i], X).tolist(), range(200))
    assert list(results) == [(X * i * 2).tolist() for i in range(200)]


def test_timing(compilation):
    def durations(measure):
        execution = execution_of(compilation, [X], [X.copy()]).setMeasureTiming(measure).compute()
        codes = NN.DURATION_ON_HARDWARE, NN.DURATION_IN_DRIVER
        return [nnapi.result_of("Execution_getDuration", execution, c, kind=ctypes.c_uint64) for c in codes]

    assert durations(False) == [2**64 - 1] * 2
    on_hardware, in_driver = durations(True)
    assert 0 < on_hardware <= in_driver < 2**64 - 1


def endless_loop():
    condition, body, model = Model(), doubling((1,)), Model()
    x = condition.input("float32", (1,))
    condition.op("EQUAL", [x, x], [condition.output("bool", (1,))])
    inputs = [model.subgraph(condition.done()), model.subgraph(body), model.input("float32", (1,))]
    model.op("WHILE", inputs, [model.output("float32", (1,))])
    return model.done().compilation("CpuRef").finish()


@pytest.mark.parametrize("setting", ["setTimeout", "setLoopTimeout"])
def test_deadlines(setting):
    execution = execution_of(endless_loop(), [X[:1]], [X[:1].copy()])
    getattr(execution, setting)(1_000_000)
    assert refusal(execution.compute) == NN.MISSED_DEADLINE_TRANSIENT


def test_an_output_of_unknown_rank_reports_its_shape_when_it_does_not_fit():
    compilation = doubling((0, 2), ()).compilation().finish()
    for room, code in [(3, NN.OUTPUT_INSUFFICIENT_SIZE), (4, NN.NO_ERROR), (9, NN.NO_ERROR)]:
        y, rank, shape = np.zeros(room, np.float32), np.zeros(1, np.uint32), np.zeros(2, np.uint32)
        execution = execution_of(compilation, outputs=[y])
        execution.setInput(0, operand_type(NN.TENSOR_FLOAT32, (2, 2)), X, 16)
        assert refusal(execution.compute) == code
        assert refusal(execution.getOutputOperandRank, 0, rank) == code
        assert refusal(execution.getOutputOperandDimensions, 0, shape) == code
        assert (rank.tolist(), shape.tolist()) == ([2], [2, 2])
        assert y[:4].tolist() == (DOUBLED if room >= 4 else [0, 0, 0])


def test_padded_and_misaligned_buffers(compilation):
    x, y = np.frombuffer(b"\0" + X.tobytes() + b"\0" * 7, np.uint8)[1:], np.zeros(65, np.uint8)[1:]
    execution = execution_of(compilation).enableInputAndOutputPadding(True)
    execution.setInput(0, None, x, x.nbytes).setOutput(0, None, y, y.nbytes).compute()
    assert np.frombuffer(y.tobytes(), np.float32).tolist() == DOUBLED + [0] * 12


def test_memory_from_a_description_carries_a_result_to_the_next_run(compilation):
    description = create("MemoryDesc_create").addInputRole(compilation, 0, 1).addOutputRole(compilation, 0, 1)
    assert refusal(description.setDimensions, *nnapi.counted([5])) == NN.BAD_DATA
    between = create("Memory_createFromDesc", description.finish())
    y = np.zeros_like(X)

    def second_run():
        execution_of(compilation, outputs=[y]).setInputFromMemory(0, None, between, 0, 0).compute()

    assert refusal(second_run) == NN.OP_FAILED
    execution_of(compilation, [X]).setOutputFromMemory(0, None, between, 0, 0).compute()
    second_run()
    assert y.tolist() == [4, 8, 12, 16]

    with tempfile.TemporaryFile() as file:
        file.truncate(16)
        between.copy(create("Memory_createFromFd", 16, mmap.PROT_READ | mmap.PROT_WRITE, file.fileno(), 0))
        assert np.frombuffer(file.read(), np.float32).tolist() == DOUBLED


def test_a_cache_is_written_reused_and_rebuilt(tmp_path):
    weights = np.arange(40 * 4, dtype=np.float32).reshape(40, 4)

    def check(weights):
        model = Model()
        bias = model.constant(np.zeros(40, np.float32))
        inputs = [model.input("float32", (1, 4)), model.constant(weights), bias, *model.scalars(0)]
        model.op("FULLY_CONNECTED", inputs, [model.output("float32", (1, 40))])
        compilation = model.done().compilation().setCaching(bytes(tmp_path), bytes(range(32))).finish()
        assert nnapi.run(compilation, [X], weights @ X).tolist() == (weights @ X).tolist()
        (file,) = tmp_path.iterdir()
        return file

    file = check(weights)
    written, content = file.stat().st_ino, file.read_bytes()
    assert check(weights).stat().st_ino == written
    for damaged in (content[:-5], content[:-1] + bytes([content[-1] ^ 1]), b"", content[:40]):
        file.write_bytes(damaged)
        assert check(weights).read_bytes() == content
    assert check(weights + 1).read_bytes() != content
