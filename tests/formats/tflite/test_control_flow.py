"""Branches, loops and variables. The reference set has none, so the built-in kernels are the oracle."""

import numpy as np
import pytest

import gannet
from oracle import BUILTIN, assert_matches_oracle, assert_stream_matches_oracle
from tflite_builder import Model


def binary(graph, op, a, b, dtype="float32", shape=(), is_output=True):
    result = (graph.output if is_output else graph.tensor)(dtype, shape)
    graph.op(op, [a, b], [result], {"ADD": "AddOptions", "MUL": "MulOptions"}.get(op))
    return result


def add_if(graph, flag, arguments, first, second):
    options = {"thenSubgraphIndex": first.index, "elseSubgraphIndex": second.index}
    graph.op("IF", [flag, *arguments], [graph.output("float32", (None,))], "IfOptions", **options)


def test_nested_if_with_branches_of_different_sizes():
    model = Model()
    outer_first, outer_second, inner_first, inner_second = (model.subgraph() for _ in range(4))
    flags, x = [model.input("bool", ()) for _ in range(2)], model.input("float32", (2,))
    add_if(model, flags[0], [flags[1], x], outer_first, outer_second)
    flag, x = outer_first.input("bool", ()), outer_first.input("float32", (2,))
    add_if(outer_first, flag, [x], inner_first, inner_second)
    _, x = outer_second.input("bool", ()), outer_second.input("float32", (2,))
    binary(outer_second, "MUL", x, x)
    x = inner_first.input("float32", (2,))
    inner_first.op("CONCATENATION", [x, x], [inner_first.output("float32")], "ConcatenationOptions")
    x = inner_second.input("float32", (2,))
    binary(inner_second, "ADD", x, x)
    for a, b, answer in (True, True, [3, 4, 3, 4]), (True, False, [6, 8]), (False, True, [9, 16]):
        (y,) = assert_matches_oracle(model, np.array(a), np.array(b), np.float32([3, 4]), kernels=BUILTIN)
        assert y.tolist() == answer


def counted_loop(model, count, carried, make_input, step):
    """while (i < count) carried = step(body, carried). Returns the final carried tensor."""
    condition, body = model.subgraph(), model.subgraph()
    turn, limit, _ = condition.input("int32", ()), condition.input("int32", ()), make_input(condition)
    binary(condition, "LESS", turn, limit, "bool")
    turn, limit, value = body.input("int32", ()), body.input("int32", ()), make_input(body)
    binary(body, "ADD", turn, body.ints(1), "int32")
    body.graph.outputs += [limit, step(body, value)]
    results = [model.tensor("int32"), model.tensor("int32"), make_input(model)]
    model.graph.inputs.pop()
    options = {"condSubgraphIndex": condition.index, "bodySubgraphIndex": body.index}
    model.op("WHILE", [model.ints(0), count, carried], results, "WhileOptions", **options)
    return results[2]


@pytest.mark.parametrize("turns", [0, 1, 5])
def test_a_loop_whose_tensor_grows(turns):
    def double(body, x):
        longer = body.tensor("float32", (None,))
        body.op("CONCATENATION", [x, x], [longer], "ConcatenationOptions")
        return longer

    model = Model()
    count, x = model.input("int32", ()), model.input("float32", (2,))
    model.graph.outputs.append(counted_loop(model, count, x, lambda g: g.input("float32", (None,)), double))
    (y,) = assert_matches_oracle(model, np.array(turns, np.int32), np.float32([1, 2]), kernels=BUILTIN)
    assert y.tolist() == [1, 2] * 2**turns


def test_a_resource_variable_changed_inside_a_loop():
    def read(graph, handle, make):
        value = make("float32", (2,))
        graph.op("READ_VARIABLE", [handle], [value])
        return value

    def accumulate(body, x):
        handle = body.handle("total")
        total = binary(body, "ADD", read(body, handle, body.tensor), x, is_output=False)
        body.op("ASSIGN_VARIABLE", [handle, total], [])
        return x

    model = Model()
    setup = model.subgraph()
    setup.op("ASSIGN_VARIABLE", [setup.handle("total"), setup.constant(np.float32([100, 200]))], [])
    model.op("CALL_ONCE", [], [], "CallOnceOptions", initSubgraphIndex=setup.index)
    count, x, handle = model.input("int32", ()), model.input("float32", (2,)), model.handle("total")
    read(model, handle, model.output)
    counted_loop(model, count, x, lambda graph: graph.input("float32", (2,)), accumulate)
    read(model, handle, model.output)
    calls = [[np.array(turns, np.int32), np.float32([1, 2])] for turns in (3, 0, 2)]
    assert np.array(assert_stream_matches_oracle(model, calls, BUILTIN)[-1]).tolist() == [
        [103, 206],
        [105, 210],
    ]

    runner = gannet.load(model.to_bytes())
    assert [port.name for port in runner.states] == ["total"]
    runner.run(*calls[0])
    runner.reset()
    assert runner.save()[0].tolist() == [100, 200]


def test_a_handle_that_depends_on_the_branch_is_refused():
    model = Model()
    first, second = model.subgraph(), model.subgraph()
    first.graph.outputs.append(first.handle("a"))
    second.graph.outputs.append(second.handle("b"))
    options = {"thenSubgraphIndex": first.index, "elseSubgraphIndex": second.index}
    model.op("IF", [model.input("bool", ())], [model.resource()], "IfOptions", **options)
    with pytest.raises(gannet.Error, match="handles of different variables"):
        gannet.load(model.to_bytes())


def test_a_handle_that_depends_on_the_turn_is_refused():
    def resource_input(graph):
        graph.graph.inputs.append(graph.resource())
        return graph.graph.inputs[-1]

    model = Model()
    count = model.input("int32", ())
    counted_loop(model, count, model.handle("a"), resource_input, lambda body, _: body.handle("b"))
    with pytest.raises(gannet.Error, match="handles of other variables"):
        gannet.load(model.to_bytes())


def test_a_subgraph_that_calls_itself_is_refused():
    model = Model()
    flag = model.input("bool", ())
    add_if(model, flag, [flag], model, model)
    with pytest.raises(gannet.Error, match="subgraphs call each other more than 16 deep"):
        gannet.load(model.to_bytes())
