// One turn of an LSTM, whose products with the input are made already. A work-item has one cell, or one unit
// of the projection. The weights are [unit][gate][cell].

int row_of(const LstmJob* job, int turn, int entry) {
  return job->first_row + turn * job->turn_step + entry * job->entry_step;
}

#ifdef REAL
typedef float Cell;

float gate_sum(Sum input, Sum recurrent, Sum peephole, GateScalings scalings) { return input + recurrent + peephole; }

float logistic(float x) { return 1 / (1 + exp(-x)); }
#else
typedef short Cell;

short gate_sum(Sum input, Sum recurrent, Sum peephole, GateScalings scalings) {
  const short sum = convert_short_sat(add(convert_short_sat(rescale(input, scalings.input)), rescale(recurrent, scalings.recurrent)));
  return convert_short_sat(add(sum, rescale(peephole, scalings.peephole)));
}
#endif

/// For integers, `curves` has three tables: a gate's logistic and tanh, and the cell's tanh.
KERNEL lstm_cells(int turn, LstmJob job, global const Sum* input_sums, global const Weight* weights,
                  global const Cell* peepholes, global const short* curves, global const Element* first_output,
                  global Cell* cell_state, global Element* hidden, global Element* outputs) {
  if (get_global_id(0) >= job.batch * job.cells) return;
  const int at = get_global_id(0), entry = at / job.cells, i = at % job.cells;
  const int width = (4 - job.first_gate) * job.cells, row = row_of(&job, turn, entry);
  global const Element* previous = turn == 0 ? first_output + entry * job.units : outputs + (row - job.turn_step) * job.units;
  Sum inputs[4] = {0}, products[4] = {0}, peeps[4] = {0};
  for (int gate = job.first_gate; gate < 4; ++gate) {
    const int column = (gate - job.first_gate) * job.cells + i;
    inputs[gate] = input_sums[row * width + column];
    peeps[gate] = peepholes[column];
    for (int k = 0; k < job.units; ++k)
      products[gate] = multiply_add(decode(previous[k], job.output), weights[k * width + column], products[gate]);
  }
  Cell cell = cell_state[at];
#define GATE(gate) gate_sum(inputs[gate], products[gate], job.has_peepholes && gate != 2 ? peeps[gate] * cell : 0, job.gates[gate])
#ifdef REAL
  const float keep = logistic(GATE(1));
  cell = activate(cell * keep + tanh(GATE(2)) * (job.first_gate == 0 ? logistic(GATE(0)) : 1 - keep), job.cell);
  const Element result = logistic(GATE(3)) * tanh(cell);
#else
  const int keep = curves[(ushort)GATE(1)];
  const int admit = job.first_gate == 0 ? curves[(ushort)GATE(0)] : 32767 - keep;
  cell = clamp(rounding_shift_right(keep * cell, 15) +
                   rounding_shift_right(admit * curves[65536 + (ushort)GATE(2)], 15 + job.cell_integer_bits),
               job.cell.min, job.cell.max);
  const Element result = finish(curves[(ushort)GATE(3)] * curves[2 * 65536 + (ushort)cell], job.hidden_scaling, job.hidden);
#endif
  cell_state[at] = cell;
  *(job.has_projection ? hidden + at : outputs + row * job.units + i) = result;
}

KERNEL lstm_projection(int turn, LstmJob job, global const Element* hidden, global const Weight* weights,
                       global const Sum* biases, global Element* outputs) {
  if (get_global_id(0) >= job.batch * job.units) return;
  const int entry = get_global_id(0) / job.units, unit = get_global_id(0) % job.units;
  Sum sum = biases[unit];
  for (int k = 0; k < job.cells; ++k)
    sum = multiply_add(decode(hidden[entry * job.cells + k], job.hidden), weights[k * job.units + unit], sum);
  outputs[row_of(&job, turn, entry) * job.units + unit] = finish(sum, job.projection_scaling, job.output);
}
