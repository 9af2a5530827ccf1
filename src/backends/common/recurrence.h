// What the recurrent kernels of every backend have in common.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "backends/common/arithmetic.h"
#include "gannet/backend.h"

namespace gannet {

float squash(Squash kind, float x);

/// Zero means no limit.
constexpr Activation clip_range(float limit) { return limit > 0 ? Activation{-limit, limit} : Activation{}; }

/// The real values of a float vector, or of an int8 one with `scale`.
struct RealVector {
  float operator[](Index i) const {
    return is_int8 ? static_cast<float>(reinterpret_cast<const std::int8_t*>(data)[i]) * scale
                   : reinterpret_cast<const float*>(data)[i];
  }

  /// An absent input reads as null.
  static RealVector of(const Operands& in, std::size_t index) {
    return in.has(index)
               ? RealVector{in.data(index), in[index].is_quantized(), in[index].quantization.scale()}
               : RealVector{};
  }

  /// The same input, in the memory of a call.
  RealVector at(const std::byte* elements) const { return {elements, is_int8, scale}; }

  const std::byte* data = nullptr;
  bool is_int8 = false;
  float scale = 1;
};

/// Copies a state input, which may be absent or shared by the whole batch, to rows of a kernel's own.
class InitialState {
 public:
  InitialState(const Operands& in, std::size_t input, const TensorType& result)
      : input_(input),
        batch_(result.shape[0]),
        row_bytes_(result.shape[1] * static_cast<Index>(size_of(result.data_type))),
        step_(in.has(input) && in[input].shape[0] != 1 ? row_bytes_ : 0) {}

  void copy_row(const Call& call, Index entry, void* to) const;

  /// All the rows, densely.
  void copy(const Call& call, std::byte* to) const {
    for (Index entry = 0; entry < batch_; ++entry) copy_row(call, entry, to + entry * row_bytes_);
  }

 private:
  std::size_t input_;
  Index batch_, row_bytes_, step_;
};

/// The sizes and options of an Lstm whose shapes are known.
struct LstmForm {
  explicit LstmForm(const Operands& in);

  Index features, cells, units;
  /// 1 if the input gate is coupled to the forget gate.
  std::size_t first_gate;
  bool has_peepholes, has_norms, has_projection;
};

/// The constants of an int8 or uint8 Lstm. Gates have three integer bits before their activation.
struct LstmArithmetic {
  static constexpr int gate_integer_bits = 3;

  struct Gate {
    Multiplier input, recurrent, peephole, norm;
    /// The variance that stands in for zero.
    std::int32_t least_variance = 1;
  };

  LstmArithmetic(const Lstm& op, const Operands& in);

  /// Which peephole weight applies to a cell of a batch entry, if any.
  std::optional<Index> peephole_of(Index entry, Index cell) const;

  /// For `Lstm::peepholes_wrap_at_units`; 0 if it has no effect.
  Index peephole_period = 0;
  Index cells, entries_in_step = 1;
  /// The uint8 arithmetic, which rounds the two products of a gate together, by `Gate::input`. Both of
  /// those roundings take ties up, as the matrix library that the oracle uses for this kernel does on x86-64.
  bool is_basic;
  std::array<Gate, Lstm::gate_count> gates;
  int cell_integer_bits;
  std::int32_t cell_limit = std::numeric_limits<std::int16_t>::max();
  bool clips_cell = false;
  Rescale hidden, projection;
};

/// What a layer norm subtracts from 1024 times each element, and what it then multiplies by.
struct NormStatistics {
  std::int32_t mean;
  Multiplier inverse_deviation;
};

NormStatistics norm_statistics(const std::int16_t* values, Index count, std::int32_t least_variance);

/// The part of an Svdf after the feature product: it has little arithmetic, so the backends share it.
class SvdfMemory {
 public:
  SvdfMemory(const Svdf& op, const Operands& in, std::span<const TensorType> out);

  /// Writes one batch entry's results, from its features: floats, or int32 sums.
  void advance(const Call& call, Index entry, const void* features) const;

 private:
  template <class T, class Newest, class Weight, class Finish>
  void filter(const Call& call, Index entry, const Newest& newest, const Weight& weight,
              const Finish& finish) const;

  Svdf op_;
  InitialState state_;
  Index filters_, memory_;
  bool is_integer_;
  RealVector time_weights_;
  Multiplier to_state_;
  Rescale to_result_;
};

}  // namespace gannet
