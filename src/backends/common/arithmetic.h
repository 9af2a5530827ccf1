// The constants of quantized operators, derived once for every backend. Whether a ratio of scales is
// taken in float or in double changes result bytes, and follows the oracle in each case.
#pragma once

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

  Rescale() = default;
  Rescale(double ratio, const TensorType& result, const Activation& activation = {});

  std::int32_t operator()(std::int32_t sum) const {
    return bounds.clamp(std::int64_t{multiplier(sum)} + zero_point);
  }
};

/// One `Rescale` for each output channel of a quantized Conv or FullyConnected.
std::vector<Rescale> channel_rescales(const Op& op, const Operands& in, const TensorType& result);

/// Quantized Add and Sub bring both inputs to one scale, with 20 bits to spare.
struct AddArithmetic {
  static constexpr int headroom = 20;

  struct Input {
    std::int32_t zero_point = 0;
    Multiplier multiplier;

    std::int32_t operator()(std::int32_t stored) const {
      return multiplier((stored - zero_point) * (1 << headroom));
    }
  };

  AddArithmetic(const Binary& op, const TensorType& a, const TensorType& b, const TensorType& result);

  std::int32_t operator()(std::int32_t a, std::int32_t b) const {
    return rescale(subtracts ? first(a) - second(b) : first(a) + second(b));
  }

  Input first, second;
  bool subtracts;
  Rescale rescale;
};

/// For the product of two inputs, less their zero points.
Rescale product_rescale(const Activation& activation, const TensorType& a, const TensorType& b,
                        const TensorType& result);

/// For a quantized Mean or Sum over `count` elements, less their zero points.
Rescale reduction_rescale(Reduce::Kind kind, Index count, const TensorType& input, const TensorType& result);

/// The 8-bit softmax, in steps of 1/256.
class SoftmaxArithmetic {
 public:
  SoftmaxArithmetic(const Softmax& op, const TensorType& input);

  /// exp(-distance * scale * beta) as a 31-bit fraction, for an element that far below the largest.
  std::int32_t exponential(std::int32_t distance) const;

  /// What an exponential adds to a row's sum, which has 12 integer bits.
  static std::int32_t summand(std::int32_t exponential) { return rounding_shift_right(exponential, 12); }

  /// Turns an exponential into its share of `sum`.
  static Multiplier normalizer(std::int64_t sum);

 private:
  Multiplier multiplier_;
  std::int32_t radius_;
};

/// A rounded average of stored values, with ties away from zero.
constexpr std::int64_t rounded_average(std::int64_t sum, std::int64_t count) {
  return (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
}

}  // namespace gannet
