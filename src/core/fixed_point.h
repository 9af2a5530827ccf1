// The integer arithmetic that defines Gannet's quantized results. It follows gemmlowp's definitions, as
// TensorFlow Lite's reference kernels use them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace gannet {

template <class T>
constexpr T saturate(std::int64_t value) {
  return static_cast<T>(
      std::clamp<std::int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

/// Arithmetic modulo 2^32, which is what the oracle's int32 accumulators do.
constexpr std::int32_t wrap(std::int64_t value) { return static_cast<std::int32_t>(value); }

/// The product of two fractions in [-1, 1), with ties rounded up.
template <class T>
constexpr T fraction_multiply(T a, T b) {
  constexpr int bits = std::numeric_limits<T>::digits;
  return saturate<T>((std::int64_t{a} * b + (std::int64_t{1} << (bits - 1))) >> bits);
}

/// value / 2^shift, with ties rounded away from zero.
constexpr std::int32_t rounding_shift_right(std::int32_t value, int shift) {
  if (shift == 0) return value;
  shift = std::min(shift, 62);
  return wrap((std::int64_t{value} + (std::int64_t{1} << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift);
}

template <class T>
constexpr T saturating_shift_left(T value, int shift) {
  return saturate<T>(std::int64_t{value} << std::min(shift, 31));
}

/// The real number `mantissa` * 2^(`exponent` - 31).
struct Multiplier {
  Multiplier() = default;
  /// The nearest multiplier. Anything below 2^-32 becomes zero.
  explicit Multiplier(double real);

  /// Shift counts wrap at 32, as they do in the oracle on x86-64 and Arm.
  constexpr int left_shift() const { return exponent > 0 ? exponent % 32 : 0; }

  constexpr int right_shift() const { return exponent > 0 ? 0 : -exponent; }

  /// Multiplies with two roundings: one after the product, and one after the shift.
  constexpr std::int32_t operator()(std::int32_t value) const {
    return rounding_shift_right(fraction_multiply(wrap(std::int64_t{value} << left_shift()), mantissa),
                                right_shift());
  }

  bool operator==(const Multiplier&) const = default;

  std::int32_t mantissa = 0;
  int exponent = 0;
};

/// exp(x) as a 31-bit fraction, for x <= 0 with `integer_bits` integer bits.
std::int32_t exp_of_negative(std::int32_t x, int integer_bits);

/// 1 / (1 + x), where x and the result are 31-bit fractions and x >= 0.
std::int32_t reciprocal_of_one_plus(std::int32_t x);

}  // namespace gannet
