#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/real_math.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// For the rare vector that a polynomial does not cover.
template <class Function>
HWY_INLINE F32 lane_by_lane(F32 a, F32 b, const Function& function) {
  float first[lanes];
  float second[lanes];
  store(a, first);
  store(b, second);
  for (Index i = 0; i < lanes; ++i) first[i] = function(first[i], second[i]);
  return load(f32, first);
}

template <bool Cosine>
HWY_INLINE F32 wave(F32 x) {
  if (hn::AllTrue(f32, hn::Abs(x) < real(30000))) return Cosine ? hn::Cos(f32, x) : hn::Sin(f32, x);
  return lane_by_lane(x, x, [](float a, float) { return Cosine ? __builtin_cosf(a) : __builtin_sinf(a); });
}

HWY_INLINE F32 power(F32 a, F32 b) {
  const auto is_defined = hn::Or(a > real(0), hn::Floor(b) == b);
  const auto is_usual = hn::And(hn::IsFinite(a), hn::And(hn::Abs(b) < real(1e6F), b != real(0)));
  if (!hn::AllTrue(f32, hn::And(is_defined, is_usual)))
    return lane_by_lane(a, b, [](float x, float y) { return __builtin_powf(x, y); });
  const F32 sign_if_odd = hn::BitCast(f32, hn::ShiftLeft<31>(hn::ConvertTo(i32, b))) & a;
  return exp(b * log(hn::Abs(a))) | sign_if_odd;
}

}  // namespace

void real_unary(const Unary& op, const float* in, float* out, Index count) {
  const auto apply = [=](const auto& function) GANNET_INLINE { map(f32, in, out, count, function); };
  const F32 alpha = real(op.alpha);
  switch (op.kind) {
    case Unary::Kind::Abs: return apply([](F32 x) { return hn::Abs(x); });
    case Unary::Kind::Exp: return apply([](F32 x) { return exp(x); });
    case Unary::Kind::HardSwish:
      return apply([](F32 x) { return x * RealClamp{0, 1}(hn::MulAdd(x, real(1.0F / 6), real(0.5F))); });
    case Unary::Kind::LeakyRelu: return apply([=](F32 x) { return if_negative(x, x * alpha, x); });
    case Unary::Kind::Logistic: return apply([](F32 x) { return logistic(x); });
    case Unary::Kind::Neg: return apply([](F32 x) { return hn::Neg(x); });
    case Unary::Kind::Rsqrt: return apply([](F32 x) { return real(1) / hn::Sqrt(x); });
    case Unary::Kind::Sqrt: return apply([](F32 x) { return hn::Sqrt(x); });
    case Unary::Kind::Tanh: return apply([](F32 x) { return tanh(x); });
    case Unary::Kind::Floor: return apply([](F32 x) { return hn::Floor(x); });
    case Unary::Kind::Elu:
      return apply([=](F32 x) { return if_negative(x, alpha * exp_less_one(RealClamp{-20, 0}(x)), x); });
    case Unary::Kind::Log: return apply([](F32 x) { return log(x); });
    case Unary::Kind::Sin: return apply([](F32 x) { return wave<false>(x); });
    case Unary::Kind::Cos: return apply([](F32 x) { return wave<true>(x); });
    case Unary::Kind::Ceil: return apply([](F32 x) { return hn::Ceil(x); });
    case Unary::Kind::Round: return map<4>(f32, in, out, count, [](F32 x) { return hn::Round(x); });
    case Unary::Kind::Sign:
      return apply([](F32 x) { return hn::IfThenElse(hn::Abs(x) > real(0), hn::CopySign(real(1), x), x); });
    case Unary::Kind::Erf: return apply([](F32 x) { return erf(x); });
    case Unary::Kind::Gelu: return apply([](F32 x) { return gelu(x); });
    case Unary::Kind::GeluTanh:
      return apply([](F32 x) {
        return times_logistic(x, x * hn::MulAdd(x * x, real(0.0713548163F), real(1.59576912F)));
      });
    case Unary::Kind::Softplus:
      return apply(
          [](F32 x) { return at_least(real(0), x) + hn::Log1p(f32, exp_of_negative(hn::Neg(hn::Abs(x)))); });
    case Unary::Kind::Swish: return apply([](F32 x) { return times_logistic(x, x); });
    default: return;  // Refused by the backend.
  }
}

void real_clamp(const Activation& activation, const float* in, float* out, Index count) {
  map<4>(f32, in, out, count, RealClamp{activation.min, activation.max});
}

void real_binary(const Binary& op, const Pairs& pairs) {
  const RealClamp clamp{op.activation.min, op.activation.max};
  const auto apply = [&](const auto& function) GANNET_INLINE {
    zip(f32, pairs, [&](F32 a, F32 b) GANNET_INLINE { return clamp(function(a, b)); });
  };
  const auto apply_short = [&](const auto& function) GANNET_INLINE {
    const bool is_clamped = op.activation.min > -HUGE_VALF || op.activation.max < HUGE_VALF;
    if (!is_clamped) return zip<4>(f32, pairs, function);
    zip<4>(f32, pairs, [&](F32 a, F32 b) GANNET_INLINE { return clamp(function(a, b)); });
  };
  switch (op.kind) {
    case Binary::Kind::Add: return apply_short([](F32 a, F32 b) { return a + b; });
    case Binary::Kind::Sub: return apply_short([](F32 a, F32 b) { return a - b; });
    case Binary::Kind::Mul: return apply_short([](F32 a, F32 b) { return a * b; });
    case Binary::Kind::Div: return apply([](F32 a, F32 b) { return a / b; });
    case Binary::Kind::Max: return apply([](F32 a, F32 b) { return extreme<true>(a, b); });
    case Binary::Kind::Min: return apply([](F32 a, F32 b) { return extreme<false>(a, b); });
    case Binary::Kind::FloorDiv: return apply([](F32 a, F32 b) { return hn::Floor(a / b); });
    case Binary::Kind::Pow: return apply([](F32 a, F32 b) { return power(a, b); });
    case Binary::Kind::SquaredDifference: return apply([](F32 a, F32 b) { return (a - b) * (a - b); });
    case Binary::Kind::Prelu:
      return apply_short([](F32 a, F32 b) { return hn::IfThenElse(a < hn::Zero(f32), a * b, a); });
    default: return;  // Refused by the backend.
  }
}

void add_narrow_rows(const float* narrow, Index width, float* wide, Index step, Index count) {
  const float* const narrow_end = narrow + count * width;
  const float* const wide_end = wide + count * step;
  const Index whole = width / lanes * lanes;
  const auto is_inside = hn::FirstN(f32, width - whole);
  for (; narrow != narrow_end; narrow += width, wide += step) {
    for (Index i = 0; i < whole; i += lanes) store(load(f32, wide + i) + load(f32, narrow + i), wide + i);
    if (whole == width) continue;
    const F32 rest = hn::IfThenElseZero(is_inside, load_until(f32, narrow + whole, narrow_end));
    store_until(load_until(f32, wide + whole, wide_end) + rest, wide + whole, wide_end);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
