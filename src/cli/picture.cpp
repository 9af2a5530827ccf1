#include "cli/picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_resize.h>

#include <limits>
#include <memory>

#include "core/quantization.h"
#include "core/type_switch.h"

namespace gannet::cli {
namespace {

constexpr Index most_pixels = 1 << 28;

struct Picture {
  Index width = 0, height = 0, channels = 0;
  std::vector<std::uint8_t> pixels;
};

Picture decode(std::span<const stbi_uc> file, Index channels) {
  int width = 0;
  int height = 0;
  const auto size = static_cast<int>(std::min<std::size_t>(file.size(), std::numeric_limits<int>::max()));
  require(stbi_info_from_memory(file.data(), size, &width, &height, nullptr) != 0,
          "not a .npy file, nor a PNG, JPEG, BMP, GIF or PNM picture; other kinds are told by their endings");
  require(Index{width} * height <= most_pixels, "{}x{} is over the limit of {} pixels", width, height,
          most_pixels);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels{
      stbi_load_from_memory(file.data(), size, &width, &height, nullptr, static_cast<int>(channels)),
      stbi_image_free};
  if (!pixels) fail("the picture is corrupt ({})", stbi_failure_reason());
  return {width, height, channels, {pixels.get(), pixels.get() + channels * width * height}};
}

/// The Exif orientation, from 1 to 8. Cameras store the sensor's rows, and note here how they were held.
int orientation_of(std::span<const stbi_uc> file) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif{
      exif_data_new_from_data(file.data(), static_cast<unsigned>(file.size())), exif_data_unref};
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  const int value = entry != nullptr && entry->size >= 2
                        ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
                        : 1;
  return value >= 1 && value <= 8 ? value : 1;
}

Picture upright(const Picture& stored, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture result{transposed ? stored.height : stored.width,
                 transposed ? stored.width : stored.height,
                 stored.channels,
                 {}};
  for (Index y = 0; y < result.height; ++y) {
    for (Index x = 0; x < result.width; ++x) {
      const auto [row, column] = transposed ? std::pair{x, y} : std::pair{y, x};
      const Index pixel = (from_bottom ? stored.height - 1 - row : row) * stored.width +
                          (from_right ? stored.width - 1 - column : column);
      std::copy_n(&stored.pixels[pixel * stored.channels], stored.channels,
                  std::back_inserter(result.pixels));
    }
  }
  return result;
}

Picture resized(const Picture& source, Index width, Index height) {
  if (width == source.width && height == source.height) return source;
  Picture result{width, height, source.channels, std::vector<std::uint8_t>(width * height * source.channels)};
  const int done =
      stbir_resize_uint8(source.pixels.data(), static_cast<int>(source.width),
                         static_cast<int>(source.height), 0, result.pixels.data(), static_cast<int>(width),
                         static_cast<int>(height), 0, static_cast<int>(source.channels));
  require(done != 0, "cannot resize the picture to {}x{}", width, height);
  return result;
}

std::vector<float> per_channel(std::vector<float> values, float fallback, Index channels,
                               std::string_view flag) {
  if (values.size() <= 1) return std::vector<float>(channels, values.empty() ? fallback : values[0]);
  require(std::ssize(values) == channels, "{} has {} numbers for {} channels", flag, values.size(), channels);
  return values;
}

Reading to_elements(const Picture& picture, const TensorType& type, bool is_planar,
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
            elements.push_back(static_cast<T>(
                quantize(real, quantization.scale(), quantization.zero_point(), bounds_of(type.data_type))));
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
  return {tensor, fmt::format("(pixel - {}) / {}", fmt::join(means, ","), fmt::join(deviations, ","))};
}

}  // namespace

Reading fit_picture(std::span<const std::byte> file, const TensorType& wanted,
                    const Normalization& normalization) {
  const std::span bytes{reinterpret_cast<const stbi_uc*>(file.data()), file.size()};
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
  const Picture original = upright(decode(bytes, channels), orientation_of(bytes));
  require(takes_picture,
          "a picture needs an input [1,height,width,channels] or [1,channels,height,width], with 1 to 4 "
          "channels, but the model takes {}",
          wanted.shape);
  type.shape[0] = 1;
  Index& height = type.shape[is_planar ? 2 : 1];
  Index& width = type.shape[is_planar ? 3 : 2];
  if (height == unknown) height = original.height;
  if (width == unknown) width = original.width;
  Reading input = to_elements(resized(original, width, height), type, is_planar, normalization);
  if (original.width != width || original.height != height) {
    input.account = fmt::format("stretched from {}x{} to {}x{}; {}", original.width, original.height, width,
                                height, input.account);
  }
  return input;
}

}  // namespace gannet::cli
