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

/// The same by a branch, which keeps the clamp out of a long chain of dependent steps.
template <class T>
constexpr T saturate_rarely(std::int64_t value) {
  if (__builtin_expect_with_probability(static_cast<T>(value) == value, 1, 1.0)) return static_cast<T>(value);
  return saturate<T>(value);
}

/// Arithmetic modulo 2^32, which is what the oracle's int32 accumulators do.
constexpr std::int32_t wrap(std::int64_t value) { return static_cast<std::int32_t>(value); }

/// The product of two fractions in [-1, 1), with ties rounded up.
template <class T>
constexpr T fraction_multiply(T a, T b) {
  constexpr int bits = std::numeric_limits<T>::digits;
  return saturate_rarely<T>((std::int64_t{a} * b + (std::int64_t{1} << (bits - 1))) >> bits);
}

/// value / 2^shift, with ties rounded away from zero.
constexpr std::int32_t rounding_shift_right(std::int32_t value, int shift) {
  if (shift == 0) return value;
  shift = std::min(shift, 62);
  return wrap((std::int64_t{value} + (std::int64_t{1} << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift);
}

template <class T>
constexpr T saturating_shift_left(T value, int shift) {
  return saturate_rarely<T>(std::int64_t{value} << std::min(shift, 31));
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

  constexpr std::int16_t wide_mantissa() const {
    return saturate<std::int16_t>((std::int64_t{mantissa} + 32768) >> 16);
  }

  constexpr int wide_shift() const { return std::max(15 - exponent, 1); }

  /// For a sum of up to 48 bits. It rounds once, but keeps only 16 bits of the mantissa.
  constexpr std::int32_t wide(std::int64_t value) const {
    const int shift = wide_shift();
    const auto product = static_cast<std::uint64_t>(value) * wide_mantissa();
    return wrap(static_cast<std::int64_t>(product + (std::uint64_t{1} << (shift - 1))) >> shift);
  }

  bool operator==(const Multiplier&) const = default;

  std::int32_t mantissa = 0;
  int exponent = 0;
};

/// The constants of the functions below, as fractions of `T`.
template <class T>
struct SeriesConstants {
  static constexpr T nearest(double real, int integer_bits = 0) {
    const double scaled =
        real * static_cast<double>(std::int64_t{1} << (std::numeric_limits<T>::digits - integer_bits));
    return static_cast<T>(scaled + (real < 0 ? -0.5 : 0.5));
  }

  static constexpr T one_eighth = nearest(0.125);
  static constexpr T one_third = nearest(1.0 / 3);
  static constexpr T exp_minus_eighth = nearest(0.8824969025845955);
  /// exp(-1/4), exp(-1/2), ... exp(-16): one factor for each bit of a number of quarters.
  static constexpr T exp_factors[] = {nearest(0.7788007830714049),   nearest(0.6065306597126334),
                                      nearest(0.36787944117144233),  nearest(0.1353352832366127),
                                      nearest(0.01831563888873418),  nearest(3.3546262790251185e-4),
                                      nearest(1.1253517471925912e-7)};
  /// With two integer bits: one, and the best linear guess at 1 / x on [1/2, 1].
  static constexpr T one = nearest(1, 2);
  static constexpr T intercept = nearest(48.0 / 17, 2);
  static constexpr T slope = nearest(-32.0 / 17, 2);
};

// These exist for int16 and int32. Their results are fractions.

/// exp(x) for x <= 0.
template <class T>
T exp_of_negative(T x, int integer_bits);

/// 1 / (1 + x) for a fraction x >= 0.
template <class T>
T reciprocal_of_one_plus(T x);

std::int16_t fixed_logistic(std::int16_t x, int integer_bits);
std::int16_t fixed_tanh(std::int16_t x, int integer_bits);

/// The logarithm of x >= 1, which has 12 integer bits. The result has 5.
std::int32_t fixed_log(std::int32_t x);

/// The same in two halves, which overlap better when many logarithms are taken.
struct UnfinishedLog {
  static UnfinishedLog of(std::int32_t x);

  std::int32_t finish() const;

  /// Half the logarithm is whole + numerator / (1 + excess).
  std::int32_t whole, numerator, excess;
};

/// 1 / sqrt(x) for x >= 0.
Multiplier inverse_square_root(std::int32_t x);

}  // namespace gannet
