"""The delegate in stock LiteRT. Every comparison with the oracle also runs it in TensorFlow's interpreter."""

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert

import gannet
from oracle import Draw, assert_same
from tflite_builder import Model

NO_DEFAULTS = litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


def hosts(model, **options):
    """An interpreter with the delegate, and one without."""
    delegates = [litert.load_delegate(gannet.delegate_path(), options)], []
    return [
        litert.Interpreter(
            model_content=model.to_bytes(),
            experimental_delegates=each,
            experimental_op_resolver_type=NO_DEFAULTS,
        )
        for each in delegates
    ]


def run(interpreter, x):
    (port,) = interpreter.get_input_details()
    if tuple(port["shape"]) != x.shape:
        interpreter.resize_tensor_input(port["index"], x.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(port["index"], x)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def partitions(interpreter):
    return [op["op_name"] for op in interpreter._get_ops_details()].count("DELEGATE")


def dense(model, x, result, draw):
    """With float16 weights, which a node of their own widens."""
    weights = model.tensor("float32", (8, 8))
    model.op("DEQUANTIZE", [model.constant(draw.array("float16", (8, 8)))], [weights], version=3)
    model.op("FULLY_CONNECTED", [x, weights, None], [result], "FullyConnectedOptions", version=6)
    return weights


def test_a_model_that_is_partly_delegated_follows_resized_inputs():
    draw, model = Draw(1), Model()
    first, complex_, second = (model.tensor(kind, (1, 8)) for kind in ("float32", "complex64", "float32"))
    dense(model, model.input("float32", (1, 8)), first, draw)
    model.op("CAST", [first], [complex_])
    model.op("COMPLEX_ABS", [complex_], [second])
    dense(model, second, model.output("float32", (1, 8)), draw)
    delegated, plain = hosts(model, threads=2, backends="CpuAcc")
    for batch in (1, 1, 5, 2, 30, 1):
        x = draw.array("float32", (batch, 8))
        assert_same(run(delegated, x), run(plain, x))
    assert partitions(delegated) == 2


def test_derived_weights_may_be_an_output():
    draw, model = Draw(3), Model()
    weights = dense(model, model.input("float32", (1, 8)), model.output("float32", (1, 8)), draw)
    model.graph.outputs.append(weights)
    x = draw.array("float32", (1, 8))
    assert_same(*(run(host, x) for host in hosts(model)))


def test_a_long_chain_of_constants():
    draw, model = Draw(4), Model()
    value = model.constant(draw.array("float32", (8,)))
    for _ in range(1001):
        source, value = value, model.tensor("float32", (8,))
        model.op("NEG", [source], [value])
    model.op("ADD", [model.input("float32", (8,)), value], [model.output("float32", (8,))], "AddOptions")
    x = draw.array("float32", (8,))
    delegated, plain = hosts(model)
    assert_same(run(delegated, x), run(plain, x))
    assert partitions(delegated) == 1


def test_state_carries_over_until_the_host_resets_it():
    draw, model = Draw(2), Model()
    weights = [model.constant(draw.array("float32", shape, 0.3)) for shape in ((4, 3), (4, 4), 4)]
    inputs = [model.input("float32", (1, 3)), *weights, model.variable("float32", (1, 4))]
    model.op("RNN", inputs, [model.output("float32", (1, 4))], "RNNOptions", fusedActivationFunction=4)
    x, answers = draw.array("float32", (1, 3)), []
    for host in hosts(model):
        before = [run(host, x)[0], run(host, x)[0]]
        host.reset_all_variables()
        answers.append([*before, run(host, x)[0]])
    assert_same(*answers)
    assert np.array_equal(answers[0][0], answers[0][2])
    assert not np.array_equal(answers[0][0], answers[0][1])


def test_backends_limit_what_it_takes():
    model = Model()
    model.op(
        "UNIQUE",
        [model.input("int32", (4,))],
        [model.output("int32"), model.output("int32")],
        "UniqueOptions",
    )
    assert [partitions(hosts(model, backends=names)[0]) for names in ("CpuAcc", "CpuAcc,CpuRef")] == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": "many"}, "threads must be from 0"),
        ({"backends": "Npu"}, "no backend 'Npu'"),
        ({"speed": 1}, "no option 'speed'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        litert.load_delegate(gannet.delegate_path(), options)
