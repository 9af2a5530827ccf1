#include "backends/common/hybrid.h"

#include <limits>

#include "core/quantization.h"

namespace gannet {
namespace {
constexpr Bounds int8_bounds{-128, 127};
}

DynamicQuantization::DynamicQuantization(std::span<const float> values, bool asymmetric) {
  float low = 0;
  float high = 0;
  bool finite = true;
  for (const float value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
    finite &= std::isfinite(value);
  }
  if (!finite) scale_ = std::numeric_limits<float>::quiet_NaN();
  if (!finite || low == high) return;
  if (!asymmetric) {
    const float range = std::max(-low, high);
    scale_ = range / int8_bounds.max;
    inverse_scale_ = int8_bounds.max / range;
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
