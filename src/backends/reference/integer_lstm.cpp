#include "backends/reference/matrices.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

using std::int16_t;
using std::int32_t;
using std::int64_t;

template <class T>
class IntegerLstm {
 public:
  IntegerLstm(const Lstm& op, const Operands& in, const ResultTypes& out)
      : form_(in),
        arithmetic_(op, in),
        sequence_(op.traversal, in[0].shape),
        output_state_(in, Lstm::output_state, out[1]),
        cell_state_(in, Lstm::cell_state, out[2]),
        input_zero_(in[Lstm::input].quantization.zero_point()),
        output_zero_(in[Lstm::output_state].quantization.zero_point()),
        weight_zero_(in[Lstm::input_weights + 1].quantization.zero_point()) {}

  /// The gates, then the cell's output.
  std::size_t scratch_bytes() const { return form_.cells * (sizeof(int16_t) * Lstm::gate_count + sizeof(T)); }

  void operator()(const Call& call) const {
    output_state_.copy(call, call.outputs[1]);
    cell_state_.copy(call, call.outputs[2]);
    for (Index turn = 0; turn < sequence_.steps; ++turn) {
      for (Index entry = 0; entry < sequence_.batch; ++entry) {
        call.limits.check();
        const Index row = sequence_.row(turn, entry);
        T* output = call.out<T>(1) + entry * form_.units;
        step({call, entry, call.in<T>(0) + row * form_.features, output,
              call.out<int16_t>(2) + entry * form_.cells});
        std::copy_n(output, form_.units, call.out<T>(0) + row * form_.units);
      }
    }
  }

 private:
  struct Turn {
    const Call& call;
    Index entry;
    const T* input;
    T* output;
    int16_t* cell;
  };

  int16_t gate_sum(const Turn& turn, std::size_t gate, Index i) const {
    const Call& call = turn.call;
    const LstmArithmetic::Gate& scales = arithmetic_.gates[gate];
    const int64_t bias = form_.has_norms ? 0 : call.in<int32_t>(Lstm::biases + gate)[i];
    const int64_t from_input =
        bias + centered_dot(call.in<T>(Lstm::input_weights + gate) + i * form_.features, weight_zero_,
                            turn.input, input_zero_, form_.features);
    const int64_t from_output = centered_dot(call.in<T>(Lstm::recurrent_weights + gate) + i * form_.units,
                                             weight_zero_, turn.output, output_zero_, form_.units);
    if (arithmetic_.is_basic) {
      const Multiplier& scale = scales.input;
      const int64_t product =
          fraction_multiply(wrap((from_input + from_output) << scale.left_shift()), scale.mantissa);
      return saturate<int16_t>((product + (int64_t{1} << scale.right_shift() >> 1)) >> scale.right_shift());
    }
    const auto add = [](int16_t sum, int64_t term) { return saturate<int16_t>(wrap(sum + term)); };
    const int16_t sum =
        add(saturate<int16_t>(scales.input(wrap(from_input))), scales.recurrent(wrap(from_output)));
    const auto* peephole = call.in<int16_t>(Lstm::peephole(gate));
    const std::optional<Index> weight = arithmetic_.peephole_of(turn.entry, i);
    return peephole != nullptr && weight ? add(sum, scales.peephole(peephole[*weight] * turn.cell[i])) : sum;
  }

  const int16_t* gate(const Turn& turn, std::size_t index) const {
    const Call& call = turn.call;
    int16_t* values = reinterpret_cast<int16_t*>(call.scratch) + index * form_.cells;
    for (Index i = 0; i < form_.cells; ++i) values[i] = gate_sum(turn, index, i);
    if (form_.has_norms) {
      const LstmArithmetic::Gate& scales = arithmetic_.gates[index];
      const auto [mean, inverse_deviation] = norm_statistics(values, form_.cells, scales.least_variance);
      for (Index i = 0; i < form_.cells; ++i) {
        const int64_t normal = inverse_deviation(1024 * values[i] - mean);
        const int32_t sum = wrap(normal * call.in<int16_t>(Lstm::norm_weights + index)[i] +
                                 call.in<int32_t>(Lstm::biases + index)[i]);
        values[i] = saturate<int16_t>(scales.norm(rounding_shift_right(sum, 10)));
      }
    }
    const auto activation = index == Lstm::cell_gate ? fixed_tanh : fixed_logistic;
    for (Index i = 0; i < form_.cells; ++i)
      values[i] = activation(values[i], LstmArithmetic::gate_integer_bits);
    return values;
  }

  int16_t next_cell(int16_t cell, int16_t keep, int16_t admit, int16_t candidate) const {
    const int bits = arithmetic_.cell_integer_bits;
    if (arithmetic_.is_basic) {
      return saturate<int16_t>(fraction_multiply(keep, cell) +
                               rounding_shift_right(fraction_multiply(admit, candidate), bits));
    }
    const auto sum = saturate<int16_t>(rounding_shift_right(keep * cell, 15) +
                                       rounding_shift_right(admit * candidate, 15 + bits));
    return arithmetic_.clips_cell ? static_cast<int16_t>(std::clamp<int32_t>(sum, -arithmetic_.cell_limit,
                                                                             arithmetic_.cell_limit))
                                  : sum;
  }

  T cell_output(int16_t cell, int16_t reveal) const {
    if (!arithmetic_.is_basic)
      return static_cast<T>(arithmetic_.hidden(reveal * fixed_tanh(cell, arithmetic_.cell_integer_bits)));
    const int16_t squashed = fixed_tanh(saturating_shift_left(cell, 1), LstmArithmetic::gate_integer_bits);
    return saturate<T>(rounding_shift_right(fraction_multiply(reveal, squashed), 8) + output_zero_);
  }

  void step(const Turn& turn) const {
    const Call& call = turn.call;
    const int16_t* admit = form_.first_gate == 0 ? gate(turn, Lstm::input_gate) : nullptr;
    const int16_t* keep = gate(turn, Lstm::forget_gate);
    const int16_t* candidate = gate(turn, Lstm::cell_gate);
    for (Index i = 0; i < form_.cells; ++i) {
      turn.cell[i] =
          next_cell(turn.cell[i], keep[i],
                    admit != nullptr ? admit[i] : static_cast<int16_t>(32767 - keep[i]), candidate[i]);
    }
    const int16_t* reveal = gate(turn, Lstm::output_gate);
    T* hidden = form_.has_projection ? reinterpret_cast<T*>(call.scratch + scratch_bytes()) - form_.cells
                                     : turn.output;
    for (Index i = 0; i < form_.cells; ++i) hidden[i] = cell_output(turn.cell[i], reveal[i]);
    const auto* bias = call.in<int32_t>(Lstm::projection_bias);
    for (Index i = 0; form_.has_projection && i < form_.units; ++i) {
      const int64_t sum = centered_dot(call.in<T>(Lstm::projection_weights) + i * form_.cells, 0, hidden,
                                       arithmetic_.hidden.zero_point, form_.cells);
      turn.output[i] = static_cast<T>(arithmetic_.projection(wrap(sum + (bias != nullptr ? bias[i] : 0))));
    }
  }

  LstmForm form_;
  LstmArithmetic arithmetic_;
  Sequence sequence_;
  InitialState output_state_, cell_state_;
  int32_t input_zero_, output_zero_, weight_zero_;
};

}  // namespace

Task integer_lstm_task(const Lstm& op, const Operands& in, const ResultTypes& out) {
  return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() -> Task {
    const IntegerLstm<T> lstm{op, in, out};
    return {lstm, lstm.scratch_bytes()};
  });
}

}  // namespace gannet::reference
