#include "backends/common/arithmetic.h"
#include "backends/common/strided.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

using Kind = Binary::Kind;

float apply(Kind kind, float a, float b) {
  switch (kind) {
    case Kind::Add: return a + b;
    case Kind::Sub: return a - b;
    case Kind::Mul: return a * b;
    case Kind::Div: return a / b;
    case Kind::FloorDiv: return static_cast<float>(std::floor(double{a} / b));
    case Kind::Max: return a > b || std::isnan(a) ? a : b;
    case Kind::Min: return a < b || std::isnan(a) ? a : b;
    case Kind::Pow: return std::pow(a, b);
    default: return a >= 0 ? a : a * b;
  }
}

std::int64_t apply(Kind kind, std::int64_t a, std::int64_t b) {
  // Unsigned arithmetic wraps.
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (kind) {
    case Kind::Add: return static_cast<std::int64_t>(x + y);
    case Kind::Sub: return static_cast<std::int64_t>(x - y);
    case Kind::Mul: return static_cast<std::int64_t>(x * y);
    case Kind::Max: return std::max(a, b);
    case Kind::Min: return std::min(a, b);
    default: break;
  }
  require(b != 0, "division by zero");
  if (b == -1) return static_cast<std::int64_t>(0 - x);
  return a / b - (kind == Kind::FloorDiv && a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

template <class T, class Result = T, class Function>
Task zip_task(const Operands& in, const TensorType& result, Function function) {
  return {[function, walk = broadcast_walk(in[0].shape, in[1].shape, result.shape)](const Call& call) {
    walk.for_each([&](const auto& at) {
      call.out<Result>()[at[2]] = static_cast<Result>(function(call.in<T>(0)[at[0]], call.in<T>(1)[at[1]]));
    });
  }};
}

template <class T>
Task quantized_task(const Binary& op, const Operands& in, const TensorType& result) {
  if (op.kind == Kind::Add || op.kind == Kind::Sub) {
    return zip_task<T>(in, result, AddArithmetic{op, in[0], in[1], result});
  }
  const Rescale product = product_rescale(op.activation, in[0], in[1], result);
  const Rescale identity{in[0].quantization.scale() / result.quantization.scale(), result, op.activation};
  const std::int32_t a_zero = in[0].quantization.zero_point();
  const std::int32_t b_zero = in[1].quantization.zero_point();
  return zip_task<T>(in, result, [=](T a, T b) {
    return op.kind == Kind::Prelu && a >= a_zero ? identity(a - a_zero)
                                                 : product((a - a_zero) * (b - b_zero));
  });
}

template <class T>
Task plain_task(const Binary& op, const Operands& in, const TensorType& result) {
  if constexpr (std::is_same_v<T, float>) {
    return zip_task<T>(in, result, [op](T a, T b) { return activate(apply(op.kind, a, b), op.activation); });
  } else {
    const Bounds bounds =
        activation_bounds(op.activation, sizeof(T) <= 4 ? result : TensorType{DataType::Int32});
    const T low = std::isinf(op.activation.min) ? std::numeric_limits<T>::min() : static_cast<T>(bounds.min);
    const T high = std::isinf(op.activation.max) ? std::numeric_limits<T>::max() : static_cast<T>(bounds.max);
    return zip_task<T>(in, result, [=](std::int64_t a, std::int64_t b) {
      return std::clamp(static_cast<T>(apply(op.kind, a, b)), low, high);
    });
  }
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
    // Real values with 8 fraction bits. Scales too large for that are taken relative to the larger.
    const float larger = std::max(in[0].quantization.scale(), in[1].quantization.scale());
    const auto real = [unit = larger < 1 ? 1.0 : 2.0 * larger](const Quantization& quantization) {
      return [scale = Multiplier{quantization.scale() / unit}, zero = quantization.zero_point()](int x) {
        return scale((x - zero) * 256);
      };
    };
    return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() {
      return zip_task<T, bool>(
          in, out[0], [op, first = real(in[0].quantization), second = real(in[1].quantization)](T a, T b) {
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
    return zip_task<std::uint8_t, bool>(
        in, out[0], [op](bool a, bool b) { return op.kind == Kind::And ? a && b : a || b; });
  }
  if (in[0].is_quantized() && op.kind != Kind::Max && op.kind != Kind::Min) {
    return with_type(ByteTypes{}, in[0].data_type,
                     [&]<class T>() { return quantized_task<T>(op, in, out[0]); });
  }
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() { return plain_task<T>(op, in, out[0]); });
}

}  // namespace gannet::reference
