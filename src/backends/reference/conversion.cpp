// Convert and Cast.
#include "backends/common/arithmetic.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// Sets each element to `function(element, scale, zero point)`, with the quantization of its channel.
template <class From, class To, class Function>
Task per_channel_task(const TensorType& quantized, Function function) {
  const Quantization& quantization = quantized.quantization;
  const Shape& shape = quantized.shape;
  const Index run = shape.count(quantization.is_per_channel() ? quantization.axis + 1 : 0, shape.rank());
  return {[function, quantization, run, count = shape.count()](const Call& call) {
    for (Index first = 0; first < count; first += run) {
      const Index channel = first / run % std::ssize(quantization.scales);
      for (Index i = first; i < first + run; ++i) {
        call.out<To>()[i] = static_cast<To>(
            function(call.in<From>(0)[i], quantization.scale(channel), quantization.zero_point(channel)));
      }
    }
  }};
}

}  // namespace

Task task_for(const Convert& op, const Operands& in, const ResultTypes& out) {
  const TensorType& from = in[0];
  const TensorType& to = out[0];
  if (!from.is_quantized() && !to.is_quantized()) return view_task(from);
  if (!to.is_quantized()) {
    return with_type(QuantizedTypes{}, from.data_type,
                     [&]<class From>() { return per_channel_task<From, float>(from, dequantize); });
  }
  return with_type(QuantizedTypes{}, to.data_type, [&]<class To>() {
    if (!from.is_quantized()) {
      return per_channel_task<float, To>(to, [op, bounds = bounds_of(to.data_type)](float x, float scale,
                                                                                    int zero) {
        return op.rounding == RoundingRule::TiesToEven ? quantize(nearest_even(x / scale), 1, zero, bounds)
                                                       : quantize(x, scale, zero, bounds);
      });
    }
    Rescale rescale{double{from.quantization.scale()} / to.quantization.scale(), to};
    if (op.rounding == RoundingRule::TiesToEven)
      rescale.factor = from.quantization.scale() / to.quantization.scale();
    return with_type(QuantizedTypes{}, from.data_type, [&]<class From>() {
      return map_task<From, To>(from, [rescale, zero = from.quantization.zero_point()](std::int64_t x) {
        return rescale(wrap(x - zero));
      });
    });
  });
}

Task task_for(const Cast& op, const Operands& in, const ResultTypes& /*out*/) {
  if (op.to == in[0].data_type) return view_task(in[0]);
  using Function = void (*)(const Call&, Index);
  const Function function = with_type(AllTypes{}, in[0].data_type, [&]<class From>() {
    return with_type(AllTypes{}, op.to, []<class To>() -> Function {
      return [](const Call& call, Index count) {
        // Any byte but zero is true.
        using Stored = std::conditional_t<std::is_same_v<From, bool>, std::uint8_t, From>;
        std::transform(call.in<Stored>(0), call.in<Stored>(0) + count, call.out<To>(),
                       convert_number<To, From>);
      };
    });
  });
  return {[function, count = in[0].shape.count()](const Call& call) { function(call, count); }};
}

}  // namespace gannet::reference
