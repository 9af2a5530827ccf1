// Conv, TransposeConv, and FullyConnected, which is a convolution of images that have one pixel.
#include "backends/common/arithmetic.h"
#include "backends/common/hybrid.h"
#include "backends/common/pacer.h"
#include "backends/reference/integers.h"
#include "backends/reference/tasks.h"
#include "backends/reference/windows.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

struct Convolution {
  Index batch;
  Slides slides;
  Index inputs;
  Index outputs;
  Index inputs_per_group;
  Activation activation;
  bool asymmetric_inputs;
  bool transposed = false;

  Index image_size() const { return slides[0].input * slides[1].input * slides[2].input * inputs; }

  /// For each output element of `image`, in order, sums `product(input index, weight index)` over
  /// its window and calls `finish(sum, channel)`.
  template <class Sum, class Product, class Finish>
  void sweep(Pacer& pacer, Index image, const Product& product, const Finish& finish) const {
    const Index taps = slides[0].filter * slides[1].filter * slides[2].filter;
    const Index outputs_per_group = outputs / (inputs / inputs_per_group);
    for_each_window(
        slides, image,
        [&](const WindowAt& window) {
          for (Index channel = 0; channel < outputs; ++channel) {
            const Index first_input = channel / outputs_per_group * inputs_per_group;
            Sum sum = 0;
            window.for_each_tap([&](Index pixel, Index tap) {
              for (Index i = 0; i < inputs_per_group; ++i) {
                sum +=
                    product(pixel * inputs + first_input + i, (channel * taps + tap) * inputs_per_group + i);
              }
            });
            finish(sum, channel);
            pacer.count(taps * inputs_per_group);
          }
        },
        transposed);
  }
};

template <class T>
T bias_of(const Call& call, Index channel) {
  const T* bias = call.in<T>(2);
  return bias != nullptr ? bias[channel] : 0;
}

Task float_task(const Convolution& conv) {
  return {[conv](const Call& call) {
    const auto* input = call.in<float>(0);
    const auto* weights = call.in<float>(1);
    auto* out = call.out<float>();
    Pacer pacer{call.limits};
    for (Index image = 0; image < conv.batch; ++image) {
      conv.sweep<float>(
          pacer, image, [&](Index x, Index w) { return input[x] * weights[w]; },
          [&](float sum, Index channel) {
            *out++ = activate(sum + bias_of<float>(call, channel), conv.activation);
          });
    }
  }};
}

Task hybrid_task(const Convolution& conv, const Quantization& scales) {
  const auto run = [conv, scales](const Call& call) {
    const auto* weights = call.in<std::int8_t>(1);
    auto* steps = reinterpret_cast<std::int32_t*>(call.scratch);
    auto* out = call.out<float>();
    Pacer pacer{call.limits};
    for (Index image = 0; image < conv.batch; ++image) {
      const std::span<const float> input(call.in<float>(0) + image * conv.image_size(), conv.image_size());
      const DynamicQuantization grid{input, conv.asymmetric_inputs};
      std::ranges::transform(input, steps, [&](float value) { return grid.steps(value); });
      conv.sweep<std::int64_t>(
          pacer, 0, [&](Index x, Index w) { return steps[x] * weights[w]; },
          [&](std::int64_t sum, Index channel) {
            const float real = static_cast<float>(sum) * (grid.scale() * scales.scale(channel));
            *out++ = activate(real + bias_of<float>(call, channel), conv.activation);
          });
    }
  };
  return {run, conv.image_size() * sizeof(std::int32_t)};
}

/// Maps a sum of products, with its bias, to what is stored for this channel.
std::function<std::int32_t(std::int64_t, Index)> finisher(const Op& op, const Operands& in,
                                                          const TensorType& result) {
  if (!result.is_quantized()) return [](std::int64_t sum, Index /*channel*/) { return wrap(sum); };
  const bool is_wide = in[0].data_type == DataType::Int16 && rounding_of(op) == RoundingRule::TiesAway &&
                       (!in.has(2) || in[2].data_type == DataType::Int64);
  return [is_wide, rescales = channel_rescales(op, in, result)](std::int64_t sum, Index channel) {
    return is_wide ? rescales[channel].wide(sum) : rescales[channel](wrap(sum));
  };
}

Task integer_task(const Op& op, const Convolution& conv, const Operands& in, const TensorType& result) {
  const auto run = [conv, image = in[0], filter = in[1], type = result.data_type,
                    finish = finisher(op, in, result),
                    has_wide_bias = in.has(2) && in[2].data_type == DataType::Int64](const Call& call) {
    auto* scratch = reinterpret_cast<std::int32_t*>(call.scratch);
    const std::int32_t* input = centered(image, call.inputs[0], scratch);
    const std::int32_t* weights = centered(filter, call.inputs[1], scratch + image.shape.count());
    Pacer pacer{call.limits};
    Index at = 0;
    for (Index entry = 0; entry < conv.batch; ++entry) {
      // Unsigned sums wrap.
      conv.sweep<std::uint64_t>(
          pacer, entry, [&](Index x, Index w) { return std::int64_t{input[x]} * weights[w]; },
          [&](std::uint64_t sum, Index channel) {
            sum +=
                has_wide_bias ? bias_of<std::int64_t>(call, channel) : bias_of<std::int32_t>(call, channel);
            store_integer(type, call.outputs[0], at++, finish(static_cast<std::int64_t>(sum), channel));
          });
    }
  };
  return {run, (in[0].shape.count() + in[1].shape.count()) * sizeof(std::int32_t)};
}

Task convolution_task(const Op& op, const Convolution& conv, const Operands& in, const TensorType& result) {
  if (in[1].data_type == DataType::Float32) return float_task(conv);
  if (in[0].data_type == DataType::Float32) return hybrid_task(conv, in[1].quantization);
  return integer_task(op, conv, in, result);
}

}  // namespace

Task task_for(const Conv& op, const Operands& in, const ResultTypes& out) {
  const Shape& image = in[0].shape;
  const Shape& filter = in[1].shape;
  const Convolution conv{image[0],      op.slides(image, filter), image.back(), filter[0], filter.back(),
                         op.activation, op.asymmetric_inputs};
  return convolution_task(op, conv, in, out[0]);
}

Task task_for(const TransposeConv& op, const Operands& in, const ResultTypes& out) {
  Slides slides = op.slides(in);
  for (Slide& slide : slides) std::swap(slide.input, slide.output);
  const Convolution conv{
      in[0].shape[0], slides, in[0].shape.back(), in[1].shape[0], in[1].shape.back(), op.activation,
      true,           true};
  return convolution_task(op, conv, in, out[0]);
}

Task task_for(const FullyConnected& op, const Operands& in, const ResultTypes& out) {
  const Index depth = in[1].shape[1];
  const Convolution conv{in[0].shape.count() / depth, {}, depth, in[1].shape[0], depth, op.activation,
                         op.asymmetric_inputs};
  return convolution_task(op, conv, in, out[0]);
}

}  // namespace gannet::reference
