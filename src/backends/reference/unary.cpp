// Unary, Clamp and Lookup.
#include "backends/common/arithmetic.h"
#include "backends/common/curve.h"
#include "backends/common/movement.h"
#include "backends/reference/numbers.h"
#include "backends/reference/sigmoid.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// In the precision of `T`, on which the tables of quantized functions depend.
template <class T>
T apply(const Unary& op, T x) {
  using enum Unary::Kind;
  switch (op.kind) {
    case Abs: return std::abs(x);
    case Acos: return std::acos(x);
    case Acosh: return std::acosh(x);
    case Asin: return std::asin(x);
    case Asinh: return std::asinh(x);
    case Atan: return std::atan(x);
    case Atanh: return std::atanh(x);
    case Ceil: return std::ceil(x);
    case Cos: return std::cos(x);
    case Cosh: return std::cosh(x);
    case Elu: return x < 0 ? op.alpha * std::expm1(x) : x;
    case Erf: return std::erf(x);
    case Exp: return std::exp(x);
    case ExpLessOne: return std::expm1(x);
    case Floor: return std::floor(x);
    case Gelu: return x / 2 * std::erfc(x * -T(0.7071067811865476));
    case GeluTanh: return x / 2 * (1 + std::tanh(T(0.7978845608028654) * (x + T(0.044715) * x * x * x)));
    case HardSwish: return x * std::min<T>(std::max<T>(x + 3, 0), 6) / 6;
    case LeakyRelu: return x > 0 ? x : x * op.alpha;
    case Log: return std::log(x);
    case Logistic: return 1 / (1 + std::exp(-x));
    case LogOfOnePlus: return std::log1p(x);
    case Neg: return -x;
    case Round: return std::isfinite(x) ? std::copysign(x - std::remainder(x, T{1}), x) : x;
    case Rsqrt: return 1 / std::sqrt(x);
    case Sign: return x == 0 || std::isnan(x) ? x : std::copysign(T{1}, x);
    case Sin: return std::sin(x);
    case Sinh: return std::sinh(x);
    case Softplus: return std::max<T>(x, 0) + std::log1p(std::exp(-std::abs(x)));
    case Sqrt: return std::sqrt(x);
    case Swish: return x / (1 + std::exp(-x));
    case Tan: return std::tan(x);
    case Tanh: return std::tanh(x);
  }
  return x;
}

template <class T>
Task plain_unary_task(const Unary& op, const TensorType& input) {
  return map_task<T, T>(input, [op](T x) {
    if constexpr (std::is_floating_point_v<T>) {
      return apply(op, x);
    } else {
      const bool is_negative = std::cmp_less(x, 0);
      if (op.kind == Unary::Kind::Sign) return is_negative ? static_cast<T>(-1) : std::min<T>(x, 1);
      return op.kind == Unary::Kind::Neg || is_negative ? combine_as(Binary::Kind::Sub, T{0}, x) : x;
    }
  });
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
    std::int16_t gate =
        fraction_multiply(saturating_shift_left(x, std::max(shift - 1, 0)), to_gate_.wide_mantissa());
    gate = shift > 0 ? saturating_shift_left(gate, 1)
                     : static_cast<std::int16_t>(rounding_shift_right(gate, -shift));
    const std::int32_t product =
        ((gate + 32768) >> 1) * fraction_multiply(x, to_result_.wide_mantissa()) / 32768;
    const std::int32_t scaled = to_result_.exponent > 0 ? saturating_shift_left(product, to_result_.exponent)
                                                        : rounding_shift_right(product, -to_result_.exponent);
    return bounds_.clamp(std::int64_t{scaled} + zero_point_);
  }

 private:
  Multiplier to_result_;
  Multiplier to_gate_;
  std::int32_t zero_point_;
  Bounds bounds_;
};

/// `function` maps a stored input less its zero point to the stored result.
template <class Function>
Task centered_task(const TensorType& input, const Function& function) {
  return with_type(SmallIntegerTypes{}, input.data_type, [&]<class T>() {
    return map_task<T, T>(
        input, [function, zero = input.quantization.zero_point()](T x) { return function(x - zero); });
  });
}

/// For the functions that have no fixed-point form of their own.
Task sampled_task(const Unary& op, const TensorType& input, const TensorType& result) {
  const Bounds bounds = bounds_of(result.data_type);
  const float to = result.quantization.scale();
  const std::int32_t zero_point = result.quantization.zero_point();
  const auto real = [=](float x) {
    // Outside its domain, each goes to the end of the range that it was heading for.
    if (x <= 0 && op.kind == Unary::Kind::Log) return static_cast<float>(bounds.min - zero_point) * to;
    if (x <= 0 && op.kind == Unary::Kind::Rsqrt) return static_cast<float>(bounds.max) * to;
    return apply(op, x);
  };
  if (is_byte(input.data_type)) {
    return centered_task(input, [=, from = input.quantization.scale()](std::int32_t x) {
      return quantize(real(from * static_cast<float>(x)) * (1 / to), 1, zero_point, bounds);
    });
  }
  if (op.kind == Unary::Kind::Logistic || op.kind == Unary::Kind::Tanh) {
    require(std::abs(to * 32768 - 1) < 0.001F && zero_point == 0,
            "the result must have scale 1/32768 and zero point 0, but is {}", result);
    return centered_task(input, Sigmoid{input.quantization.scale(), op.kind == Unary::Kind::Tanh});
  }
  return map_task<std::int16_t, std::int16_t>(input, Curve{input.quantization, result.quantization, real});
}

Task quantized_task(const Unary& op, const TensorType& input, const TensorType& result) {
  const float from = input.quantization.scale();
  const float to = result.quantization.scale();
  if (op.kind == Unary::Kind::HardSwish) return centered_task(input, HardSwishArithmetic{input, result});
  if (op.kind == Unary::Kind::Abs)
    return centered_task(
        input, [rescale = Rescale{from / to, result}](std::int32_t x) { return rescale(std::abs(x)); });
  if (op.kind == Unary::Kind::LeakyRelu) {
    return centered_task(input,
                         [above = Rescale{from / to, result}, below = Rescale{from * op.alpha / to, result}](
                             std::int32_t x) { return x >= 0 ? above(x) : below(x); });
  }
  if (op.kind != Unary::Kind::Rsqrt || !is_byte(input.data_type)) return sampled_task(op, input, result);
  constexpr int fraction_bits = 20;
  Rescale rescale{1.0 / (std::sqrt(from) * to), result};
  rescale.multiplier.exponent -= fraction_bits;
  return centered_task(input, [rescale](std::int32_t x) {
    Multiplier inverse = inverse_square_root(x);
    inverse.exponent += fraction_bits;
    return x > 0 ? rescale(inverse(1)) : rescale.bounds.max;
  });
}

}  // namespace

Task task_for(const Unary& op, const Operands& in, const ResultTypes& out) {
  if (in[0].is_quantized()) return quantized_task(op, in[0], out[0]);
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() { return plain_unary_task<T>(op, in[0]); });
}

Task task_for(const Clamp& op, const Operands& in, const ResultTypes& out) {
  if (!in[0].is_quantized()) {
    return map_task<float, float>(in[0], [op](float x) { return activate(x, op.activation); });
  }
  return centered_task(
      in[0], Rescale{in[0].quantization.scale() / out[0].quantization.scale(), out[0], op.activation});
}

Task task_for(const Lookup& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return {[look_up = lookup_function(in), count = in[0].shape.count()](const Call& call) {
    look_up(call.inputs[1], call.inputs[0], call.outputs[0], count);
  }};
}

}  // namespace gannet::reference
