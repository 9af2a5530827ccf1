#include "backends/common/hybrid.h"

#include <limits>

#include "core/quantization.h"

namespace gannet {
namespace {
constexpr Bounds int8_bounds{-128, 127};
}

DynamicQuantization::Range DynamicQuantization::range_of(std::span<const float> values) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  Range range;
  for (const float value : values) {
    if (!std::isfinite(value)) return {nan, nan};
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

DynamicQuantization::DynamicQuantization(Range range, bool asymmetric) {
  const auto [low, high] = range;
  if (std::isnan(low)) scale_ = low;
  // A range so narrow that its inverse overflows is as good as zero.
  if (std::isnan(low) || high - low < 1e-35F) return;
  if (!asymmetric) {
    const float reach = std::max(-low, high);
    scale_ = reach / int8_bounds.max;
    inverse_scale_ = int8_bounds.max / reach;
    return;
  }
  const double scale = (double{high} - low) / (int8_bounds.max - int8_bounds.min);
  scale_ = static_cast<float>(scale);
  inverse_scale_ = static_cast<float>(1.0 / scale_);
  zero_point_ = int8_bounds.clamp(std::llround(int8_bounds.min - low / scale));
}

std::int32_t DynamicQuantization::steps(float value) const {
  return quantize(static_cast<float>(zero_point_) + value * inverse_scale_, 1, 0, int8_bounds) - zero_point_;
}

}  // namespace gannet
