"""Random LSTM operators for generated models."""

import itertools
from dataclasses import dataclass

import numpy as np


@dataclass
class Form:
    coupled: bool = False
    peepholes: bool = False
    projection: bool = False
    norms: bool = False

    def __str__(self):
        return "-".join(name for name, chosen in vars(self).items() if chosen) or "plain"


FORMS = [Form(*flags) for flags in itertools.product([False, True], repeat=4)]


class Cell:
    """The tensors of one LSTM. `kind` is float, hybrid or int8."""

    def __init__(self, draw, model, kind, form, batch, features, like=None):
        self.draw, self.model, self.kind, self.form = draw, model, kind, form
        self.cells = draw.choice(16, draw.integer(3, 70))
        # The oracle overruns its scratch memory if a projection is wider than the cell.
        self.units = draw.integer(2, self.cells) if form.projection else self.cells
        if like:
            self.cells, self.units = like.cells, like.units
        self.output_scale = (draw.scale(0.005, 0.01), draw.integer(-10, 10)) if kind == "int8" else None

        def gates(make, exists=True, count=4):
            return [make() if exists and (gate or not form.coupled) else None for gate in range(count)]

        self.weights = [
            *gates(lambda: self.matrix(self.cells, features)),
            *gates(lambda: self.matrix(self.cells, self.units)),
            *gates(self.peephole, form.peepholes, 3),
            *gates(lambda: self.bias(self.cells, 1 << 22 if form.norms else 9000)),
            self.matrix(self.units, self.cells) if form.projection else None,
            self.bias(self.units) if form.projection and draw.flag() else None,
        ]
        self.norms = gates(self.norm, form.norms)
        self.gates = gates
        if kind == "int8":
            cell_scale = 2.0 ** draw.integer(-15, -9), 0
            self.states = [
                model.variable("int8", (batch, self.units), self.output_scale),
                model.variable("int16", (batch, self.cells), cell_scale),
            ]
        else:
            self.states = [model.variable("float32", (batch, size)) for size in (self.units, self.cells)]

    def matrix(self, rows, columns):
        spread = 0.8 / np.sqrt(columns)
        if self.kind == "float":
            return self.model.constant(self.draw.array("float32", (rows, columns), spread))
        scale = spread / 70 * self.draw.scale(0.5, 2 if self.kind == "int8" else 1)
        return self.model.constant(self.draw.array("int8", (rows, columns), 127), (scale, 0))

    def peephole(self):
        if self.kind == "float":
            return self.model.constant(self.draw.array("float32", self.cells, 0.3))
        dtype, scale = ("int16", 2e-5) if self.kind == "int8" else ("int8", 3e-3)
        return self.model.constant(self.draw.array(dtype, self.cells), (scale * self.draw.scale(0.5, 1), 0))

    def bias(self, size, limit=9000):
        if self.kind == "int8":
            return self.model.constant(self.draw.array("int32", size, limit))
        return self.model.constant(self.draw.array("float32", size, 0.5))

    def norm(self):
        if self.kind == "int8":
            return self.model.constant(self.draw.array("int16", self.cells), (self.draw.scale(2e-5, 3e-4), 0))
        return self.model.constant(self.draw.array("float32", self.cells, 0.3))

    def intermediates(self):
        hidden = (
            (self.draw.scale(0.005, 0.01), self.draw.integer(-10, 10))
            if self.form.projection
            else self.output_scale
        )
        gates = [self.model.tensor("int16", (0,), (self.draw.scale(1e-4, 1e-3), 0)) for _ in range(4)]
        return [*gates, self.model.tensor("int8", (0,), hidden)]


def add_lstm(draw, model, kind, form, shape, time_major=False, **options):
    """Adds an input of `shape`, an LSTM, and its output. Rank 2 makes it the one-step operator."""
    dtype = "int8" if kind == "int8" else "float32"
    batch = shape[1] if time_major and len(shape) == 3 else shape[0]
    x = model.input(
        dtype, shape, (draw.scale(0.01, 0.03), draw.integer(-128, 127)) if kind == "int8" else None
    )
    cell = Cell(draw, model, kind, form, batch, shape[-1])
    operands = [x, *cell.weights, *cell.states, *cell.norms], [model.output(dtype, (), cell.output_scale)]
    options = {"fusedActivationFunction": 4} | options
    if len(shape) == 2:
        operator = model.op("LSTM", *operands, "LSTMOptions", **options)
    else:
        table = "UnidirectionalSequenceLSTMOptions"
        operator = model.op("UNIDIRECTIONAL_SEQUENCE_LSTM", *operands, table, timeMajor=time_major, **options)
    if kind == "int8":
        operator.intermediates = cell.intermediates()
