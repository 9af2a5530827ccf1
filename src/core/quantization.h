#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "gannet/types.h"

namespace gannet {

/// Throws unless the shape is within limits and the quantization suits the element type and the shape.
void check_type(const TensorType& type);

/// A closed range of stored integers.
struct Bounds {
  std::int32_t min = 0;
  std::int32_t max = 0;

  std::int32_t clamp(std::int64_t value) const {
    return static_cast<std::int32_t>(std::min<std::int64_t>(std::max<std::int64_t>(value, min), max));
  }

  bool operator==(const Bounds&) const = default;
};

/// All that an integer type of at most 32 bits can hold.
Bounds bounds_of(DataType type);

/// The stored integer nearest to `real`, with ties away from zero. NaN becomes the zero point.
inline std::int32_t quantize(float real, float scale, std::int32_t zero_point, Bounds bounds) {
  const float steps = std::round(real / scale);
  if (std::isnan(steps)) return bounds.clamp(zero_point);
  return bounds.clamp(static_cast<std::int64_t>(std::clamp(steps, -0x1p40F, 0x1p40F)) + zero_point);
}

/// The integer nearest to `real`, with ties to even, whatever the rounding mode.
inline float nearest_even(float real) {
  return std::isfinite(real) ? real - std::remainder(real, 1.0F) : real;
}

inline float dequantize(std::int32_t stored, float scale, std::int32_t zero_point) {
  return static_cast<float>(double{scale} * static_cast<double>(std::int64_t{stored} - zero_point));
}

}  // namespace gannet
