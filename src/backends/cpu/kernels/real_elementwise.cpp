#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/real_math.h"

namespace gannet::cpu::GANNET_TARGET {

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
    default: return;  // Refused by the backend.
  }
}

void real_clamp(const Activation& activation, const float* in, float* out, Index count) {
  map(f32, in, out, count, RealClamp{activation.min, activation.max});
}

void real_binary(const Binary& op, const Pairs& pairs) {
  const RealClamp clamp{op.activation.min, op.activation.max};
  const auto apply = [&](const auto& function) GANNET_INLINE {
    zip(f32, pairs, [&](F32 a, F32 b) GANNET_INLINE { return clamp(function(a, b)); });
  };
  switch (op.kind) {
    case Binary::Kind::Add: return apply([](F32 a, F32 b) { return a + b; });
    case Binary::Kind::Sub: return apply([](F32 a, F32 b) { return a - b; });
    case Binary::Kind::Mul: return apply([](F32 a, F32 b) { return a * b; });
    case Binary::Kind::Div: return apply([](F32 a, F32 b) { return a / b; });
    case Binary::Kind::Max:
      return apply([](F32 a, F32 b) { return hn::IfThenElse(hn::IsNaN(a), a, at_least(a, b)); });
    case Binary::Kind::Min:
      return apply([](F32 a, F32 b) { return hn::IfThenElse(hn::IsNaN(a), a, at_most(a, b)); });
    case Binary::Kind::Prelu:
      return apply([](F32 a, F32 b) { return hn::IfThenElse(a < hn::Zero(f32), a * b, a); });
    default: return;  // Refused by the backend.
  }
}

void real_softmax(float beta, const float* in, float* out, Index rows, Index depth) {
  const Index whole = depth / lanes * lanes;
  const auto in_tail = hn::FirstN(f32, depth - whole);
  const float* in_end = in + rows * depth;
  const float* out_end = out + rows * depth;
  // A row's last vector runs into the next row, which is then overwritten.
  for (; in != in_end; in += depth, out += depth) {
    const F32 tail = whole < depth ? load_until(f32, in + whole, in_end) : hn::Zero(f32);
    F32 largest = hn::IfThenElse(in_tail, tail, real(in[0]));
    for (Index i = 0; i < whole; i += lanes) largest = hn::Max(largest, load(f32, in + i));
    largest = hn::MaxOfLanes(f32, largest);
    const auto weight = [&](F32 x) GANNET_INLINE { return exp_of_negative((x - largest) * real(beta)); };
    const F32 tail_weights = hn::IfThenElseZero(in_tail, weight(tail));
    F32 sum = tail_weights;
    for (Index i = 0; i < whole; i += lanes) {
      const F32 weights = weight(load(f32, in + i));
      store(weights, out + i);
      sum = sum + weights;
    }
    const F32 share = real(1) / hn::SumOfLanes(f32, sum);
    for (Index i = 0; i < whole; i += lanes) store(load(f32, out + i) * share, out + i);
    if (whole < depth) store_until(tail_weights * share, out + whole, out_end);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
