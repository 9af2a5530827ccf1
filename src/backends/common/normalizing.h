// The arithmetic of quantized operators that scale each row by a function of the row.
#pragma once

#include "backends/common/curve.h"
#include "core/fixed_point.h"
#include "gannet/ops.h"

namespace gannet {

/// The 8-bit softmax, in steps of 1/256.
class SoftmaxArithmetic {
 public:
  SoftmaxArithmetic(const Softmax& op, const TensorType& input);

  /// exp(-distance * scale * beta) as a 31-bit fraction, for an element that far below the largest.
  std::int32_t exponential(std::int32_t distance) const;

  /// The logarithm of that, with `log_fraction_bits` more than a result has.
  std::int32_t exponent(std::int32_t distance) const;
  static constexpr int log_fraction_bits = 22;

  /// The logarithm of an element's share of `sum`, in steps of 1/16.
  std::int32_t logarithm(std::int32_t distance, std::int32_t log_of_sum) const;

  /// What an exponential adds to a row's sum, which has 12 integer bits.
  static std::int32_t summand(std::int32_t exponential) { return rounding_shift_right(exponential, 12); }

  /// Turns an exponential into its share of `sum`.
  static Multiplier normalizer(std::int64_t sum);

 private:
  Multiplier multiplier_;
  std::int32_t radius_;
};

/// The int16 softmax, in steps of 1/32768.
struct WideSoftmaxArithmetic {
  WideSoftmaxArithmetic(const Softmax& op, const TensorType& input);

  /// For an element that far below the largest.
  std::int32_t exponential(std::int32_t distance) const;

  /// Turns an exponential into its share of a sum.
  struct Share {
    explicit Share(std::int64_t sum);

    std::int32_t operator()(std::int32_t exponential) const {
      return ((exponential * factor >> shift) + 1) / 2;
    }

    std::int32_t factor;
    int shift;
  };

  /// From a difference to a position on the curve, less 32767.
  Multiplier to_curve;
  /// exp(x) on [-10, 0].
  const Curve& curve;
};

/// Scales the 8-bit elements of a row, less their zero point, to a length of 128.
struct UnitLength {
  UnitLength(std::int64_t sum_of_squares, DataType type);

  std::int32_t operator()(std::int32_t centered) const { return multiplier(centered * (1 << spare_bits)); }

  /// The oracle's factor of 128 goes into the element for uint8, and into the multiplier for int8.
  int spare_bits;
  Multiplier multiplier;
};

}  // namespace gannet
