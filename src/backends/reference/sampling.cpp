// Interpolate and GridSample.
#include <cmath>

#include "backends/common/pacer.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet::reference {
namespace {

int radius_of(Filter filter) { return filter == Filter::Cubic ? 2 : 1; }

/// The weight of a tap at this distance. `a` is the slope of the cubic at distance 1.
double filter_weight(Filter filter, double distance, double a) {
  const double d = std::abs(distance);
  if (d >= radius_of(filter)) return 0;
  if (filter == Filter::Linear) return 1 - d;
  return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((d - 5) * d + 8) * d * a - 4 * a;
}

/// Far enough to be outside any tensor, and near enough to convert to an integer. NaN is outside too.
double bounded(double position) {
  return std::isnan(position) ? -0x1p40 : std::clamp(position, -0x1p40, 0x1p40);
}

/// One run of an Interpolate along its axis.
class Ruler {
 public:
  Ruler(const Interpolate& op, const Call& call, Index size, Index count)
      : op_(op),
        size_(size),
        last_(static_cast<double>(size - 1)),
        count_(static_cast<double>(count)),
        length_(call.in<float>(2) != nullptr ? *call.in<float>(2) * (last_ + 1) : count_),
        region_(call.in<float>(3)) {
    require(length_ >= 1 && length_ < 0x1p32, "cannot resample {} elements to {}", size, length_);
  }

  /// Where result `at` lies in the input, or nothing if it is outside the region.
  std::optional<double> position(Index at) const {
    using enum Interpolate::Alignment;
    const auto x = static_cast<double>(at);
    const auto scaled = [&](double value) { return value * (last_ + 1) / length_; };
    switch (op_.alignment) {
      case Edges: return scaled(x + 0.5) - 0.5;
      case EdgesOrFirst: return count_ > 1 ? scaled(x + 0.5) - 0.5 : 0;
      case Middles: return (last_ + 1) / 2 * (1 - count_ / length_) + scaled(x + 0.5) - 0.5;
      case Corners: return count_ > 1 ? x * last_ / (count_ - 1) : 0;
      case First: return scaled(x);
      case EdgeToFirst: return scaled(x + 0.5);
      default: break;
    }
    const double span = (double{region_[1]} - region_[0]) * last_;
    const double place = region_[0] * last_ + (length_ > 1 ? x * span / (length_ - 1) : span / 2);
    return place >= 0 && place <= last_ ? std::optional{place} : std::nullopt;
  }

  Index nearest(double place) const {
    using enum Interpolate::Snap;
    const bool is_ceiling = op_.snap == TiesDown || op_.snap == Up;
    const double nudge = op_.snap == TiesDown || op_.snap == TiesUp ? 0.5 : 0;
    return inside(static_cast<Index>(is_ceiling ? std::ceil(place - nudge) : std::floor(place + nudge)));
  }

  /// Calls `visit(input position, weight)` for each tap, and returns the sum of the weights.
  template <class Visit>
  double for_each_tap(double place, const Visit& visit) const {
    const double squeeze = op_.antialias ? std::min(length_ / (last_ + 1), 1.0) : 1;
    const double reach = radius_of(op_.filter) / squeeze;
    double total = 0;
    for (auto i = static_cast<Index>(std::ceil(place - reach)); static_cast<double>(i) < place + reach; ++i) {
      const double weight =
          filter_weight(op_.filter, (static_cast<double>(i) - place) * squeeze, op_.cubic_coefficient);
      if (weight == 0 || (op_.excludes_outside && inside(i) != i)) continue;
      visit(inside(i), weight);
      total += weight;
    }
    return total;
  }

 private:
  Index inside(Index i) const { return std::clamp<Index>(i, 0, size_ - 1); }

  const Interpolate& op_;
  Index size_;
  /// `length_` is the size of the result before it is rounded down to `count_`.
  double last_, count_, length_;
  const float* region_;
};

/// One axis of a GridSample.
struct GridAxis {
  /// Folds a position into the image, as two facing mirrors would.
  double mirrored(double place) const {
    const double low = op.align_corners ? 0 : -0.5;
    const double width = static_cast<double>(size) - (op.align_corners ? 1 : 0);
    return width > 0 ? low + std::abs(std::remainder(place - low, 2 * width)) : 0;
  }

  /// Calls `visit(pixel, weight)` for each tap of a point that reads the image.
  template <class Visit>
  void for_each_tap(float point, const Visit& visit) const {
    const auto extent = static_cast<float>(size);
    double place =
        bounded(op.align_corners ? (point + 1) / 2 * (extent - 1) : ((point + 1) * extent - 1) / 2);
    const auto tap = [&](double at, double weight) {
      if (op.outside == GridSample::Outside::Mirror) at = mirrored(at);
      const Index pixel = std::clamp<Index>(std::llround(at), 0, size - 1);
      if (op.outside != GridSample::Outside::Zero || static_cast<double>(pixel) == at) visit(pixel, weight);
    };
    if (op.filter == Filter::Nearest) {
      if (op.outside == GridSample::Outside::Mirror) place = mirrored(place);
      return tap(place - std::remainder(place, 1.0), 1);
    }
    for (int i = 1 - radius_of(op.filter); i <= radius_of(op.filter); ++i)
      tap(std::floor(place) + i, filter_weight(op.filter, std::floor(place) + i - place, -0.75));
  }

  const GridSample& op;
  Index size;
};

/// Adds the pixels around a point to `result`, taking the image's axes one at a time.
void sample_grid(const GridSample& op, const Shape& image, int axis, const float* pixels, const float* point,
                 double weight, float* result) {
  if (axis == image.rank() - 1) {
    for (Index i = 0; i < image.back(); ++i) result[i] += static_cast<float>(weight * pixels[i]);
    return;
  }
  GridAxis{op, image[axis]}.for_each_tap(point[image.rank() - 2 - axis], [&](Index at, double share) {
    sample_grid(op, image, axis + 1, pixels + at * image.count(axis + 1, image.rank()), point, weight * share,
                result);
  });
}

}  // namespace

Task task_for(const Interpolate& op, const Operands& in, const ResultTypes& out) {
  const Shape shape = in[0].shape;
  const int axis = normalize_axis(op.axis, shape.rank());
  const Index count = out[0].shape[axis];
  const bool is_real = in[0].data_type == DataType::Float32;
  const Index inner = shape.count(axis + 1, shape.rank());
  const Index bytes = inner * static_cast<Index>(size_of(in[0].data_type));
  const bool keeps_places =
      op.alignment != Interpolate::Alignment::Region && op.alignment != Interpolate::Alignment::EdgeToFirst;
  if (count == shape[axis] && !in.has(2) && keeps_places) return view_task(in[0]);
  return {[=](const Call& call) {
    const Ruler ruler{op, call, shape[axis], count};
    Pacer pacer{call.limits};
    for (Index line = 0; line < shape.count(0, axis) * count; ++line) {
      const std::byte* from = call.inputs[0] + line / count * shape[axis] * bytes;
      std::byte* to = call.outputs[0] + line * bytes;
      auto* sums = reinterpret_cast<float*>(to);
      const std::optional<double> place = ruler.position(line % count);
      std::fill_n(to, bytes, std::byte{0});
      if (!place) {
        if (is_real) std::fill_n(sums, inner, op.outside_value);
      } else if (op.filter == Filter::Nearest) {
        std::copy_n(from + ruler.nearest(*place) * bytes, bytes, to);
      } else {
        const double total =
            ruler.for_each_tap(*place, [&](Index /*at*/, double /*weight*/) { pacer.count(inner); });
        ruler.for_each_tap(*place, [&](Index at, double weight) {
          const auto* source = reinterpret_cast<const float*>(from + at * bytes);
          const auto share = static_cast<float>(weight / total);
          for (Index i = 0; i < inner; ++i) sums[i] += share * source[i];
        });
      }
    }
  }};
}

Task task_for(const GridSample& op, const Operands& in, const ResultTypes& out) {
  return {
      [op, image = in[0].shape, points = out[0].shape.count(1, out[0].shape.rank() - 1)](const Call& call) {
        std::fill_n(call.out<float>(), image[0] * points * image.back(), 0.0F);
        for (Index at = 0; at < image[0] * points; ++at) {
          sample_grid(op, image, 1, call.in<float>(0) + at / points * image.count(1, image.rank()),
                      call.in<float>(1) + at * (image.rank() - 2), 1, call.out<float>() + at * image.back());
        }
      }};
}

}  // namespace gannet::reference
