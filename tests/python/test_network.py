"""Building, pickling and profiling."""

import os
import pickle

import numpy as np
import pytest

import gannet
from gannet import Network, TensorType


def running_sum():
    network = Network()
    total = network.state("total", np.zeros(2, np.float32))
    following = network.add("Binary", total, network.input("x", TensorType("float32", [2])), kind="Add")
    network.update(total, following)
    network.output("y", following)
    return network


def test_a_convolution_with_nested_attributes():
    network = Network()
    x = network.input("x", TensorType(np.float32, (1, 2, None)))
    y = network.add(
        "Conv",
        x,
        [[[1.0, 0, 0], [0, 2, -1.5]]],
        window={"before": [2], "after": np.array([2])},
        activation={"min": 0},
        layout="ChannelsFirst",
    )
    assert y.type == TensorType("float32", (1, 1, None))
    network.output("y", y)
    signal = np.float32([[[5, -2, 2.5, 0, 1], [-3, 3.2, 5, 2, 3]]])
    np.testing.assert_allclose(
        gannet.load(network).run(signal)[0][0, 0], [4.5, 0, 3.9, 5, 2, 6, 1], atol=1e-5
    )


def test_quantized_results_and_subgraphs():
    def branch(kind):
        network = Network()
        network.output("y", network.add("Unary", network.input("x", TensorType("float32", [2])), kind=kind))
        return network

    network = Network()
    inputs = network.input("flag", TensorType(bool, [1])), network.input("x", TensorType("float32", [2]))
    chosen = network.add("If", *inputs, then_branch=branch("Neg"), else_branch=branch("Sqrt"))
    network.output("y", network.add("Convert", chosen, result=TensorType("int8", None, 0.5, 1)))
    runner = gannet.load(network)
    assert [runner.run([flag], [4, 9])[0].tolist() for flag in (True, False)] == [[-7, -17], [5, 7]]


def test_mistakes_name_the_choices():
    gannet.register_operator("BareShape", lambda _options, shape: shape, lambda _options, x: [x])
    network = Network()
    x = network.input("x", TensorType("float32", [2]))
    for op, attributes, message in [
        ("Relu", {}, "operator 'Relu' is unknown"),
        ("Unary", {"kind": "neg"}, r"attribute 'kind': 'neg' is unknown .* \[Abs, "),
        ("Softmax", {"axis": 1}, r"'axis' is unknown .* \[beta, logarithm\]"),
        ("Softmax", {"beta": "one"}, "attribute 'beta': it is not a number"),
        ("Softmax", {"beta": None}, "an attribute cannot be None"),
        ("Softmax", {"beta": 2**70}, f"an attribute cannot be {2**70}"),
        ("Custom", {"code": "BareShape"}, "must return a list of shapes, but one item is 2"),
    ]:
        with pytest.raises(gannet.Error, match=message):
            network.add(op, x, **attributes)
    with pytest.raises(gannet.Error, match="another network"):
        Network().output("y", x)


def test_a_pickled_runner_goes_on_from_its_state(tmp_path):
    running_sum().save(path := tmp_path / "sum.gannet")
    for model in running_sum(), path, path.read_bytes():
        runner = gannet.load(model, threads=2)
        runner.run([1, 2])
        copy = pickle.loads(pickle.dumps(runner))
        assert (copy.threads, copy.run([1, 1])[0].tolist()) == (2, [2, 3])
        assert gannet.Runner(pickle.loads(pickle.dumps(runner.program))).run([1, 1])[0].tolist() == [1, 1]


def test_a_loaded_model_outlives_its_file(tmp_path):
    network = Network()
    weights = np.random.default_rng(1).random((100, 100), np.float32)
    y = network.add("FullyConnected", network.input("x", TensorType("float32", [100, 100])), weights)
    network.output("y", network.add("Binary", y, weights, kind="Add"))
    network.save(path := tmp_path / "m.gannet")
    runner = gannet.load(path)
    path.write_bytes(b"")
    np.testing.assert_allclose(runner.run(np.eye(100, dtype=np.float32))[0], weights.T + weights)
    with pytest.raises(gannet.Error, match="has changed since it was loaded"):
        pickle.dumps(runner)


def test_the_profile_counts_multiply_adds():
    network = Network()
    network.output(
        "y",
        network.add(
            "FullyConnected", network.input("x", TensorType("float32", [5, 3])), np.ones((7, 3), np.float32)
        ),
    )
    runner = gannet.load(network)
    runner.start_profile()
    for _ in range(2):
        runner.run(np.ones((5, 3), np.float32))
    [kernel] = runner.profile()
    assert (kernel.real_multiply_adds, kernel.integer_multiply_adds) == (2 * 5 * 3 * 7, 0)


def test_any_dlpack_tensor_is_an_input():
    class Foreign:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    values = np.float32([1, 2, 3, 4])
    assert gannet.load(running_sum()).run(Foreign(values[:2]))[0].tolist() == [1, 2]
    assert gannet.load(running_sum()).run(Foreign(values[::2]))[0].tolist() == [1, 3]


def test_all_threads_means_those_that_the_process_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert gannet.load(running_sum(), threads=0).threads == 1
    finally:
        os.sched_setaffinity(0, allowed)
    assert 1 <= gannet.available_threads() <= len(allowed)
