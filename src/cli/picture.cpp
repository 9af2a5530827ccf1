#include "cli/picture.h"

#include <algorithm>

#include "cli/bitmap.h"
#include "core/quantization.h"
#include "core/type_switch.h"

namespace gannet::cli {
namespace {

std::vector<float> per_channel(std::vector<float> values, float fallback, Index channels,
                               std::string_view flag) {
  if (values.size() <= 1) return std::vector<float>(channels, values.empty() ? fallback : values[0]);
  require(std::ssize(values) == channels, "{} has {} numbers for {} channels", flag, values.size(), channels);
  return values;
}

Reading to_elements(const Bitmap& picture, const TensorType& type, bool is_planar,
                    const Normalization& normalization) {
  const bool is_default = normalization.means.empty() && normalization.deviations.empty();
  const bool is_real = is_float(type.data_type);
  const bool is_raw = is_default && !is_real;
  const auto means = per_channel(normalization.means, is_raw && type.data_type == DataType::Int8 ? 128 : 0,
                                 picture.channels, "--mean");
  const auto deviations =
      per_channel(normalization.deviations, is_default && is_real ? 255 : 1, picture.channels, "--std");
  require(std::ranges::count(deviations, 0.0F) == 0, "--std cannot be zero");
  const Quantization quantization = is_raw ? Quantization{} : type.quantization;
  Index clipped = 0;
  const Tensor tensor = with_type(
      TypeList<float, Half, std::int8_t, std::uint8_t, std::int16_t, std::int32_t>{}, type.data_type,
      [&]<class T>() {
        std::vector<T> elements;
        const Index area = picture.width * picture.height;
        for (Index i = 0; i < area * picture.channels; ++i) {
          const Index channel = is_planar ? i / area : i % picture.channels;
          const std::uint8_t pixel = picture.pixels[is_planar ? i % area * picture.channels + channel : i];
          const float real = (static_cast<float>(pixel) - means[channel]) / deviations[channel];
          if constexpr (std::is_integral_v<T>) {
            const std::int32_t stored =
                quantize(real, quantization.scale(), quantization.zero_point(), bounds_of(type.data_type));
            clipped += is_clipped(real, stored, quantization) ? 1 : 0;
            elements.push_back(static_cast<T>(stored));
          } else {
            elements.push_back(T{real});
          }
        }
        return Tensor::of(type.shape, elements);
      });
  if (is_raw)
    return {tensor, fmt::format("pixels spread over the range of {} (change with --mean and --std)",
                                is_byte(type.data_type) ? type.data_type : DataType::UInt8)};
  if (is_default) return {tensor, "pixels scaled to 0..1 (change with --mean and --std)"};
  return {tensor, fmt::format("(pixel - {}) / {}{}", fmt::join(means, ","), fmt::join(deviations, ","),
                              clipping_note(clipped))};
}

}  // namespace

Reading fit_picture(std::span<const std::byte> file, const TensorType& wanted,
                    const Normalization& normalization) {
  // The channel axis is optional for grey.
  TensorType type = wanted;
  const int rank = type.shape.rank();
  const auto could_be_channels = [&](int axis) { return type.shape[axis] >= 1 && type.shape[axis] <= 4; };
  const bool is_planar = rank == 4 && could_be_channels(1) && !could_be_channels(3);
  const int channel_axis = is_planar ? 1 : 3;
  if (rank == 4 && type.shape[channel_axis] == unknown) type.shape[channel_axis] = 3;
  const bool takes_picture = (rank == 3 || (rank == 4 && could_be_channels(channel_axis))) &&
                             std::abs(type.shape[0]) == 1 && type.shape.count() != 0;
  const Index channels = takes_picture && rank == 4 ? type.shape[channel_axis] : 1;
  std::vector<std::string> changes;
  const Bitmap original = decode_picture(file, channels, changes);
  require(takes_picture,
          "a picture needs an input [1,height,width,channels] or [1,channels,height,width], with 1 to 4 "
          "channels, but the model takes {}",
          wanted.shape);
  type.shape[0] = 1;
  Index& height = type.shape[is_planar ? 2 : 1];
  Index& width = type.shape[is_planar ? 3 : 2];
  if (height == unknown) height = original.height;
  if (width == unknown) width = original.width;
  if (original.width != width || original.height != height)
    changes.push_back(
        fmt::format("stretched from {}x{} to {}x{}", original.width, original.height, width, height));
  const auto [tensor, account] =
      to_elements(resized(original, width, height), type, is_planar, normalization);
  changes.push_back(account);
  return {tensor, fmt::format("{}", fmt::join(changes, "; "))};
}

}  // namespace gannet::cli
