#include "core/quantization.h"

#include <limits>

#include "core/type_switch.h"

namespace gannet {

Bounds bounds_of(DataType type) {
  return with_type(QuantizedTypes{}, type, []<class T>() {
    return Bounds{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  });
}

void check_type(const TensorType& type) {
  const auto& [data_type, shape, quantization] = type;
  shape.count();
  require(quantization.scales.size() == quantization.zero_points.size(), "{} scales have {} zero points",
          quantization.scales.size(), quantization.zero_points.size());
  if (quantization.empty()) return;
  require(is_byte(data_type) || data_type == DataType::Int16 || data_type == DataType::UInt16 ||
              data_type == DataType::Int32,
          "{} cannot be quantized", data_type);
  for (const float scale : quantization.scales) {
    // Converters give a scale of zero to a channel whose weights are all zero.
    require(std::isfinite(scale) && (scale > 0 || (scale == 0 && quantization.is_per_channel())),
            "a scale must be positive and finite, but is {}", scale);
  }
  const Bounds bounds = bounds_of(data_type);
  for (const std::int32_t zero_point : quantization.zero_points) {
    require(bounds.clamp(zero_point) == zero_point, "zero point {} does not fit {}", zero_point, data_type);
  }
  if (!quantization.is_per_channel() || !shape.has_rank()) return;
  const int axis = quantization.axis;
  require(axis >= 0 && axis < shape.rank(), "shape {} has no quantized axis {}", shape, axis);
  require(shape[axis] == unknown || shape[axis] == std::ssize(quantization.scales),
          "axis {} of {} has {} scales", axis, shape, quantization.scales.size());
}

}  // namespace gannet
