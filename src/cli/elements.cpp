#include "cli/elements.h"

#include <cstring>

#include "core/quantization.h"
#include "core/type_switch.h"

namespace gannet::cli {

std::vector<double> real_values(const TensorView& tensor, const Quantization& quantization) {
  const Index run =
      quantization.is_per_channel() ? tensor.shape.count(quantization.axis + 1, tensor.shape.rank()) : 1;
  std::vector<double> reals;
  with_type(AllTypes{}, tensor.data_type, [&]<class T>() {
    for (const T element : tensor.as<T>()) {
      const Index channel =
          quantization.is_per_channel() ? std::ssize(reals) / run % std::ssize(quantization.scales) : 0;
      reals.push_back(double{quantization.scale(channel)} *
                      (convert_number<double>(element) - quantization.zero_point(channel)));
    }
  });
  return reals;
}

Shape shape_for(Index count, const Shape& wanted) {
  if (!wanted.has_rank()) return {count};
  // An open batch is 1, unless nothing else is open.
  Shape shape = wanted;
  if (std::ranges::count(shape, unknown) > 1 && shape[0] == unknown) shape[0] = 1;
  require(std::ranges::count(shape, unknown) <= 1,
          "the file has no shape, and the input's {} leaves it open; use .npy", wanted);
  const auto open = static_cast<int>(std::ranges::find(shape, unknown) - shape.begin());
  if (open < shape.rank()) {
    shape[open] = 1;
    shape[open] = count / std::max<Index>(shape.count(), 1);
  }
  require(shape.count() == count, "it has {} elements, which do not fill the input's shape {}", count,
          wanted);
  return shape;
}

Tensor stored_as(DataType type, const Shape& shape, const std::vector<long double>& values) {
  std::vector<std::byte> bytes(values.size() * size_of(type));
  with_type(AllTypes{}, type, [&]<class T>() {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const T element = convert_number<T>(values[i]);
      const auto kept = convert_number<long double>(element);
      require(std::is_integral_v<T> ? kept == values[i] : std::isfinite(kept) == std::isfinite(values[i]),
              "{} does not fit {}", static_cast<double>(values[i]), type);
      std::memcpy(&bytes[i * sizeof element], &element, sizeof element);
    }
  });
  return {{type, shape}, bytes};
}

bool is_clipped(float real, std::int32_t stored, const Quantization& quantization) {
  const float error = dequantize(stored, quantization.scale(), quantization.zero_point()) - real;
  return std::isnan(error) || std::abs(error) > quantization.scale();
}

std::string clipping_note(Index count) {
  return count > 0 ? fmt::format("; {} values are out of range", count) : "";
}

Reading from_reals(const TensorType& wanted, const Shape& shape, const std::vector<double>& reals) {
  std::vector<long double> values(reals.begin(), reals.end());
  if (!wanted.is_quantized()) return {stored_as(wanted.data_type, shape, values)};
  require(!wanted.quantization.is_per_channel(),
          "the input has a scale for each channel; give its stored values");
  const float scale = wanted.quantization.scale();
  const std::int32_t zero_point = wanted.quantization.zero_point();
  Index clipped = 0;
  for (long double& value : values) {
    const std::int32_t stored =
        quantize(static_cast<float>(value), scale, zero_point, bounds_of(wanted.data_type));
    clipped += is_clipped(static_cast<float>(value), stored, wanted.quantization) ? 1 : 0;
    value = stored;
  }
  return {
      stored_as(wanted.data_type, shape, values),
      fmt::format("quantized with scale {} and zero point {}{}", scale, zero_point, clipping_note(clipped))};
}

}  // namespace gannet::cli
