// The constants of quantized operators, derived once for every backend. Whether a ratio of scales is
// taken in float or in double changes result bytes, and follows the oracle in each case.
#pragma once

#include <optional>
#include <vector>

#include "core/fixed_point.h"
#include "core/quantization.h"
#include "gannet/ops.h"

namespace gannet {

/// The stored values of `type` that an activation lets through.
Bounds activation_bounds(const Activation& activation, const TensorType& type);

/// NaN passes through.
inline float activate(float value, const Activation& activation) {
  return std::min(std::max(value, activation.min), activation.max);
}

/// From an accumulator to a stored result.
struct Rescale {
  Multiplier multiplier;
  std::int32_t zero_point = 0;
  Bounds bounds;
  /// Set for `RoundingRule::TiesToEven`, in place of the multiplier.
  std::optional<float> factor;

  Rescale() = default;
  Rescale(double ratio, const TensorType& result, const Activation& activation = {});

  std::int32_t operator()(std::int32_t sum) const {
    if (factor) return quantize(nearest_even(static_cast<float>(sum) * *factor), 1, zero_point, bounds);
    return bounds.clamp(std::int64_t{multiplier(sum)} + zero_point);
  }

  /// For the 64-bit sums of int16 layers.
  std::int32_t wide(std::int64_t sum) const {
    return bounds.clamp(std::int64_t{multiplier.wide(sum)} + zero_point);
  }
};

/// One `Rescale` for each output channel of a quantized Conv or FullyConnected.
std::vector<Rescale> channel_rescales(const Op& op, const Operands& in, const TensorType& result);

/// For a quantized MatMul.
Rescale matrix_rescale(const MatMul& op, const Operands& in, const TensorType& result);

/// Quantized Add, Sub and SquaredDifference bring both inputs to one scale, with some bits to spare.
struct AddArithmetic {
  /// For an 8-bit sum or difference.
  static constexpr int headroom = 20;

  struct Input {
    std::int32_t zero_point = 0;
    int spare_bits = headroom;
    Multiplier multiplier;

    std::int32_t operator()(std::int32_t stored) const {
      return multiplier((stored - zero_point) * (1 << spare_bits));
    }
  };

  AddArithmetic(const Binary& op, const TensorType& a, const TensorType& b, const TensorType& result);

  std::int32_t operator()(std::int32_t a, std::int32_t b) const {
    const std::int32_t sum = kind == Binary::Kind::Add ? first(a) + second(b) : first(a) - second(b);
    return rescale(kind == Binary::Kind::SquaredDifference ? sum * sum : sum);
  }

  Input first, second;
  Binary::Kind kind;
  Rescale rescale;
};

/// For the product of two inputs, less their zero points.
Rescale product_rescale(const Activation& activation, const TensorType& a, const TensorType& b,
                        const TensorType& result);

/// The multipliers of a quantized sum, difference or product. A sum scales each input, then the result. Prelu
/// scales by `first` at and above zero.
struct BinaryScalings {
  BinaryScalings(const Binary& op, const Operands& in, const TensorType& type);

  int spare_bits = 0;
  Multiplier first, second, result;
};

/// The reduced axes [first, last) of a Reduce, if they are neighbours.
std::optional<std::pair<int, int>> reduced_range(const Operands& in);

/// For a quantized Mean or Sum over `count` elements, less their zero points.
Rescale reduction_rescale(Reduce::Kind kind, Index count, const TensorType& input, const TensorType& result);

/// Quantized bytes are compared as this times 256 times (stored - zero point): real values with 8 fraction
/// bits, or relative to the larger scale if that is too large.
Multiplier comparison_multiplier(const Operands& in, std::size_t input);

/// A rounded average of stored values, with ties away from zero.
constexpr std::int64_t rounded_average(std::int64_t sum, std::int64_t count) {
  return (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
}

}  // namespace gannet
