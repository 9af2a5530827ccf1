// Elementary functions, to within a few units in the last place. NaN gives NaN.
#pragma once

#include <hwy/highway.h>
// It needs the header above.
#include <hwy/contrib/math/math-inl.h>

#include "backends/cpu/kernels/vectors.h"

namespace gannet::cpu::GANNET_TARGET {

HWY_INLINE F32 real(float value) { return hn::Set(f32, value); }

/// exp(x) = 2^octaves * (1 + excess), for |x| up to a few hundred.
struct Exponential {
  HWY_INLINE explicit Exponential(F32 x) {
    // Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits.
    const F32 magic = real(0x1.8p23F);
    const F32 shifted = hn::MulAdd(x, real(1.44269504F), magic);
    const F32 whole = shifted - magic;
    octaves = hn::BitCast(i32, shifted) - hn::BitCast(i32, magic);
    // ln 2 in two parts, the first with few enough bits for an exact product.
    const F32 r = hn::MulAdd(whole, real(2.12194440e-4F), hn::MulAdd(whole, real(-0.693359375F), x));
    F32 series = real(1.0F / 720);
    GANNET_UNROLL for (const float factorial : {120.0F, 24.0F, 6.0F, 2.0F}) {
      series = hn::MulAdd(series, r, real(1 / factorial));
    }
    excess = hn::MulAdd(series * r, r, r);
  }

  /// 2^exponent, for an exponent from -126 to 127.
  static HWY_INLINE F32 power_of_two(I32 exponent) {
    return hn::BitCast(f32, hn::ShiftLeft<23>(exponent + hn::Set(i32, 127)));
  }

  I32 octaves;
  F32 excess;
};

HWY_INLINE F32 exp(F32 x) {
  // In two halves, so that the result can overflow and underflow as it should.
  const Exponential parts{RealClamp{-104, 89}(x)};
  const I32 half = hn::ShiftRight<1>(parts.octaves);
  return (parts.excess + real(1)) * Exponential::power_of_two(half) *
         Exponential::power_of_two(parts.octaves - half);
}

/// exp(x) for x <= 0, with zero in place of anything below 1e-37.
HWY_INLINE F32 exp_of_negative(F32 x) {
  const F32 lowest = real(-86);
  const Exponential parts{at_least(lowest, x)};
  const F32 scale = Exponential::power_of_two(parts.octaves);
  return hn::IfThenZeroElse(x < lowest, hn::MulAdd(parts.excess, scale, scale));
}

/// 2^x = octaves * power, for x from -126 to 128. At the top, that is infinite.
struct PowerOfTwo {
  /// The polynomial is a minimax fit between -1/2 and 1/2.
  HWY_INLINE explicit PowerOfTwo(F32 x) : power(real(1.32647423e-3F)) {
    const F32 magic = real(0x1.8p23F + 127);
    const F32 shifted = x + magic;
    const F32 rest = x - (shifted - magic);
    GANNET_UNROLL for (const float term : {9.67151798e-3F, 0.0555073376F, 0.24022242F, 0.693146978F, 1.0F}) {
      power = hn::MulAdd(power, rest, real(term));
    }
    octaves = hn::BitCast(f32, hn::ShiftLeft<23>(hn::BitCast(i32, shifted)));
  }

  F32 octaves, power;
};

/// `factor` times the logistic of x.
HWY_INLINE F32 times_logistic(F32 factor, F32 x) {
  const PowerOfTwo exponential{RealClamp{-100, 128}(x * real(-1.44269504F))};
  return factor / hn::MulAdd(exponential.octaves, exponential.power, real(1));
}

HWY_INLINE F32 logistic(F32 x) { return times_logistic(real(1), x); }

/// exp(x) - 1, which stays accurate near zero, for |x| up to 80.
HWY_INLINE F32 exp_less_one(F32 x) {
  const Exponential parts{x};
  const F32 scale = Exponential::power_of_two(parts.octaves);
  return hn::MulAdd(parts.excess, scale, scale - real(1));
}

HWY_INLINE F32 tanh(F32 x) {
  const F32 less_one = exp_less_one(RealClamp{-20, 20}(x + x));
  return less_one / (less_one + real(2));
}

HWY_INLINE F32 log(F32 x) {
  const F32 infinity = real(__builtin_inff());
  const F32 special = hn::IfThenElse(x == real(0), hn::Neg(infinity),
                                     hn::IfThenElse(x < real(0), real(__builtin_nanf("")), x));
  return hn::IfThenElse(hn::And(x > real(0), x < infinity), hn::Log(f32, x), special);
}

/// 1 - erf(|x|), to within 2e-7. It is formula 7.1.26 of Abramowitz and Stegun.
HWY_INLINE F32 erf_complement(F32 x) {
  const F32 t = real(1) / hn::MulAdd(hn::Abs(x), real(0.3275911F), real(1));
  F32 series = real(1.061405429F);
  GANNET_UNROLL for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F}) {
    series = hn::MulAdd(series, t, real(term));
  }
  return series * t * exp_of_negative(hn::Neg(x * x));
}

HWY_INLINE F32 erf(F32 x) {
  // Near zero, the complement would leave few bits.
  const F32 square = x * x;
  const F32 series =
      hn::MulAdd(hn::MulAdd(square, real(0.112837917F), real(-0.376126389F)), square, real(1.128379167F));
  return hn::IfThenElse(square < real(0.02F), series * x, hn::CopySign(real(1) - erf_complement(x), x));
}

/// To within 5e-8 before the last rounding, as a hybrid layer after it magnifies any error. The polynomial is
/// a minimax fit to the binary logarithm of the normal distribution's tail.
HWY_INLINE F32 gelu(F32 x) {
  const F32 size = at_most(real(10), hn::Abs(x));
  F32 logarithm = real(-1.90206401e-6F);
  GANNET_UNROLL for (const float term : {2.80569184e-5F, -1.31473105e-4F, -2.72076053e-4F, 7.24542188e-3F,
                                         -0.0526276119F, -0.459162146F, -1.15111101F, -1.0F}) {
    logarithm = hn::MulAdd(logarithm, size, real(term));
  }
  const PowerOfTwo tail{logarithm};
  return hn::NegMulAdd(size * tail.octaves, tail.power, at_least(real(0), x));
}

}  // namespace gannet::cpu::GANNET_TARGET
