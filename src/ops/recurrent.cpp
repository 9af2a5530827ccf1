#include "gannet/ops/recurrent.h"

#include <cmath>

#include "core/quantization.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {
namespace {

constexpr std::array<std::string_view, Lstm::gate_count> gate_names{"input", "forget", "cell", "output"};

void require_symmetric(const TensorType& type, std::string_view role, DataType wanted) {
  require_type(type, role, {wanted});
  require_per_tensor(type, role);
  require(type.quantization.zero_point() == 0, "{} must have zero point 0, but is {}", role, type);
}

/// For a float cell: inputs [first, last) are of the input's type, or else int8 if they `may_be_hybrid`.
void require_real(const Operands& in, std::size_t first, std::size_t last, bool may_be_hybrid) {
  require_type(in[0], "the input", {DataType::Float32, DataType::Float16});
  for (std::size_t i = first; i < last; ++i) {
    if (!in.has(i)) continue;
    const std::string role = fmt::format("input {}", i);
    if (may_be_hybrid && in[i].data_type == DataType::Int8) {
      require_symmetric(in[i], role, DataType::Int8);
    } else {
      require_type(in[i], role, {in[0].data_type});
    }
  }
}

void set_real(const Operands& in, Results out) {
  for (TensorType& result : out) result = {in[0].data_type};
}

void require_state(const Operands& in, std::size_t index, std::string_view role, Index batch, Index size) {
  if (in.has(index) && !in[index].shape.agrees_with({1, size})) require_shape(in, index, role, {batch, size});
}

/// The number of rows of a matrix that multiplies the input.
Index rows_for_input(const Operands& in, std::size_t index) {
  const Shape& input = in[0].shape;
  require(input.rank() == 2 || input.rank() == 3, "the input must have rank 2 or 3, but has shape {}", input);
  require_shape(in, index, "the input's weights", {unknown, input.back()});
  require(in[index].shape.count() != 0, "the input's weights are empty");
  return in[index].shape[0];
}

Shape with_features(Shape input, Index features) {
  input[input.rank() - 1] = features;
  return input;
}

void check_lstm_options(const Operands& in) {
  const bool has_input_gate = in.has(Lstm::input_weights);
  for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate) {
    const bool exists = gate != Lstm::input_gate || has_input_gate;
    const auto expect = [&](std::size_t index, bool wanted, std::string_view what) {
      // Converters leave parts of a coupled input gate in place.
      require(in.has(index) == wanted || !exists, "the {} gate's {} must be {}", gate_names[gate], what,
              wanted ? "given" : "absent, like the forget gate's");
    };
    expect(Lstm::input_weights + gate, true, "input weights");
    expect(Lstm::recurrent_weights + gate, true, "recurrent weights");
    expect(Lstm::biases + gate, true, "bias");
    expect(Lstm::norm_weights + gate, in.has(Lstm::norm_weights + 1), "norm weights");
    if (gate != Lstm::cell_gate) expect(Lstm::peephole(gate), in.has(Lstm::peephole(1)), "peephole weights");
  }
  require(has_input_gate || !in.has(Lstm::recurrent_weights), "the input gate has recurrent weights only");
  require(in.has(Lstm::projection_weights) || !in.has(Lstm::projection_bias),
          "the projection has a bias only");
}

void check_hidden(const Quantization& hidden, DataType type) try {
  require(!hidden.is_per_channel(), "it cannot have {} scales", hidden.scales.size());
  check_type({type, Shape::any(), hidden});
} catch (const Error& cause) {
  throw cause.within("the cell's output");
}

void check_int8_lstm(const Lstm& op, const Operands& in) {
  const auto require_each = [&](std::size_t first, std::size_t last, std::string_view role, DataType type) {
    for (std::size_t i = first; i < last; ++i) {
      if (in.has(i)) require_symmetric(in[i], role, type);
    }
  };
  require_each(Lstm::input_weights, Lstm::peepholes, "a weight matrix", DataType::Int8);
  require_each(Lstm::projection_weights, Lstm::projection_bias, "the projection", DataType::Int8);
  require_each(Lstm::peepholes, Lstm::biases, "a peephole", DataType::Int16);
  require_each(Lstm::norm_weights, Lstm::input_count, "a norm's weights", DataType::Int16);
  const float cell_scale = in[Lstm::cell_state].quantization.scale();
  const float octaves = std::log2(cell_scale);
  require(std::abs(octaves - std::round(octaves)) < 1e-3F && octaves > -15.5F && octaves < -8.5F,
          "the cell state's scale must be a power of two from 2^-15 to 2^-9, but is {}", cell_scale);
  for (std::size_t gate = in.has(Lstm::input_weights) ? 0 : 1; gate < Lstm::gate_count; ++gate) {
    require(!in.has(Lstm::norm_weights + gate) || op.gate_scales[gate] > 0,
            "the {} gate's norm needs a scale", gate_names[gate]);
  }
  require(!op.hidden.empty() || !in.has(Lstm::projection_weights), "the cell's output needs a scale");
}

void check_uint8_lstm(const Lstm& op, const Operands& in) {
  require(in.has(Lstm::input_weights) && !in.has(Lstm::peephole(1)) && !in.has(Lstm::projection_weights) &&
              !in.has(Lstm::norm_weights + 1) && op.cell_clip == 0,
          "a uint8 LSTM takes no coupled gates, peepholes, projection, norms or clipping");
  for (std::size_t i = Lstm::input_weights; i < Lstm::peepholes; ++i) {
    require_like(in[i], "a weight matrix", in[0]);
    require(in[i].quantization == in[Lstm::input_weights].quantization, "the matrices must share one scale");
  }
  for (const std::size_t i : {Lstm::input, Lstm::output_state}) {
    require(in[i].quantization == Quantization{1.0F / 128, 128},
            "input {} must have scale 1/128 and zero point 128, but is {}", i, in[i]);
  }
  require(std::abs(in[Lstm::cell_state].quantization.scale() * 2048 - 1) < 1e-3F,
          "the cell state's scale must be 2^-11");
}

/// For Rnn and Gru, whose inputs are alike but for the number of parts in each matrix.
Shapes stacked_shapes(const Operands& in, const Traversal& traversal, Index parts) {
  const Index rows = rows_for_input(in, Gru::input_weights);
  require(may_divide(parts, rows), "{} rows of weights do not split into {} parts", rows, parts);
  const Index units = size_quotient(rows, parts);
  const Index batch = Sequence{traversal, in[0].shape}.batch;
  require_shape(in, Gru::recurrent_weights, "the recurrent weights", {rows, units});
  require_shape(in, Gru::bias, "the bias", {rows});
  require_shape(in, Gru::recurrent_bias, "the recurrent bias", {rows});
  require_state(in, Gru::state, "the state", batch, units);
  return {with_features(in[0].shape, units), {batch, units}};
}

void stacked_types(const Operands& in, Results out) {
  require_real(in, 1, 3, true);
  require_real(in, 3, in.size(), false);
  set_real(in, out);
}

}  // namespace

Sequence::Sequence(const Traversal& traversal, const Shape& input) : traversal(traversal), batch(input[0]) {
  if (input.rank() == 2) return;
  steps = input[traversal.time_major ? 0 : 1];
  batch = input[traversal.time_major ? 1 : 0];
}

void Lstm::types(const Operands& in, Results out) const {
  check_lstm_options(in);
  require(cell_clip >= 0 && projection_clip >= 0, "a clipping limit cannot be negative");
  require_float_or_quantized(in[0], "the input");
  require(in[0].data_type != DataType::Int16, "the input cannot be int16");
  if (is_float(in[0].data_type)) {
    require_real(in, input_weights, biases, true);
    require_real(in, biases, projection_weights, false);
    require_real(in, projection_weights, projection_bias, true);
    require_real(in, projection_bias, input_count, false);
    return set_real(in, out);
  }
  require(in.has(output_state) && in.has(cell_state), "an integer LSTM needs both states");
  require(squash == Squash::Tanh, "an integer LSTM takes no other activation than tanh");
  require_like(in[output_state], "the output state", in[0]);
  require_symmetric(in[cell_state], "the cell state", DataType::Int16);
  for (std::size_t i = biases; i <= projection_bias; ++i) {
    if (in.has(i) && i != projection_weights) require_type(in[i], "a bias", {DataType::Int32});
  }
  check_hidden(hidden, in[0].data_type);
  in[0].data_type == DataType::Int8 ? check_int8_lstm(*this, in) : check_uint8_lstm(*this, in);
  out[0] = out[1] = {in[0].data_type, Shape::any(), in[output_state].quantization};
  out[2] = {DataType::Int16, Shape::any(), in[cell_state].quantization};
}

Shapes Lstm::shapes(const Operands& in) const {
  const Index cells = rows_for_input(in, input_weights + 1);
  require_shape(in, projection_weights, "the projection", {unknown, cells});
  const Index units = in.has(projection_weights) ? in[projection_weights].shape[0] : cells;
  require(units != 0, "the projection is empty");
  const Index batch = Sequence{traversal, in[0].shape}.batch;
  for (std::size_t gate = in.has(input_weights) ? 0 : 1; gate < gate_count; ++gate) {
    require_shape(in, input_weights + gate, "each gate's input weights", {cells, in[0].shape.back()});
    require_shape(in, recurrent_weights + gate, "each gate's recurrent weights", {cells, units});
    for (const std::size_t vector : {peephole(gate), biases + gate, norm_weights + gate}) {
      require_shape(in, vector, "each bias, peephole and norm", {cells});
    }
  }
  require_shape(in, projection_bias, "the projection's bias", {units});
  require_state(in, output_state, "the output state", batch, units);
  require_state(in, cell_state, "the cell state", batch, cells);
  return {with_features(in[0].shape, units), {batch, units}, {batch, cells}};
}

void Rnn::types(const Operands& in, Results out) const { stacked_types(in, out); }

Shapes Rnn::shapes(const Operands& in) const { return stacked_shapes(in, traversal, 1); }

void Gru::types(const Operands& in, Results out) const { stacked_types(in, out); }

Shapes Gru::shapes(const Operands& in) const { return stacked_shapes(in, traversal, 3); }

void Svdf::types(const Operands& in, Results out) const {
  require(rank > 0, "the rank must be positive, but is {}", rank);
  if (in[0].data_type != DataType::Int8) return stacked_types(in, out);
  require(in.has(state) && squash == Squash::None, "an integer SVDF needs a state, and takes no activation");
  require_per_tensor(in[0], "the input");
  require_like(out[0], "the result", in[0]);
  require_symmetric(in[feature_weights], "the feature weights", DataType::Int8);
  require_symmetric(in[time_weights], "the time weights", DataType::Int16);
  require_symmetric(in[state], "the state", DataType::Int16);
  if (in.has(bias)) require_type(in[bias], "the bias", {DataType::Int32});
  out[1] = {DataType::Int16, Shape::any(), in[state].quantization};
}

Shapes Svdf::shapes(const Operands& in) const {
  require_rank(in[0], "the input", 2);
  const Index filters = rows_for_input(in, feature_weights);
  require(may_divide(rank, filters), "{} filters do not split into units of rank {}", filters, rank);
  require_shape(in, time_weights, "the time weights", {filters, unknown});
  const Index state_size = in[time_weights].shape.count();
  require(state_size != 0, "the time weights are empty");
  const Index batch = in[0].shape[0];
  require_shape(in, bias, "the bias", {size_quotient(filters, rank)});
  require_state(in, state, "the state", batch, state_size);
  return {{batch, size_quotient(filters, rank)}, {batch, state_size}};
}

}  // namespace gannet
