// The int16 logistic and tanh of core/fixed_point.h, step for step, on vectors. Each is a long chain of
// dependent instructions, so they work on several vectors in lockstep.
#pragma once

#include "backends/cpu/kernels/vectors.h"
#include "core/fixed_point.h"

namespace gannet::cpu::GANNET_TARGET {

HWY_INLINE I16 fixed(int value) { return hn::Set(i16, static_cast<std::int16_t>(value)); }

HWY_INLINE I16 times(I16 a, I16 b) { return hn::MulFixedPoint15(a, b); }

HWY_INLINE I16 twice(I16 x) { return hn::SaturatedAdd(x, x); }

/// exp(-|x|), where x has `integer_bits`. It is not meant for zero, which the callers treat apart.
HWY_INLINE I16 exp_of_magnitude(I16 x, int integer_bits) {
  using Constants = SeriesConstants<std::int16_t>;
  const int quarter_bit = 13 - integer_bits;
  const I16 negative = hn::Neg(hn::Abs(x));
  const I16 rest = negative | fixed(-(1 << quarter_bit));
  const I16 quarters = rest - negative;
  // No power of y is negative after rounding, so multiplying by 1/4 and 1/2 rounds as the shifts do.
  const I16 y = hn::ShiftLeftSame(rest, integer_bits) + fixed(Constants::one_eighth);
  const I16 y2 = times(y, y);
  const I16 tail = times(times(times(y2, y2), fixed(1 << 13)) + times(y2, y), fixed(Constants::one_third));
  const I16 center = fixed(Constants::exp_minus_eighth);
  I16 result = hn::SaturatedAdd(center, times(center, y + times(tail + y2, fixed(1 << 14))));
  GANNET_UNROLL for (int bit = 0; bit < 7; ++bit) {
    if (quarter_bit + bit >= 15) break;
    const I16 mask = fixed(1 << (quarter_bit + bit));
    result = hn::IfThenElse(hn::TestBit(quarters, mask), times(result, fixed(Constants::exp_factors[bit])),
                            result);
  }
  return integer_bits > 5 ? hn::IfThenElseZero(quarters < fixed(128 << quarter_bit), result) : result;
}

/// 2 / (1 + x) of each, in place, with two integer bits.
template <int N>
HWY_INLINE void twice_reciprocals(I16 (&values)[N]) {
  using Constants = SeriesConstants<std::int16_t>;
  I16 halves[N];
  GANNET_UNROLL for (int i = 0; i < N; ++i) {
    halves[i] = hn::ShiftRight<1>(values[i]) + fixed(1 << 14);
    values[i] = times(halves[i], fixed(Constants::slope)) + fixed(Constants::intercept);
  }
  // The corrections are far too small to saturate.
  GANNET_UNROLL for (int step = 0; step < 3; ++step) {
    GANNET_UNROLL for (int i = 0; i < N; ++i) {
      values[i] += hn::ShiftLeft<2>(times(values[i], fixed(Constants::one) - times(halves[i], values[i])));
    }
  }
}

/// Replaces the last of `values` by its tanh, and the others, which have three integer bits, by their
/// logistic.
template <int N>
HWY_INLINE void logistics_and_tanh(I16 (&values)[N], int tanh_integer_bits) {
  I16 ratios[N];
  GANNET_UNROLL for (int i = 0; i < N; ++i) ratios[i] =
      exp_of_magnitude(values[i], i < N - 1 ? 3 : tanh_integer_bits + 1);
  twice_reciprocals(ratios);
  GANNET_UNROLL for (int i = 0; i < N; ++i) {
    const I16 sign = hn::BroadcastSignBit(values[i]);
    const auto is_zero = values[i] == hn::Zero(i16);
    if (i < N - 1) {
      values[i] = hn::IfThenElse(is_zero, fixed(1 << 14), twice(ratios[i]) ^ (sign & fixed(0x7FFF)));
    } else {
      const I16 magnitude = twice(twice(ratios[i] - fixed(SeriesConstants<std::int16_t>::one)));
      values[i] = hn::IfThenZeroElse(is_zero, (magnitude ^ sign) - sign);
    }
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
