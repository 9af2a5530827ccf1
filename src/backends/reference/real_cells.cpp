// Lstm, Rnn and Gru in float, and Svdf.
#include "backends/common/pacer.h"
#include "backends/reference/matrices.h"
#include "backends/reference/tasks.h"

namespace gannet::reference {
namespace {

/// Calls `step(input row, batch entry)` for each turn, and copies each new state, result 1, to result 0.
template <class Step>
void traverse(const Call& call, const Sequence& sequence, Index features, Index units, const Step& step) {
  for (Index turn = 0; turn < sequence.steps; ++turn) {
    for (Index entry = 0; entry < sequence.batch; ++entry) {
      call.limits.check();
      const Index row = sequence.row(turn, entry);
      step(call.in<float>(0) + row * features, entry);
      std::copy_n(call.out<float>(1) + entry * units, units, call.out<float>(0) + row * units);
    }
  }
}

void normalize(std::span<float> values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (const float value : values) mean += value / count;
  for (const float value : values) variance += (value - mean) * (value - mean) / count;
  for (float& value : values) value = static_cast<float>((value - mean) / std::sqrt(variance + 1e-8));
}

class RealLstm {
 public:
  RealLstm(const Lstm& op, const Operands& in, const ResultTypes& out)
      : op_(op),
        form_(in),
        sequence_(op.traversal, in[0].shape),
        output_state_(in, Lstm::output_state, out[1]),
        cell_state_(in, Lstm::cell_state, out[2]),
        projection_(in, Lstm::projection_weights, op.asymmetric_inputs) {
    for (std::size_t gate = form_.first_gate; gate < Lstm::gate_count; ++gate) {
      gates_[gate] = {{in, Lstm::input_weights + gate, op.asymmetric_inputs},
                      {in, Lstm::recurrent_weights + gate, op.asymmetric_inputs},
                      RealVector::of(in, Lstm::peephole(gate))};
    }
  }

  std::size_t scratch_bytes() const { return form_.cells * sizeof(float) * Lstm::gate_count; }

  void operator()(const Call& call) const {
    output_state_.copy(call, call.outputs[1]);
    cell_state_.copy(call, call.outputs[2]);
    traverse(call, sequence_, form_.features, form_.units, [&](const float* input, Index entry) {
      step(call, input, call.out<float>(1) + entry * form_.units, call.out<float>(2) + entry * form_.cells);
    });
  }

 private:
  struct Gate {
    RealMatrix input, recurrent;
    RealVector peephole;
  };

  float* gate(const Call& call, std::size_t index, const float* input, const float* output,
              const float* cell) const {
    const Index cells = form_.cells;
    float* values = reinterpret_cast<float*>(call.scratch) + index * cells;
    std::fill_n(values, cells, 0.0F);
    gates_[index].input.multiply_add(call, input, values, cells);
    gates_[index].recurrent.multiply_add(call, output, values, cells);
    if (const auto* peephole = call.in<std::byte>(Lstm::peephole(index))) {
      for (Index i = 0; i < cells; ++i) values[i] += gates_[index].peephole.at(peephole)[i] * cell[i];
    }
    const auto* norm = call.in<float>(Lstm::norm_weights + index);
    if (norm != nullptr) normalize({values, values + cells});
    for (Index i = 0; i < cells; ++i) {
      const float sum = values[i] * (norm != nullptr ? norm[i] : 1) + call.in<float>(Lstm::biases + index)[i];
      values[i] = squash(index == Lstm::cell_gate ? op_.squash : Squash::Logistic, sum);
    }
    return values;
  }

  void step(const Call& call, const float* input, float* output, float* cell) const {
    const float* admit = form_.first_gate == 0 ? gate(call, Lstm::input_gate, input, output, cell) : nullptr;
    const float* keep = gate(call, Lstm::forget_gate, input, output, cell);
    const float* candidate = gate(call, Lstm::cell_gate, input, output, cell);
    for (Index i = 0; i < form_.cells; ++i) {
      const float sum = cell[i] * keep[i] + candidate[i] * (admit != nullptr ? admit[i] : 1 - keep[i]);
      cell[i] = activate(sum, clip_range(op_.cell_clip));
    }
    float* hidden = gate(call, Lstm::output_gate, input, output, cell);
    for (Index i = 0; i < form_.cells; ++i) hidden[i] *= squash(op_.squash, cell[i]);
    if (!form_.has_projection) {
      std::copy_n(hidden, form_.cells, output);
      return;
    }
    start_from_bias(call, Lstm::projection_bias, output, form_.units);
    projection_.multiply_add(call, hidden, output, form_.units);
    for (Index i = 0; i < form_.units; ++i) output[i] = activate(output[i], clip_range(op_.projection_clip));
  }

  Lstm op_;
  LstmForm form_;
  Sequence sequence_;
  InitialState output_state_, cell_state_;
  RealMatrix projection_;
  std::array<Gate, Lstm::gate_count> gates_;
};

/// For Rnn and Gru. `update(call, recurrent weights, input sums, state)` has the rest of the scratch after
/// the sums.
template <class Cell, class Update>
Task stacked_task(const Cell& op, const Operands& in, const ResultTypes& out, Update update) {
  const Index rows = in[Cell::input_weights].shape[0];
  const auto run = [=, sequence = Sequence{op.traversal, in[0].shape}, features = in[0].shape.back(),
                    units = out[1].shape[1], state = InitialState{in, Cell::state, out[1]},
                    input_weights = RealMatrix{in, Cell::input_weights, op.asymmetric_inputs},
                    recurrent_weights =
                        RealMatrix{in, Cell::recurrent_weights, op.asymmetric_inputs}](const Call& call) {
    auto* sums = reinterpret_cast<float*>(call.scratch);
    state.copy(call, call.outputs[1]);
    traverse(call, sequence, features, units, [&](const float* input, Index entry) {
      start_from_bias(call, Cell::bias, sums, rows);
      input_weights.multiply_add(call, input, sums, rows);
      update(call, recurrent_weights, sums, call.out<float>(1) + entry * units);
    });
  };
  return {run, 2 * rows * sizeof(float)};
}

}  // namespace

Task task_for(const Lstm& op, const Operands& in, const ResultTypes& out) {
  if (in[0].is_quantized()) return integer_lstm_task(op, in, out);
  const RealLstm lstm{op, in, out};
  return {lstm, lstm.scratch_bytes()};
}

Task task_for(const Rnn& op, const Operands& in, const ResultTypes& out) {
  return stacked_task(
      op, in, out,
      [op, units = out[1].shape[1]](const Call& call, const RealMatrix& weights, float* sums, float* state) {
        weights.multiply_add(call, state, sums, units);
        for (Index i = 0; i < units; ++i) state[i] = squash(op.squash, sums[i]);
      });
}

Task task_for(const Gru& op, const Operands& in, const ResultTypes& out) {
  return stacked_task(
      op, in, out,
      [op, units = out[1].shape[1]](const Call& call, const RealMatrix& weights, float* sums, float* state) {
        float* update = sums + 3 * units;
        float* reset = update + units;
        float* candidate = reset + units;
        start_from_bias(call, Gru::recurrent_bias, update, 3 * units);
        weights.multiply_add(call, state, update, 2 * units);
        for (Index i = 0; i < 2 * units; ++i) update[i] = squash(Squash::Logistic, update[i] + sums[i]);
        for (Index i = 0; i < units && !op.reset_after; ++i) reset[i] *= state[i];
        weights.multiply_add(call, op.reset_after ? state : reset, candidate, units, 2 * units);
        for (Index i = 0; i < units; ++i) {
          const float proposal =
              std::tanh(sums[2 * units + i] + candidate[i] * (op.reset_after ? reset[i] : 1));
          state[i] = update[i] * state[i] + (1 - update[i]) * proposal;
        }
      });
}

Task task_for(const Svdf& op, const Operands& in, const ResultTypes& out) {
  const Index filters = in[Svdf::feature_weights].shape[0];
  const auto run = [filters, memory = SvdfMemory{op, in, out}, input = in[0],
                    weights = RealMatrix{in, Svdf::feature_weights, op.asymmetric_inputs}](const Call& call) {
    const Index depth = input.shape[1];
    Pacer pacer{call.limits};
    for (Index entry = 0; entry < input.shape[0]; ++entry) {
      pacer.count(filters * depth);
      if (input.is_quantized()) {
        for (Index i = 0; i < filters; ++i) {
          reinterpret_cast<std::int32_t*>(call.scratch)[i] = wrap(
              centered_dot(call.in<std::int8_t>(Svdf::feature_weights) + i * depth, 0,
                           call.in<std::int8_t>(0) + entry * depth, input.quantization.zero_point(), depth));
        }
      } else {
        std::fill_n(reinterpret_cast<float*>(call.scratch), filters, 0.0F);
        weights.multiply_add(call, call.in<float>(0) + entry * depth, reinterpret_cast<float*>(call.scratch),
                             filters);
      }
      memory.advance(call, entry, call.scratch);
    }
  };
  return {run, filters * sizeof(float)};
}

}  // namespace gannet::reference
