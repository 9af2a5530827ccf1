// TFLite's recurrent operators overwrite their state tensors. Here the new state is bound to the same tensor.
#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

Squash squash_of(file::Fused fused) {
  switch (fused) {
    case file::Fused::None: return Squash::None;
    case file::Fused::Relu: return Squash::Relu;
    case file::Fused::Relu6: return Squash::Relu6;
    case file::Fused::ReluMinusOneToOne: return Squash::ReluMinusOneToOne;
    case file::Fused::Tanh: return Squash::Tanh;
    default: fail("activation {} ({}) is not supported", static_cast<int>(fused), EnumNameFused(fused));
  }
}

template <class Options>
Traversal traversal_of(const Options& options) {
  if constexpr (requires { options.time_major(); }) return {options.time_major()};
  return {};
}

template <class Options>
Lstm lstm_of(const Options& options) {
  return {traversal_of(options), squash_of(options.squash()), options.cell_clip(), options.projection_clip(),
          options.asymmetric_inputs()};
}

template <class Options>
Rnn rnn_of(const Options& options) {
  return {traversal_of(options), squash_of(options.squash()), options.asymmetric_inputs()};
}

/// Inputs [first, first + count), where an empty tensor also means an absent one.
std::vector<Value> inputs_from(const Translation& source, std::size_t first, std::size_t count) {
  std::vector<Value> values;
  for (std::size_t i = first; i < first + count; ++i) {
    const Value value = source.input(i);
    const bool is_empty =
        value && source.network().graph()[value].constant && source.network().type(value).shape.count() == 0;
    values.push_back(is_empty ? Value{} : value);
  }
  return values;
}

/// Results after the first become the states at inputs `first_state` and on.
void bind_states(const Translation& source, const std::vector<Value>& results, std::size_t first_state) {
  for (std::size_t i = 1; i < results.size(); ++i) {
    const std::size_t input = first_state + i - 1;
    require(static_cast<bool>(source.input(input)), "input {}, a state, is missing", input);
    if (const Index tensor = source.input_tensors()[input]; source.scope().tensor(tensor).is_variable())
      source.scope().bind(tensor, results[i]);
  }
}

void emit_cell(const Translation& source, const Op& op, std::size_t input_count, std::size_t first_state) {
  std::vector<std::optional<TensorType>> declared(result_count(op));
  const TensorType output = source.output_type();
  declared[0] = output;
  const std::vector<Value> results =
      source.network().add_node(op, inputs_from(source, 0, input_count), declared, source.name());
  bind_states(source, results, first_state);
  // An integer LSTM computes with its state's scale. The file may give the output a slightly different one.
  const bool is_as_declared = source.network().type(results[0]).quantization == output.quantization;
  source.bind_output(0,
                     is_as_declared ? results[0] : source.step(Cast{output.data_type}, {results[0]}, output));
}

void emit_lstm(const Translation& source, Lstm op) {
  if (source.network().type(source.input(0)).data_type == DataType::Int8) {
    const std::vector<Index> intermediates = source.intermediate_tensors();
    require(intermediates.size() == Lstm::gate_count + 1,
            "an int8 LSTM needs 5 intermediate tensors, but has {}", intermediates.size());
    const auto scales = [&](std::size_t i) {
      return quantization_of(source.scope().tensor(intermediates[i]), DataType::Int8);
    };
    for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate)
      op.gate_scales[gate] =
          scales(gate).empty() || !source.input(Lstm::norm_weights + 1) ? 0 : scales(gate).scale();
    op.hidden = scales(Lstm::gate_count);
    op.peepholes_wrap_at_units = true;
    // Ahead of a projection, TFLite stores the cell's output with the opposite zero point.
    if (source.input(Lstm::projection_weights) && !op.hidden.empty()) op.hidden.zero_points[0] *= -1;
    // TFLite ignores the option in integers.
    op.squash = Squash::Tanh;
  }
  emit_cell(source, op, Lstm::input_count, Lstm::output_state);
}

/// The oldest form has one matrix, for the input and the last output side by side, with its gates in the
/// order input, cell, forget, output. Its other two outputs are scratch memory.
void emit_basic_lstm(const Translation& source) {
  Network& network = source.network();
  const Shape last_output = network.type(source.input(1)).shape;
  require(last_output.rank() == 2 && last_output[1] != unknown,
          "the last output must be [batch,units], but is {}", last_output);
  const auto gates_of = [&](Value stacked) {
    return network.add_node(Split{Lstm::gate_count}, {stacked, network.integers({0})});
  };
  const std::vector<Value> matrices = gates_of(source.input(2));
  const std::vector<Value> biases = gates_of(source.input(3));
  std::vector<Value> inputs(Lstm::input_count);
  constexpr std::array order{Lstm::input_gate, Lstm::cell_gate, Lstm::forget_gate, Lstm::output_gate};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t gate = order[i];
    const std::vector<Value> halves = network.add_node(
        Split{2},
        {matrices[i], network.integers({1}), network.integers({-1, static_cast<int>(last_output[1])})});
    inputs[Lstm::input_weights + gate] = halves[0];
    inputs[Lstm::recurrent_weights + gate] = halves[1];
    inputs[Lstm::biases + gate] = biases[i];
  }
  inputs[Lstm::input] = source.input(0);
  inputs[Lstm::output_state] = source.input(1);
  inputs[Lstm::cell_state] = source.input(4);
  const std::vector<Value> results = network.add_node(Lstm{}, inputs, {}, source.name());
  source.bind_output(0, results[0]);
  source.bind_output(1, results[2]);
  bind_states(source, {{}, results[1]}, 1);
  bind_states(source, {{}, results[2]}, 4);
}

void convert_lstm(const Translation& source) {
  const auto& options = source.options<file::LstmOptions>();
  if (options.is_basic()) return emit_basic_lstm(source);
  // A sequence given to the one-step operator is time-major.
  Lstm op = lstm_of(options);
  op.traversal.time_major = true;
  emit_lstm(source, op);
}

void convert_sequence_lstm(const Translation& source) {
  const auto& options = source.options<file::SequenceLstmOptions>();
  require(!options.diagonal_recurrence(), "diagonal recurrent weights are not supported");
  emit_lstm(source, lstm_of(options));
}

/// Where one direction's inputs are.
struct DirectionInputs {
  std::size_t first_weight, weights, first_state, states, first_auxiliary_weight, auxiliary_weights;
};

template <class Cell>
void emit_two_way(const Translation& source, Cell op, bool merge_outputs, std::size_t auxiliary,
                  const std::array<DirectionInputs, 2>& places) {
  std::vector<Value> outputs;
  for (const DirectionInputs& place : places) {
    op.traversal.backwards = !outputs.empty();
    Direction direction{{Value{}},
                        inputs_from(source, place.first_auxiliary_weight, place.auxiliary_weights)};
    std::ranges::copy(inputs_from(source, place.first_weight, place.weights),
                      std::back_inserter(direction.inputs));
    std::ranges::copy(inputs_from(source, place.first_state, place.states),
                      std::back_inserter(direction.inputs));
    const std::vector<Value> results =
        add_direction(source.network(), op, op.traversal.backwards, source.input(0),
                      inputs_from(source, auxiliary, 1)[0], direction);
    bind_states(source, results, place.first_state);
    outputs.push_back(results[0]);
  }
  if (merge_outputs) return source.emit(Concat{-1}, outputs);
  source.bind_output(0, outputs[0]);
  source.bind_output(1, outputs[1]);
}

void convert_two_way_lstm(const Translation& source) {
  const auto& options = source.options<file::TwoWayLstmOptions>();
  emit_two_way(source, lstm_of(options), options.merge_outputs(), 39,
               {{{1, 17, 35, 2, 40, 4}, {18, 17, 37, 2, 44, 4}}});
}

void convert_two_way_rnn(const Translation& source) {
  const auto& options = source.options<file::TwoWayRnnOptions>();
  emit_two_way(source, rnn_of(options), options.merge_outputs(), 9,
               {{{1, 3, 4, 1, 10, 1}, {5, 3, 8, 1, 11, 1}}});
}

template <class Options>
void convert_rnn(const Translation& source) {
  emit_cell(source, rnn_of(source.options<Options>()), Rnn::state + 1, Rnn::state);
}

void convert_svdf(const Translation& source) {
  const auto& options = source.options<file::SvdfOptions>();
  // In integers, TFLite insists on a ReLU, and leaves it to the output's range.
  const Squash squash = source.output_type().is_quantized() ? Squash::None : squash_of(options.squash());
  emit_cell(source, Svdf{options.rank(), squash, options.asymmetric_inputs()}, Svdf::state + 1, Svdf::state);
}

constexpr Converter recurrent_table[] = {
    {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM, convert_two_way_lstm},
    {Builtin::BIDIRECTIONAL_SEQUENCE_RNN, convert_two_way_rnn},
    {Builtin::LSTM, convert_lstm},
    {Builtin::RNN, convert_rnn<file::RnnOptions>},
    {Builtin::SVDF, convert_svdf},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, convert_sequence_lstm},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_RNN, convert_rnn<file::SequenceRnnOptions>},
};

}  // namespace

std::span<const Converter> recurrent_converters() { return recurrent_table; }

}  // namespace gannet::tflite
