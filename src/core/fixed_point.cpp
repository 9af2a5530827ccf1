#include "core/fixed_point.h"

#include <array>
#include <cmath>

namespace gannet {
namespace {

constexpr std::int32_t almost_one = std::numeric_limits<std::int32_t>::max();

std::int32_t to_fixed(double real, int fraction_bits) {
  return saturate<std::int32_t>(std::llround(std::ldexp(real, fraction_bits)));
}

/// exp(x) on [-1/4, 0): a fourth-order Taylor series around -1/8.
std::int32_t exp_of_last_quarter(std::int32_t value) {
  static const std::int32_t exp_center = to_fixed(std::exp(-0.125), 31);
  static const std::int32_t third = to_fixed(1.0 / 3, 31);
  const std::int32_t x = value + (1 << 28);
  const std::int32_t x2 = fraction_multiply(x, x);
  const std::int32_t x3 = fraction_multiply(x2, x);
  const std::int32_t x4 = fraction_multiply(x2, x2);
  const std::int32_t higher_terms =
      rounding_shift_right(fraction_multiply(rounding_shift_right(x4, 2) + x3, third) + x2, 1);
  return exp_center + fraction_multiply(exp_center, x + higher_terms);
}

}  // namespace

Multiplier::Multiplier(double real) {
  constexpr std::int64_t one = std::int64_t{1} << 31;
  if (!std::isfinite(real)) real = std::numeric_limits<float>::max();
  std::int64_t rounded = std::llround(std::frexp(real, &exponent) * one);
  if (rounded == one) {
    rounded /= 2;
    ++exponent;
  }
  mantissa = wrap(rounded);
  if (exponent < -31) *this = {};
}

std::int32_t exp_of_negative(std::int32_t x, int integer_bits) {
  // exp(-1/4), exp(-1/2), ... exp(-16): one factor for each bit of the number of quarters in x.
  static const auto factors = [] {
    std::array<std::int32_t, 7> result{};
    for (int bit = 0; bit < 7; ++bit) result[bit] = to_fixed(std::exp(-std::ldexp(0.25, bit)), 31);
    return result;
  }();
  if (x == 0) return almost_one;
  const int quarter_bit = 29 - integer_bits;
  const std::int32_t rest = (x & ((1 << quarter_bit) - 1)) - (1 << quarter_bit);
  const std::int64_t quarters = (std::int64_t{rest} - x) >> quarter_bit;
  if (quarters >> factors.size() != 0) return 0;
  std::int32_t result = exp_of_last_quarter(saturating_shift_left(rest, integer_bits));
  for (std::size_t bit = 0; bit < factors.size(); ++bit) {
    if ((quarters >> bit & 1) != 0) result = fraction_multiply(result, factors[bit]);
  }
  return result;
}

std::int32_t reciprocal_of_one_plus(std::int32_t x) {
  // Three Newton steps towards 1 / half, with two integer bits, from the best linear guess.
  static const std::int32_t intercept = to_fixed(48.0 / 17, 29);
  static const std::int32_t slope = to_fixed(-32.0 / 17, 29);
  const std::int32_t half = wrap((std::int64_t{x} + almost_one + 1) / 2);
  std::int32_t guess = intercept + fraction_multiply(half, slope);
  for (int step = 0; step < 3; ++step) {
    const std::int32_t error = (1 << 29) - fraction_multiply(half, guess);
    guess += saturating_shift_left(fraction_multiply(guess, error), 2);
  }
  return saturating_shift_left(guess, 1);
}

}  // namespace gannet
