// Unary, Clamp and Lookup.
#include "backends/common/arithmetic.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

float apply(const Unary& op, float x) {
  switch (op.kind) {
    case Unary::Kind::Abs: return std::abs(x);
    case Unary::Kind::Elu: return x < 0 ? op.alpha * std::expm1(x) : x;
    case Unary::Kind::Floor: return std::floor(x);
    case Unary::Kind::Sin: return std::sin(x);
    case Unary::Kind::Exp: return std::exp(x);
    case Unary::Kind::HardSwish: return x * activate(x + 3, Activation::relu6()) / 6;
    case Unary::Kind::LeakyRelu: return x > 0 ? x : x * op.alpha;
    case Unary::Kind::Log: return std::log(x);
    case Unary::Kind::Logistic: return 1 / (1 + std::exp(-x));
    case Unary::Kind::Neg: return -x;
    case Unary::Kind::Rsqrt: return 1 / std::sqrt(x);
    case Unary::Kind::Sqrt: return std::sqrt(x);
    case Unary::Kind::Tanh: return std::tanh(x);
  }
  return x;
}

/// x * relu6(x + 3) / 6 in 16-bit fixed point, on an input scaled up by 128.
class HardSwishArithmetic {
 public:
  HardSwishArithmetic(const TensorType& input, const TensorType& result)
      : to_result_(input.quantization.scale() / 128 / result.quantization.scale()),
        to_gate_(input.quantization.scale() / 128 / (3.0F / 32768)),
        zero_point_(result.quantization.zero_point()),
        bounds_(bounds_of(result.data_type)) {}

  std::int32_t operator()(std::int32_t centered) const {
    const auto x = static_cast<std::int16_t>(centered * 128);
    // The gate maps [-3, 3] to [-1, 1]. Its last doubling comes after the product, to saturate late.
    const int shift = to_gate_.exponent;
    std::int16_t gate = fraction_multiply(saturating_shift_left(x, std::max(shift - 1, 0)), narrow(to_gate_));
    gate = shift > 0 ? saturating_shift_left(gate, 1)
                     : static_cast<std::int16_t>(rounding_shift_right(gate, -shift));
    const std::int32_t product = ((gate + 32768) >> 1) * fraction_multiply(x, narrow(to_result_)) / 32768;
    const std::int32_t scaled = to_result_.exponent > 0 ? saturating_shift_left(product, to_result_.exponent)
                                                        : rounding_shift_right(product, -to_result_.exponent);
    return bounds_.clamp(std::int64_t{scaled} + zero_point_);
  }

 private:
  static std::int16_t narrow(const Multiplier& multiplier) {
    return saturate<std::int16_t>((std::int64_t{multiplier.mantissa} + 32768) >> 16);
  }

  Multiplier to_result_;
  Multiplier to_gate_;
  std::int32_t zero_point_;
  Bounds bounds_;
};

/// `function` takes a stored input less its zero point.
template <class Function>
Task centered_task(const TensorType& input, Function function) {
  return with_type(ByteTypes{}, input.data_type, [&]<class T>() {
    return map_task<T, T>(
        input, [function, zero = input.quantization.zero_point()](T x) { return function(x - zero); });
  });
}

}  // namespace

Task task_for(const Unary& op, const Operands& in, const ResultTypes& out) {
  if (in[0].data_type == DataType::Int32) {
    return map_task<std::int32_t, std::int32_t>(
        in[0], [op](std::int64_t x) { return op.kind == Unary::Kind::Abs ? std::abs(x) : -x; });
  }
  if (!in[0].is_quantized()) return map_task<float, float>(in[0], [op](float x) { return apply(op, x); });
  const float from = in[0].quantization.scale();
  const float to = out[0].quantization.scale();
  if (op.kind == Unary::Kind::HardSwish) return centered_task(in[0], HardSwishArithmetic{in[0], out[0]});
  if (op.kind == Unary::Kind::LeakyRelu) {
    return centered_task(in[0],
                         [above = Rescale{from / to, out[0]}, below = Rescale{from * op.alpha / to, out[0]}](
                             std::int32_t x) { return x >= 0 ? above(x) : below(x); });
  }
  if (op.kind == Unary::Kind::Rsqrt) {
    constexpr int fraction_bits = 20;
    Rescale rescale{1.0 / (std::sqrt(from) * to), out[0]};
    rescale.multiplier.exponent -= fraction_bits;
    return centered_task(in[0], [rescale](std::int32_t x) {
      Multiplier inverse = inverse_square_root(x);
      inverse.exponent += fraction_bits;
      return x > 0 ? rescale(inverse(1)) : rescale.bounds.max;
    });
  }
  const std::int32_t zero_point = out[0].quantization.zero_point();
  return centered_task(in[0], [=, bounds = bounds_of(out[0].data_type)](std::int32_t x) {
    return quantize(apply(op, from * static_cast<float>(x)) * (1 / to), 1, zero_point, bounds);
  });
}

Task task_for(const Clamp& op, const Operands& in, const ResultTypes& out) {
  if (!in[0].is_quantized()) {
    return map_task<float, float>(in[0], [op](float x) { return activate(x, op.activation); });
  }
  return centered_task(
      in[0], Rescale{in[0].quantization.scale() / out[0].quantization.scale(), out[0], op.activation});
}

Task task_for(const Lookup& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return {[count = in[0].shape.count()](const Call& call) {
    for (Index i = 0; i < count; ++i) call.outputs[0][i] = call.inputs[1][call.in<std::uint8_t>(0)[i]];
  }};
}

}  // namespace gannet::reference
