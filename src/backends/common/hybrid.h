#pragma once

#include <cstdint>
#include <span>

namespace gannet {

/// The int8 grid onto which a hybrid operator puts one batch entry of its float input.
class DynamicQuantization {
 public:
  /// Of some values and zero. Both ends are NaN if any value is not finite.
  struct Range {
    float low = 0, high = 0;
  };

  static Range range_of(std::span<const float> values);

  DynamicQuantization(Range range, bool asymmetric);

  DynamicQuantization(std::span<const float> values, bool asymmetric)
      : DynamicQuantization(range_of(values), asymmetric) {}

  float inverse_scale() const { return inverse_scale_; }

  std::int32_t zero_point() const { return zero_point_; }

  /// NaN if any value is not finite, so that the results are NaN too.
  float scale() const { return scale_; }

  /// The stored value less the zero point.
  std::int32_t steps(float value) const;

 private:
  float scale_ = 1;
  float inverse_scale_ = 1;
  std::int32_t zero_point_ = 0;
};

}  // namespace gannet
