#include <algorithm>

#include "adapters/nnapi/converters.h"
#include "graph/compose.h"

namespace gannet::nnapi {
namespace {

Squash squash_of(int code) {
  switch (code) {
    case 0: return Squash::None;
    case 1: return Squash::Relu;
    case 2: return Squash::ReluMinusOneToOne;
    case 3: return Squash::Relu6;
    case 4: return Squash::Tanh;
    case 6: return Squash::Logistic;
    default: fail("there is no recurrent activation {}", code);
  }
}

/// From the activation and the two clipping limits at `first` and on.
Lstm lstm_of(const Translation& source, std::size_t first, bool time_major) {
  return {{time_major}, squash_of(source.integer(first)), source.real(first + 1), source.real(first + 2)};
}

std::vector<Value> joined(std::vector<Value> head, const std::vector<Value>& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

std::vector<Value> add_lstm(const Translation& source, const Lstm& op, int rank, std::size_t first_norm) {
  std::vector<Value> inputs =
      joined(source.inputs(0, Lstm::norm_weights), source.inputs(first_norm, Lstm::gate_count));
  inputs[0] = source.required(0).with_rank(rank);
  return source.network().add_node(op, inputs);
}

void convert_lstm(Translation& source) {
  const std::vector<Value> results = add_lstm(source, lstm_of(source, 20, false), 2, 23);
  // Only the scratch buffer's shape means anything: a cell state for each gate.
  const Value scratch = source.step(
      Tile{}, {results[2], source.network().integers({1, source.input(Lstm::input_weights) ? 4 : 3})});
  source.bind_outputs({scratch, results[1], results[2], results[0]});
}

void convert_sequence_lstm(Translation& source) {
  source.bind_outputs(add_lstm(source, lstm_of(source, 20, source.flag(23)), 3, 24));
}

void convert_int8_lstm(Translation& source) {
  Lstm op{.cell_clip = source.real(24),
          .projection_clip = source.real(25),
          .hidden{source.real(31), source.integer(30)},
          .peepholes_wrap_at_units = true};
  for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate) op.gate_scales[gate] = source.real(26 + gate);
  const std::vector<Value> results = add_lstm(source, op, 2, Lstm::norm_weights);
  source.bind_outputs({results[1], results[2], results[0]});
}

void convert_uint8_lstm(Translation& source) {
  std::vector<Value> inputs = source.inputs(0, Lstm::peepholes);
  inputs.resize(Lstm::input_count);
  // Android's kernel and its conformance vectors multiply [recurrent weights, input weights] by [input,
  // last output], so the columns are dealt out afresh.
  const auto columns = [&](std::size_t matrix) {
    return source.step(Gather{},
                       {source.step(ShapeOf{}, {source.required(matrix)}), source.network().integers({1})});
  };
  const Value widths =
      source.step(Concat{}, {columns(Lstm::input_weights), columns(Lstm::recurrent_weights)});
  for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate) {
    Value& of_input = inputs[Lstm::input_weights + gate];
    Value& of_output = inputs[Lstm::recurrent_weights + gate];
    const std::vector<Value> halves = source.network().add_node(
        Split{2}, {source.step(Concat{1}, {of_output, of_input}), source.network().integers({1}), widths});
    of_input = halves[0];
    of_output = halves[1];
  }
  std::ranges::copy(source.inputs(9, Lstm::gate_count), &inputs[Lstm::biases]);
  inputs[Lstm::cell_state] = source.input(13);
  inputs[Lstm::output_state] = source.input(14);
  const std::vector<Value> results = source.network().add_node(Lstm{}, inputs);
  source.bind_outputs({results[2], results[0]});
}

void convert_rnn(Translation& source) {
  const std::vector<Value> results =
      source.network().add_node(Rnn{{}, squash_of(source.integer(5))}, source.inputs(0, 5));
  source.bind_outputs({results[1], results[0]});
}

void convert_sequence_rnn(Translation& source) {
  const int time_major = source.integer(6);
  require(time_major == 0 || time_major == 1, "time major must be 0 or 1, but is {}", time_major);
  source.bind_outputs(
      source.network().add_node(Rnn{{time_major == 1}, squash_of(source.integer(5))}, source.inputs(0, 5)));
}

void convert_svdf(Translation& source) {
  const std::vector<Value> results = source.network().add_node(
      Svdf{.rank = source.integer(5), .squash = squash_of(source.integer(6)), .shifts_after = true},
      source.inputs(0, 5));
  source.bind_outputs({results[1], results[0]});
}

/// The outputs are the two sequences, or the two merged, and then optionally each direction's states.
template <class Cell>
void emit_two_way(const Translation& source, Cell op, bool merges, std::size_t auxiliary,
                  const std::array<Direction, 2>& directions) {
  std::vector<Value> sequences;
  std::vector<Value> states;
  for (const Direction& direction : directions) {
    op.traversal.backwards = !sequences.empty();
    const std::vector<Value> results = add_direction(source.network(), op, op.traversal.backwards,
                                                     source.input(0), source.input(auxiliary), direction);
    sequences.push_back(results[0]);
    states.insert(states.end(), results.begin() + 1, results.end());
  }
  if (merges) sequences = {source.step(Concat{-1}, sequences)};
  require(
      source.output_count() == sequences.size() || source.output_count() == sequences.size() + states.size(),
      "{} outputs do not suit the choice to merge them or not", source.output_count());
  source.bind_outputs(joined(sequences, states));
}

void convert_two_way_lstm(Translation& source) {
  const auto direction = [&](std::size_t i) -> Direction {
    // The first input is a placeholder for the sequence.
    return {
        joined(joined(source.inputs(17 * i, 18), source.inputs(35 + 2 * i, 2)), source.inputs(53 + 4 * i, 4)),
        source.inputs(40 + 4 * i, 4)};
  };
  emit_two_way(source, lstm_of(source, 48, source.flag(52)), source.flag(51), 39,
               {direction(0), direction(1)});
}

void convert_two_way_rnn(Translation& source) {
  const auto direction = [&](std::size_t i) -> Direction {
    return {source.inputs(4 * i, 5), source.inputs(10 + i, 1)};
  };
  emit_two_way(source, Rnn{{source.flag(13)}, squash_of(source.integer(12))}, source.flag(14), 9,
               {direction(0), direction(1)});
}

constexpr Converter recurrent_table[] = {
    {ANEURALNETWORKS_BIDIRECTIONAL_SEQUENCE_LSTM, "F", "T48iffbbT8>T+", convert_two_way_lstm},
    {ANEURALNETWORKS_BIDIRECTIONAL_SEQUENCE_RNN, "F", "T12ibb>T+", convert_two_way_rnn},
    {ANEURALNETWORKS_LSTM, "F", "T20iff?T4>T4", convert_lstm},
    {ANEURALNETWORKS_QUANTIZED_16BIT_LSTM, "U", "T9I4ZT>ZT", convert_uint8_lstm},
    {ANEURALNETWORKS_QUANTIZED_LSTM, "Q", "TY8Z3I4YITZ5g6ig>TZT", convert_int8_lstm},
    {ANEURALNETWORKS_RNN, "F", "T5i>TT", convert_rnn, 2},
    {ANEURALNETWORKS_SVDF, "F", "T5ii>TT", convert_svdf},
    {ANEURALNETWORKS_UNIDIRECTIONAL_SEQUENCE_LSTM, "F", "T20iffbT4>T?TT", convert_sequence_lstm},
    {ANEURALNETWORKS_UNIDIRECTIONAL_SEQUENCE_RNN, "F", "T5ii>T?T", convert_sequence_rnn},
};

}  // namespace

std::span<const Converter> recurrent_converters() { return recurrent_table; }

}  // namespace gannet::nnapi
