#include "core/fixed_point.h"

#include <bit>
#include <cmath>

namespace gannet {
namespace {

template <class T>
constexpr T almost_one = std::numeric_limits<T>::max();

/// exp(x) on [-1/4, 0): a fourth-order Taylor series around -1/8.
template <class T>
T exp_of_last_quarter(T value) {
  using Constants = SeriesConstants<T>;
  const T x = value + Constants::one_eighth;
  const T x2 = fraction_multiply(x, x);
  const T x3 = fraction_multiply(x2, x);
  const T x4 = fraction_multiply(x2, x2);
  const T higher_terms = rounding_shift_right(
      fraction_multiply<T>(rounding_shift_right(x4, 2) + x3, Constants::one_third) + x2, 1);
  return saturate<T>(std::int64_t{Constants::exp_minus_eighth} +
                     fraction_multiply<T>(Constants::exp_minus_eighth, x + higher_terms));
}

/// 2 / (1 + x) with two integer bits, by three Newton steps.
template <class T>
T twice_reciprocal_of_one_plus(T x) {
  using Constants = SeriesConstants<T>;
  const auto half = static_cast<T>((std::int64_t{x} + almost_one<T> + 1) / 2);
  T guess = Constants::intercept + fraction_multiply(half, Constants::slope);
  for (int step = 0; step < 3; ++step) {
    guess += saturating_shift_left(
        fraction_multiply<T>(guess, Constants::one - fraction_multiply(half, guess)), 2);
  }
  return guess;
}

std::int16_t negative_magnitude(std::int16_t x) { return static_cast<std::int16_t>(-std::abs(x)); }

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

template <class T>
T exp_of_negative(T x, int integer_bits) {
  if (x == 0) return almost_one<T>;
  const int quarter_bit = std::numeric_limits<T>::digits - 2 - integer_bits;
  const T rest = (x & ((1 << quarter_bit) - 1)) - (1 << quarter_bit);
  std::int64_t quarters = (std::int64_t{rest} - x) >> quarter_bit;
  T result = exp_of_last_quarter(saturating_shift_left(rest, integer_bits));
  for (const T factor : SeriesConstants<T>::exp_factors) {
    if (quarters % 2 != 0) result = fraction_multiply(result, factor);
    quarters /= 2;
  }
  return quarters == 0 ? result : 0;
}

template <class T>
T reciprocal_of_one_plus(T x) {
  return saturating_shift_left(twice_reciprocal_of_one_plus(x), 1);
}

template std::int32_t exp_of_negative(std::int32_t, int);
template std::int32_t reciprocal_of_one_plus(std::int32_t);

std::int16_t fixed_logistic(std::int16_t x, int integer_bits) {
  if (x == 0) return 1 << 14;
  const std::int16_t upper = reciprocal_of_one_plus(exp_of_negative(negative_magnitude(x), integer_bits));
  return static_cast<std::int16_t>(x > 0 ? upper : almost_one<std::int16_t> - upper);
}

std::int16_t fixed_tanh(std::int16_t x, int integer_bits) {
  if (x == 0) return 0;
  // With one more integer bit, the same bits stand for 2x.
  const std::int16_t ratio =
      twice_reciprocal_of_one_plus(exp_of_negative(negative_magnitude(x), integer_bits + 1));
  const auto magnitude = saturate<std::int16_t>(std::int64_t{ratio - SeriesConstants<std::int16_t>::one} * 4);
  return static_cast<std::int16_t>(x > 0 ? magnitude : -magnitude);
}

UnfinishedLog UnfinishedLog::of(std::int32_t x) {
  const auto times = fraction_multiply<std::int32_t>;
  const auto constant = [](double real) { return SeriesConstants<std::int32_t>::nearest(real); };
  const auto headroom = [](std::int32_t value) {
    return std::countl_zero(static_cast<std::uint32_t>(value)) - 1;
  };
  constexpr double fourth_root_of_two = 1.189207115002721;
  const std::int32_t root_half = constant(0.7071067811865476);
  const std::int32_t center = constant(1 / fourth_root_of_two);
  // x = r * 2^(octaves + 1/4), where r is in [sqrt(1/2), 1) and the octaves count in halves.
  const int plain = headroom(x);
  const int shrunk = headroom(times(x, root_half));
  const std::int32_t r = std::min(saturating_shift_left(times(saturating_shift_left(x, plain), root_half), 1),
                                  saturating_shift_left(x, shrunk));
  const std::int32_t octaves = std::max(4 * (11 - plain) + 1, 4 * (12 - shrunk) - 1) * (1 << 23);
  // A rational approximation of log(r / center).
  const auto p = static_cast<std::int32_t>((std::int64_t{r} + center + 1) / 2);
  const std::int32_t q = 2 * (r - center);
  const std::int32_t square = times(q, q);
  const std::int32_t numerator =
      times(q, r) + times(times(q, square), constant(11.0 / 240 * fourth_root_of_two));
  const std::int32_t excess = times(p, constant(2 / fourth_root_of_two - fourth_root_of_two) + q +
                                           times(constant(fourth_root_of_two / 20), square)) +
                              times(constant(fourth_root_of_two / 4), q);
  return {times(octaves, constant(0.6931471805599453)), rounding_shift_right(numerator, 6), excess};
}

std::int32_t UnfinishedLog::finish() const {
  return saturating_shift_left(whole + fraction_multiply(numerator, reciprocal_of_one_plus(excess)), 1);
}

std::int32_t fixed_log(std::int32_t x) { return UnfinishedLog::of(x).finish(); }

Multiplier inverse_square_root(std::int32_t x) {
  Multiplier result;
  result.mantissa = almost_one<std::int32_t>;
  if (x <= 1) return result;
  // Scale by a power of four into [2^27, 2^29), then take five Newton steps with three integer bits.
  int shift = 11;
  for (; x >= 1 << 29; x /= 4) ++shift;
  const int pairs = (std::countl_zero(static_cast<std::uint32_t>(x)) - 1) / 2 - 1;
  shift -= pairs;
  const std::int32_t half_input = rounding_shift_right((x << (2 * pairs)) >> 1, 1);
  std::int32_t guess = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const std::int32_t cube =
        saturating_shift_left(fraction_multiply(fraction_multiply(guess, guess), guess), 6);
    guess = saturating_shift_left(fraction_multiply(3 << 27, guess) - fraction_multiply(half_input, cube), 3);
  }
  result.mantissa = fraction_multiply(guess, SeriesConstants<std::int32_t>::nearest(0.7071067811865476))
                    << std::max(-shift, 0);
  result.exponent = -std::max(shift, 0);
  return result;
}

}  // namespace gannet
