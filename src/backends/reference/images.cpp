// Pool and Resize.
#include "backends/common/arithmetic.h"
#include "backends/common/pacer.h"
#include "backends/common/resampling.h"
#include "backends/reference/tasks.h"
#include "backends/reference/windows.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// What a pooling needs to know of one channel of one window.
template <class T>
struct WindowSummary {
  WindowSummary(const WindowAt& window, const T* channel, Index channels) {
    window.for_each_tap([&](Index pixel, Index /*tap*/) {
      const T value = channel[pixel * channels];
      if (count == 0 || value > largest || std::isnan(value)) {
        largest = value;
        largest_at = pixel;
      }
      sum += value;
      ++count;
    });
  }

  T pooled(const Pool& op, const WindowAt& window, Bounds bounds) const {
    if constexpr (std::is_same_v<T, float>) {
      const auto divisor = static_cast<float>(op.counts_padding ? window.padded_taps() : count);
      return activate(op.kind == Pool::Kind::Max ? largest : sum / divisor, op.activation);
    } else {
      return static_cast<T>(bounds.clamp(
          op.kind == Pool::Kind::Max ? largest : rounded_average(sum, std::max<Index>(count, 1))));
    }
  }

  std::conditional_t<std::is_same_v<T, float>, float, std::int64_t> sum = 0;
  Index count = 0, largest_at = 0;
  T largest{};
};

/// Sets each output element to `blend(at, row sample, column sample)`, where `at(y, x)` reads its channel.
template <class T, class Samples, class Blend>
Task resize_task(const Shape& image, const Samples& rows, const Samples& columns, Blend blend) {
  return {[=](const Call& call) {
    T* out = call.out<T>();
    for (Index n = 0; n < image[0]; ++n) {
      for (const auto& row : rows) {
        for (const auto& column : columns) {
          for (Index channel = 0; channel < image[3]; ++channel) {
            const auto at = [&](Index y, Index x) {
              return call.in<T>(0)[((n * image[1] + y) * image[2] + x) * image[3] + channel];
            };
            *out++ = static_cast<T>(blend(at, row, column));
          }
        }
      }
    }
  }};
}

template <class Number, class At>
Number bilinear(const At& at, const Sample<Number>& y, const Sample<Number>& x, Number one) {
  const auto corner = [&](Index row, Index column) { return static_cast<Number>(at(row, column)); };
  return corner(y.low, x.low) * (one - y.weight) * (one - x.weight) +
         corner(y.high, x.low) * y.weight * (one - x.weight) +
         corner(y.low, x.high) * (one - y.weight) * x.weight + corner(y.high, x.high) * y.weight * x.weight;
}

}  // namespace

Task task_for(const Pool& op, const Operands& in, const ResultTypes& out) {
  const Shape image = in[0].shape;
  const Bounds bounds = out[0].is_quantized() ? activation_bounds(op.activation, out[0]) : Bounds{};
  return with_type(ActivationTypes{}, in[0].data_type, [&]<class T>() -> Task {
    return {[op, image, bounds, slides = op.slides(image)](const Call& call) {
      const Index pixels = image.count(1, image.rank() - 1);
      Pacer pacer{call.limits};
      Index at = 0;
      for (Index n = 0; n < image[0]; ++n) {
        for_each_window(slides, n, [&](const WindowAt& window) {
          for (Index channel = 0; channel < image.back(); ++channel) {
            const WindowSummary summary{window, call.in<T>(0) + channel, image.back()};
            pacer.count(summary.count);
            if (op.kind == Pool::Kind::ArgMax) {
              call.out<std::int64_t>()[at++] = summary.largest_at % pixels;
            } else {
              call.out<T>()[at++] = summary.pooled(op, window, bounds);
            }
          }
        });
      }
    }};
  });
}

Task task_for(const Resize& op, const Operands& in, const ResultTypes& out) {
  const Shape& image = in[0].shape;
  const auto sampled = [&]<class T>(T /*element*/, auto samples, auto blend) {
    return resize_task<T>(image, samples(op, image[1], out[0].shape[1]),
                          samples(op, image[2], out[0].shape[2]), blend);
  };
  if (op.kind == Resize::Kind::Nearest) {
    return with_size(in[0].data_type, [&]<class T>() {
      return sampled(T{}, nearest_samples, [](const auto& at, Index y, Index x) { return at(y, x); });
    });
  }
  switch (in[0].data_type) {
    case DataType::Int8:
      return sampled(std::int8_t{}, fixed_point_samples, [](const auto& at, const auto& y, const auto& x) {
        return rounding_shift_right(bilinear(at, y, x, unit_weight), 20);
      });
    case DataType::Int16:
      return sampled(std::int16_t{}, fixed_point_samples, [](const auto& at, const auto& y, const auto& x) {
        const auto wide = [](const auto& sample) {
          return Sample<std::int64_t>{sample.low, sample.high, sample.weight};
        };
        return rounded_average(bilinear<std::int64_t>(at, wide(y), wide(x), unit_weight), 1 << 20);
      });
    case DataType::UInt8:
      return sampled(std::uint8_t{}, float_samples, [](const auto& at, const auto& y, const auto& x) {
        return bilinear(at, y, x, 1.0F) + 0.5F;
      });
    default:
      return sampled(float{}, float_samples,
                     [](const auto& at, const auto& y, const auto& x) { return bilinear(at, y, x, 1.0F); });
  }
}

}  // namespace gannet::reference
