#include <bit>

#include "backends/common/arithmetic.h"
#include "backends/common/strided.h"
#include "backends/reference/numbers.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

using Kind = Binary::Kind;

template <class T, class Result = T, class Function>
Task zip_task(const Operands& in, const TensorType& result, Function function) {
  return {[function, walk = broadcast_walk(in[0].shape, in[1].shape, result.shape)](const Call& call) {
    walk.for_each([&](const auto& at) {
      call.out<Result>()[at[2]] = static_cast<Result>(function(call.in<T>(0)[at[0]], call.in<T>(1)[at[1]]));
    });
  }};
}

/// A product with the reciprocal of the divisor, with as many bits as the dividend has room for.
std::int32_t quotient(Rescale rescale, std::int32_t a, std::int32_t b) {
  require(b != 0, "division by zero");
  const auto magnitude = static_cast<std::uint32_t>(std::abs(b));
  const int octaves = static_cast<int>(std::bit_width(magnitude)) - 1;
  const std::int32_t dividend = b < 0 ? -a : a;
  const int room = std::countl_zero(static_cast<std::uint32_t>(dividend < 0 ? ~dividend : dividend)) - 1;
  const std::int32_t reciprocal = reciprocal_of_one_plus(wrap((magnitude << (31 - octaves)) - (1U << 31)));
  rescale.multiplier.exponent -= octaves + room;
  return rescale(fraction_multiply(wrap(std::int64_t{dividend} << room), reciprocal));
}

/// Maps two stored values to the stored result.
std::function<std::int32_t(std::int32_t, std::int32_t)> quantized_function(const Binary& op,
                                                                           const Operands& in,
                                                                           const TensorType& result) {
  if (op.kind == Kind::Add || op.kind == Kind::Sub || op.kind == Kind::SquaredDifference)
    return AddArithmetic{op, in[0], in[1], result};
  const float a_scale = in[0].quantization.scale();
  const std::int32_t a_zero = in[0].quantization.zero_point();
  const std::int32_t b_zero = in[1].quantization.zero_point();
  if (op.kind == Kind::Div) {
    const Rescale rescale{a_scale / (in[1].quantization.scale() * result.quantization.scale()), result,
                          op.activation};
    return [=](std::int32_t a, std::int32_t b) { return quotient(rescale, a - a_zero, b - b_zero); };
  }
  const Rescale product = product_rescale(op.activation, in[0], in[1], result);
  const Rescale identity{a_scale / result.quantization.scale(), result, op.activation};
  return [=](std::int32_t a, std::int32_t b) {
    return op.kind == Kind::Prelu && a >= a_zero ? identity(a - a_zero)
                                                 : product(wrap(std::int64_t{a - a_zero} * (b - b_zero)));
  };
}

template <class T>
Task plain_task(const Binary& op, const Operands& in, const TensorType& result) {
  T low = std::numeric_limits<T>::min();
  T high = std::numeric_limits<T>::max();
  if constexpr (std::is_floating_point_v<T>) {
    low = op.activation.min;
    high = op.activation.max;
  } else if (op.activation != Activation{}) {
    const Bounds bounds =
        activation_bounds(op.activation, sizeof(T) <= 2 ? result : TensorType{DataType::Int32});
    const std::int32_t least = std::is_signed_v<T> ? bounds.min : std::max(bounds.min, 0);
    if (!std::isinf(op.activation.min)) low = static_cast<T>(least);
    if (!std::isinf(op.activation.max)) high = static_cast<T>(std::max(bounds.max, least));
  }
  return zip_task<T>(in, result,
                     [=](T a, T b) { return std::min(std::max(combine_as(op.kind, a, b), low), high); });
}

template <class T>
bool holds(Compare::Kind kind, T a, T b) {
  switch (kind) {
    case Compare::Kind::Equal: return a == b;
    case Compare::Kind::NotEqual: return a != b;
    case Compare::Kind::Less: return a < b;
    case Compare::Kind::LessEqual: return a <= b;
    case Compare::Kind::Greater: return a > b;
    default: return a >= b;
  }
}

}  // namespace

Task task_for(const Compare& op, const Operands& in, const ResultTypes& out) {
  if (in[0].is_quantized() && is_byte(in[0].data_type)) {
    const auto real = [&](std::size_t input) {
      return [scale = comparison_multiplier(in, input), zero = in[input].quantization.zero_point()](int x) {
        return scale((x - zero) * 256);
      };
    };
    return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() {
      return zip_task<T, bool>(in, out[0], [op, first = real(0), second = real(1)](T a, T b) {
        return holds(op.kind, first(a), second(b));
      });
    });
  }
  // Any byte but zero is true.
  if (in[0].data_type == DataType::Bool) {
    return zip_task<std::uint8_t, bool>(in, out[0], [op](bool a, bool b) { return holds(op.kind, a, b); });
  }
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() {
    return zip_task<T, bool>(in, out[0], [op](T a, T b) { return holds(op.kind, a, b); });
  });
}

Task task_for(const Binary& op, const Operands& in, const ResultTypes& out) {
  if (in[0].data_type == DataType::Bool) {
    return zip_task<std::uint8_t, bool>(in, out[0],
                                        [op](bool a, bool b) { return combine_as(op.kind, a, b); });
  }
  if (in[0].is_quantized() && op.kind != Kind::Max && op.kind != Kind::Min) {
    return with_type(SmallIntegerTypes{}, in[0].data_type,
                     [&]<class T>() { return zip_task<T>(in, out[0], quantized_function(op, in, out[0])); });
  }
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() { return plain_task<T>(op, in, out[0]); });
}

}  // namespace gannet::reference
