#include "gannet/types.h"

#include <fp16.h>

#include "core/require.h"

namespace gannet {

Half::Half(float value) : bits(fp16_ieee_from_fp32_value(value)) {}

Half::operator float() const { return fp16_ieee_to_fp32_value(bits); }

std::string_view to_string(DataType type) {
  constexpr std::array<std::string_view, 12> names{"float32", "float16", "int8",   "uint8",
                                                   "int16",   "int32",   "int64",  "bool",
                                                   "uint16",  "uint32",  "uint64", "float64"};
  return names[static_cast<std::size_t>(type)];
}

Quantization::Quantization(float scale, std::int32_t zero_point) : scales{scale}, zero_points{zero_point} {}

Quantization Quantization::per_channel(std::vector<float> scales, int axis,
                                       std::vector<std::int32_t> zero_points) {
  Quantization result;
  result.zero_points =
      zero_points.empty() ? std::vector<std::int32_t>(scales.size()) : std::move(zero_points);
  result.scales = std::move(scales);
  result.axis = result.is_per_channel() ? axis : 0;
  return result;
}

std::string to_string(const TensorType& type) {
  const Quantization& quantization = type.quantization;
  std::string text = fmt::format("{}{}", type.data_type, type.shape);
  if (quantization.is_per_channel()) return fmt::format("{} (scales along axis {})", text, quantization.axis);
  if (quantization.empty()) return text;
  return fmt::format("{} (scale {}, zero point {})", text, quantization.scale(), quantization.zero_point());
}

}  // namespace gannet
