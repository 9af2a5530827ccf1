// Recurrent operators take their states as inputs and give the new ones as results. The input is one step
// [batch, features] or a sequence of them, and the first result has the same form. A state has shape
// [batch, size], or [1, size] to start every batch entry alike. An absent float state is zero.
//
// With float input, the weight matrices may be int8 ("hybrid"), as for `FullyConnected`.
#pragma once

#include <array>

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// The nonlinearity of a recurrent cell.
enum class Squash : std::uint8_t { Tanh, Logistic, Relu, Relu6, ReluMinusOneToOne, None };

struct Traversal {
  /// A sequence is [steps, batch, features], and not [batch, steps, features].
  bool time_major = false;
  /// Runs from the last step to the first. Each result stays at the position of its input.
  bool backwards = false;
};

/// A traversal of an input of known shape.
struct Sequence {
  Sequence(const Traversal& traversal, const Shape& input);

  /// The row of the input, and of the result, that batch entry `entry` has at its turn number `turn`.
  Index row(Index turn, Index entry) const {
    const Index step = traversal.backwards ? steps - 1 - turn : turn;
    return traversal.time_major ? step * batch + entry : entry * steps + step;
  }

  Traversal traversal;
  Index steps = 1;
  Index batch;
};

/// Results: the outputs of all steps, the last output, and the last cell state.
///
/// The input's type chooses the arithmetic:
///   float  any option
///   int8   int8 matrices and output state; int16 cell state, peepholes and norm weights; int32 biases
///   uint8  uint8 matrices of one scale, and no option; the input and output have scale 1/128 and zero point
///          128, and the int16 cell state has scale 2^-11
struct Lstm {
  enum Gate : std::uint8_t { input_gate, forget_gate, cell_gate, output_gate, gate_count };

  /// Positions of the inputs. Those that come in fours are in the order of `Gate`. Without the input gate's
  /// (CIFG), that gate is one minus the forget gate. Peepholes, projection and norms are optional.
  enum Input : std::uint8_t {
    input = 0,
    input_weights = 1,
    recurrent_weights = 5,
    /// Of the input, forget and output gates.
    peepholes = 9,
    biases = 12,
    projection_weights = 16,
    projection_bias = 17,
    output_state = 18,
    cell_state = 19,
    norm_weights = 20,
    input_count = 24,
  };

  static constexpr std::string_view name = "Lstm";
  static constexpr Signature signature{.optional_inputs = input_count - 1};

  Traversal traversal{};
  Squash squash = Squash::Tanh;
  /// Zero means no limit.
  float cell_clip = 0, projection_clip = 0;
  /// Hybrid only.
  bool asymmetric_inputs = false;
  /// int8 only: the scale of each gate before its norm (2^-12 if 0), and of the cell's output before the
  /// projection. Without a projection, `hidden` defaults to the output's quantization.
  std::array<float, gate_count> gate_scales{};
  Quantization hidden{};
  /// int8 only, as in TFLite and NNAPI: with a projection to fewer units than cells, the peepholes reach only
  /// the first batch * units cells, counted across the batch, and their weights repeat every `units`.
  /// A batch-major sequence counts as batches of one.
  bool peepholes_wrap_at_units = false;

  static std::size_t results() { return 3; }

  /// The position of a gate's peephole weights. The cell gate has none, and gets a position past the end.
  static constexpr std::size_t peephole(std::size_t gate) {
    return gate == cell_gate ? std::size_t{input_count} : peepholes + (gate == output_gate ? 2 : gate);
  }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// state = squash(W x + R state + bias). Results: the states after all steps, and the last.
struct Rnn {
  enum Input : std::uint8_t { input, input_weights, recurrent_weights, bias, state };

  static constexpr std::string_view name = "Rnn";
  static constexpr Signature signature{.required_inputs = 3, .optional_inputs = 2};

  Traversal traversal{};
  Squash squash = Squash::Tanh;
  bool asymmetric_inputs = false;

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// A gated recurrent unit. The weights [3 * units, ...] and biases stack the update, reset and candidate
/// parts in that order. Results: the states after all steps, and the last.
struct Gru {
  enum Input : std::uint8_t { input, input_weights, recurrent_weights, bias, state, recurrent_bias };

  static constexpr std::string_view name = "Gru";
  static constexpr Signature signature{.required_inputs = 3, .optional_inputs = 3};

  Traversal traversal{};
  /// The reset gate scales the candidate's recurrent product, as in Keras and PyTorch, and not the state.
  bool reset_after = true;
  bool asymmetric_inputs = false;

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// One step of a low-rank filter over time. Feature weights [filters, features] map the input to the newest
/// entry of each filter's memory; time weights [filters, memory] weigh the entries; and each `rank` filters
/// add up to one unit. The state is [batch, filters * memory]. Results: [batch, units], and the new state.
/// In integers: int8 input, feature weights and result; int16 time weights and state; no squash.
struct Svdf {
  enum Input : std::uint8_t { input, feature_weights, time_weights, bias, state };

  static constexpr std::string_view name = "Svdf";
  static constexpr Signature signature{.required_inputs = 3, .optional_inputs = 2};

  int rank = 1;
  Squash squash = Squash::None;
  bool asymmetric_inputs = false;
  /// The memories move along after a step, as in NNAPI, and not before it. Each then ends in a zero.
  bool shifts_after = false;

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
