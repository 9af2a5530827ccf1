// RNN, GRU and LSTM stack the weights of their directions on a first axis, and of their gates on the second.
#include <algorithm>

#include "formats/onnx/converters.h"
#include "formats/onnx/loops.h"

namespace gannet::onnx {
namespace {

enum CellInput : std::uint8_t {
  sequence_input,
  weights_input,
  recurrence_input,
  bias_input,
  lengths_input,
  state_input,
  cell_input,
  peephole_input
};

/// One direction: its operator, and that one's inputs, of which `states` are the positions of the states.
struct Cell {
  Op op;
  std::vector<Value> inputs;
  std::vector<std::size_t> states;
};

/// Picks one direction's share of the node's inputs and attributes.
class CellReader {
 public:
  CellReader(const Translation& source, Index direction, bool backwards)
      : traversal{!source.flag("layout"), backwards}, source_(source), direction_(direction) {}

  const Translation& source() const { return source_; }

  Value of(CellInput input) const {
    const Term all = source_.input(input);
    if (!all) return {};
    const bool has_batch_first = (input == state_input || input == cell_input) && !traversal.time_major;
    return all.with_rank(input == bias_input || input == peephole_input ? 2 : 3)
        .gather(source_.builder().number(direction_), has_batch_first ? 1 : 0);
  }

  /// All absent if the input is.
  std::vector<Value> parts(Value stacked, std::size_t count) const {
    if (!stacked) return std::vector<Value>(count);
    const std::vector<Term> terms =
        source_.builder().steps(Split{count}, {stacked, source_.builder().list({0})});
    return {terms.begin(), terms.end()};
  }

  /// The biases of the input and of the state, added.
  Value total_bias() const {
    const std::vector<Value> halves = parts(of(bias_input), 2);
    return halves[0] ? source_.builder().term(halves[0]) + halves[1] : Value{};
  }

  /// Entry `index` of the `count` that each direction has.
  Squash squash(std::size_t index, std::size_t count, Squash fallback) const {
    const Attribute* names = source_.attribute("activations");
    const std::size_t position = direction_ * count + index;
    if (names == nullptr || position >= names->texts.size()) return fallback;
    const std::map<Text, Squash> known{
        {"Sigmoid", Squash::Logistic}, {"Tanh", Squash::Tanh}, {"Relu", Squash::Relu}};
    require(known.contains(names->texts[position]), "activation '{}' is not supported",
            names->texts[position]);
    return known.at(names->texts[position]);
  }

  const Traversal traversal;

 private:
  const Translation& source_;
  Index direction_;
};

Cell rnn_cell(const CellReader& read) {
  return {Rnn{read.traversal, read.squash(0, 1, Squash::Tanh)},
          {{}, read.of(weights_input), read.of(recurrence_input), read.total_bias(), read.of(state_input)},
          {Rnn::state}};
}

Cell gru_cell(const CellReader& read) {
  require(read.squash(0, 2, Squash::Logistic) == Squash::Logistic &&
              read.squash(1, 2, Squash::Tanh) == Squash::Tanh,
          "only the default activations are supported");
  const std::vector<Value> biases = read.parts(read.of(bias_input), 2);
  return {Gru{read.traversal, read.source().flag("linear_before_reset")},
          {{}, read.of(weights_input), read.of(recurrence_input), biases[0], read.of(state_input), biases[1]},
          {Gru::state}};
}

Cell lstm_cell(const CellReader& read) {
  const Squash squash = read.squash(1, 3, Squash::Tanh);
  require(
      read.squash(0, 3, Squash::Logistic) == Squash::Logistic && read.squash(2, 3, Squash::Tanh) == squash,
      "the gates' activation must be Sigmoid, and the other two must be alike");
  require(!read.source().flag("input_forget"), "input_forget is not supported");
  const Term weights = read.source().builder().term(read.of(weights_input));
  const Value bias = read.total_bias();
  const std::array stacks{read.parts(weights, 4), read.parts(read.of(recurrence_input), 4),
                          read.parts(bias ? bias : weights.like(0).broadcast(weights.size(0)), 4)};
  const std::vector<Value> peepholes = read.parts(read.of(peephole_input), 3);
  std::vector<Value> inputs(Lstm::input_count);
  constexpr std::array order{Lstm::input_gate, Lstm::output_gate, Lstm::forget_gate, Lstm::cell_gate};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t gate = order[i];
    inputs[Lstm::input_weights + gate] = stacks[0][i];
    inputs[Lstm::recurrent_weights + gate] = stacks[1][i];
    inputs[Lstm::biases + gate] = stacks[2][i];
    if (gate != Lstm::cell_gate) inputs[Lstm::peephole(gate)] = peepholes[i];
  }
  inputs[Lstm::output_state] = read.of(state_input);
  inputs[Lstm::cell_state] = read.of(cell_input);
  return {Lstm{read.traversal, squash}, inputs, {Lstm::output_state, Lstm::cell_state}};
}

/// Runs the batch entries one by one, each for its own number of steps. One with no steps ends with
/// states of zero, as in ONNX Runtime; the specification does not say.
std::vector<Term> run_ragged(const Builder& outer, const Cell& cell, Term lengths, bool time_major) {
  const int time_axis = time_major ? 0 : 1;
  std::vector<Value> passed{lengths.cast(DataType::Int64)};
  std::ranges::copy_if(cell.inputs, std::back_inserter(passed),
                       [&](Value input) { return !outer.is_fixed(input); });
  std::vector<Term> results = add_loop(
      outer, lengths.size(0), outer.term({}), passed,
      [&](Builder& builder, Term number, const std::vector<Term>& values) {
        const Term entry = number.expand({0});
        std::vector<Value> inputs;
        for (auto next = values.begin() + 1; const Value input : cell.inputs) {
          const std::optional<Tensor> fixed = outer.known(input);
          inputs.push_back(input ? Value{fixed ? builder.constant(*fixed) : *next++} : Value{});
        }
        for (const std::size_t state : cell.states) {
          if (inputs[state]) inputs[state] = builder.term(inputs[state]).gather(entry);
        }
        const Term sequence = builder.term(inputs[0]).gather(entry, 1 - time_axis);
        const Term length = values[0].gather(entry);
        inputs[0] = sequence.slice(time_axis, builder.list({0}), length);
        Turn turn;
        for (const Term result : builder.steps(cell.op, inputs)) {
          const Term padding =
              builder.concat({builder.list({0}), sequence.size(time_axis) - length, builder.list({0, 0})});
          turn.collected.push_back(turn.collected.empty()
                                       ? result.squeeze(1 - time_axis).then(Pad{}, {padding})
                                       : (length > length.like(0)).select(result, result.like(0)).squeeze(0));
        }
        return turn;
      });
  results[0] = results[0].move_axis(1, time_axis);
  return results;
}

template <Cell (*Read)(const CellReader&)>
void convert_recurrent(const Translation& source) {
  source.ignore({"hidden_size", "activation_alpha", "activation_beta"});
  const Builder& builder = source.builder();
  const bool time_major = !source.flag("layout");
  std::vector<std::vector<Value>> outputs;
  Index direction = 0;
  for (const bool backwards : source.choice<std::vector<bool>>(
           "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}})) {
    Cell cell = Read({source, direction++, backwards});
    cell.inputs[0] = source.input(sequence_input).with_rank(3);
    const Term lengths = source.input(lengths_input);
    const std::vector<Term> results =
        lengths ? run_ragged(builder, cell, lengths, time_major) : builder.steps(cell.op, cell.inputs);
    outputs.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      outputs[i].push_back(results[i].expand({(i == 0 ? 1 : 0) + (time_major ? 0 : 1)}));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    source.bind(builder.concat(outputs[i], (i == 0 ? 1 : 0) + (time_major ? 0 : 1)), i);
}

constexpr Converter recurrent_table[] = {
    {"GRU", convert_recurrent<gru_cell>},
    {"LSTM", convert_recurrent<lstm_cell>},
    {"RNN", convert_recurrent<rnn_cell>},
};

}  // namespace

std::span<const Converter> recurrent_converters() { return recurrent_table; }

}  // namespace gannet::onnx
