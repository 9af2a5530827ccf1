"""Generated recurrent operators against the oracle: the outputs of each call, and the final states."""

from functools import partial

import numpy as np
import pytest

from lstm_builder import FORMS, Cell, Form, add_lstm
from oracle import assert_matches_oracle, assert_stream_matches_oracle
from tflite_builder import ACTIVATIONS, Model

# One flipped rounding of an input moves a hybrid cell by about a step of its 8-bit grid.
TOLERANCES = {"float": 1e-4, "hybrid": 3e-2, "int8": 0}


def draw_lstm(draw, kind, form, steps):
    """Returns the model and its input's shape. No `steps` means the one-step operator."""
    model, batch, time_major = Model(), draw.choice(1, draw.integer(2, 7)), draw.flag()
    leading = (batch,) if steps is None else (steps, batch) if time_major else (batch, steps)
    shape = (*leading, draw.integer(1, 40))
    options = {"cellClip": draw.choice(0.0, 0.7, 10.0), "projClip": draw.choice(0.0, 0.4)}
    if kind != "int8":
        options["fusedActivationFunction"] = ACTIVATIONS[draw.choice("tanh", "tanh", "relu6", "relu_n1_to_1")]
        options["asymmetricQuantizeInputs"] = draw.flag()
    add_lstm(draw, model, kind, form, shape, time_major, **options)
    return model, shape


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("kind", TOLERANCES)
def test_lstm(draws, kind, form):
    for draw in draws[::2]:
        model, shape = draw_lstm(draw, kind, form, draw.choice(None, draw.integer(1, 5)))
        calls = [[draw.array("int8" if kind == "int8" else "float32", shape)] for _ in range(3)]
        assert_stream_matches_oracle(model, calls, tolerance=TOLERANCES[kind])


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_int8_lstm_over_a_thousand_steps(draws, form):
    for draw in draws[::6]:
        model, shape = draw_lstm(draw, "int8", form, 500)
        expected = assert_stream_matches_oracle(model, [[draw.array("int8", shape)] for _ in range(2)])
        assert len(np.unique(expected[1])) > 20, "a saturated cell would prove little"


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_float_lstm_over_a_thousand_steps(draws, form):
    draw, model = draws[0], Model()
    add_lstm(draw, model, "float", form, (2, 500, 9), cellClip=3.0)
    assert_stream_matches_oracle(model, [[draw.array("float32", (2, 500, 9))] for _ in range(2)])


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_basic_lstm(draws, dtype):
    for number, draw in enumerate(draws):
        model = Model()
        batch, features, units = draw.integer(1, 4), draw.integer(1, 30), draw.integer(1, 50)
        shape = (4 * units, features + units)
        if dtype == "uint8":
            scale = draw.scale(0.001, 0.01)
            unit, cell_type, cell_scale, gate_scale = (1 / 128, 128), "int16", (2**-11, 0), (2**-12, 0)
            weights = model.constant(draw.array(dtype, shape), (scale, draw.integer(100, 150)))
            bias = model.constant(draw.array("int32", 4 * units, 9000), (scale / 128, 0))
        else:
            unit, cell_type, cell_scale, gate_scale = None, dtype, None, None
            weights = model.constant(draw.array(dtype, shape, 0.1))
            bias = model.constant(draw.array(dtype, 4 * units))
        states = (
            model.variable(dtype, (batch, units), unit),
            model.variable(cell_type, (batch, units), cell_scale),
        )
        inputs = [model.input(dtype, (batch, features), unit), states[0], weights, bias, states[1]]
        outputs = [model.output(dtype, (), unit), model.output(cell_type, (), cell_scale)]
        outputs += [model.tensor(dtype, (), unit), model.tensor(cell_type, (), gate_scale)]
        model.op("LSTM", inputs, outputs, "LSTMOptions", 2, kernelType=1, fusedActivationFunction=4)
        steps = 1000 if number == 0 else 5
        assert_stream_matches_oracle(model, [[draw.array(dtype, (batch, features))] for _ in range(steps)])


def two_way_operands(draw, model, shape, auxiliary, merge):
    """Returns the sequence inputs and the outputs."""
    sequences = [model.input("float32", shape), model.input("float32", shape) if auxiliary else None]
    return sequences, [model.output("float32") for _ in range(1 if merge else 2)]


@pytest.mark.parametrize("auxiliary", [None, "backward input", "weighted"])
@pytest.mark.parametrize("kind", ["float", "hybrid"])
def test_bidirectional_lstm(draws, kind, auxiliary):
    for draw in draws:
        model, shape, time_major, merge = Model(), draw.shape(3), draw.flag(), draw.flag()
        # With merged batch-major outputs, the oracle looks for the states in the wrong place.
        time_major |= merge and shape[0] > 1
        (x, second), outputs = two_way_operands(draw, model, shape, auxiliary, merge)
        form = Form(draw.flag(), draw.flag(), draw.flag())
        first = Cell(draw, model, kind, form, shape[time_major], shape[2])
        cells = [first, Cell(draw, model, kind, form, shape[time_major], shape[2], like=first)]
        inputs = [x, *cells[0].weights, *cells[1].weights, *cells[0].states, *cells[1].states, second]
        for cell in cells:
            inputs += cell.gates(partial(cell.matrix, cell.cells, shape[2]), auxiliary == "weighted")
        options = {
            "timeMajor": time_major,
            "mergeOutputs": merge,
            "fusedActivationFunction": 4,
            "cellClip": 2.0,
        }
        model.op(
            "BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, "BidirectionalSequenceLSTMOptions", **options
        )
        calls = [[draw.array("float32", shape, 1) for _ in model.graph.inputs] for _ in range(2)]
        assert_stream_matches_oracle(model, calls, tolerance=TOLERANCES[kind])


def matrix(draw, model, kind, rows, columns):
    if kind == "float":
        return model.constant(draw.array("float32", (rows, columns), 0.5 / np.sqrt(columns)))
    return model.constant(draw.array("int8", (rows, columns), 127), (0.007 / np.sqrt(columns), 0))


def rnn_operands(draw, model, kind, batch, features, units):
    weights = [matrix(draw, model, kind, units, size) for size in (features, units)]
    return [*weights, model.constant(draw.array("float32", units)), model.variable("float32", (batch, units))]


@pytest.mark.parametrize("kind", ["float", "hybrid"])
def test_rnn(draws, kind):
    for draw in draws:
        model, shape = Model(), draw.shape(draw.integer(2, 3), 9)
        options = {
            "fusedActivationFunction": draw.choice(*ACTIVATIONS.values()),
            "asymmetricQuantizeInputs": draw.flag(),
        }
        op, table = "RNN", "RNNOptions"
        if len(shape) == 3:
            op, table, options["timeMajor"] = "UNIDIRECTIONAL_SEQUENCE_RNN", "SequenceRNNOptions", draw.flag()
        operands = rnn_operands(
            draw, model, kind, shape[options.get("timeMajor", 0)], shape[-1], draw.integer(1, 40)
        )
        model.op(op, [model.input("float32", shape), *operands], [model.output("float32")], table, **options)
        calls = [[draw.array("float32", shape)] for _ in range(3)]
        assert_stream_matches_oracle(model, calls, tolerance=TOLERANCES[kind])


@pytest.mark.parametrize("auxiliary", [None, "backward input", "weighted"])
def test_bidirectional_rnn(draws, auxiliary):
    for draw in draws:
        model, shape, time_major, merge = Model(), draw.shape(3), draw.flag(), draw.flag()
        # On batch-major sequences, the oracle forgets to give the backward cell its own input.
        time_major |= auxiliary == "backward input"
        (x, second), outputs = two_way_operands(draw, model, shape, auxiliary, merge)
        sizes = draw.shape(2, 20)
        cells = [rnn_operands(draw, model, "float", shape[time_major], shape[2], units) for units in sizes]
        extra = [
            matrix(draw, model, "float", units, shape[2]) if auxiliary == "weighted" else None
            for units in sizes
        ]
        options = {"timeMajor": time_major, "mergeOutputs": merge, "fusedActivationFunction": 4}
        inputs = [x, *cells[0], *cells[1], second, *extra]
        model.op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, "BidirectionalSequenceRNNOptions", **options)
        assert_stream_matches_oracle(
            model, [[draw.array("float32", shape) for _ in model.graph.inputs] for _ in range(2)]
        )


@pytest.mark.parametrize("kind", TOLERANCES)
def test_svdf(draws, kind):
    for draw in draws:
        model, (batch, rank, units, memory), features = Model(), draw.shape(4), draw.integer(1, 40)
        filters, dtype = rank * units, "int8" if kind == "int8" else "float32"
        inputs = [
            model.input(dtype, (batch, features), draw.quantization(dtype, 0.02)),
            matrix(draw, model, kind, filters, features),
        ]
        if kind == "int8":
            inputs.append(
                model.constant(draw.array("int16", (filters, memory), 3000), (draw.scale(1e-4, 2e-4), 0))
            )
            inputs.append(model.constant(draw.array("int32", units, 1 << 20)))
            inputs.append(model.variable("int16", (batch, filters * memory), (draw.scale(1e-4, 1e-3), 0)))
        else:
            inputs.append(matrix(draw, model, kind, filters, memory))
            inputs.append(model.constant(draw.array(dtype, units)) if draw.flag() else None)
            inputs.append(model.variable(dtype, (batch, filters * memory)))
        options = {"rank": rank, "fusedActivationFunction": 1 if kind == "int8" else draw.choice(0, 1, 4)}
        model.op(
            "SVDF",
            inputs,
            [model.output(dtype, (), draw.quantization(dtype, 0.03))],
            "SVDFOptions",
            **options,
        )
        assert_stream_matches_oracle(model, [[draw.array(dtype, (batch, features))] for _ in range(9)])


def test_states_as_plain_inputs_and_outputs(draws):
    draw, model = draws[0], Model()
    x, output, cell = (model.input("float32", (2, 3)) for _ in range(3))
    weights, bias = (
        model.constant(draw.array("float32", (12, 6), 0.4)),
        model.constant(draw.array("float32", 12)),
    )
    outputs = [
        model.output("float32"),
        model.output("float32"),
        model.tensor("float32"),
        model.tensor("float32"),
    ]
    model.op(
        "LSTM",
        [x, output, weights, bias, cell],
        outputs,
        "LSTMOptions",
        2,
        kernelType=1,
        fusedActivationFunction=4,
    )
    state = [np.zeros((2, 3), np.float32)] * 2
    for _ in range(3):
        state = assert_matches_oracle(model, draw.array("float32", (2, 3)), *state)
