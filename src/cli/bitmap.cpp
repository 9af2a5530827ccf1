#include "cli/bitmap.h"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_resize.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <sstream>

#include "core/require.h"

namespace gannet::cli {
namespace {

constexpr Index most_pixels = 1 << 28;
constexpr std::string_view png_magic = "\x89PNG";
/// stb would also take many other files for TGA, which has no mark.
constexpr std::array<std::string_view, 6> picture_magics{png_magic, "\xFF\xD8", "BM", "GIF8", "P5", "P6"};

const unsigned char* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// stb makes up the missing end of a BMP or PNM file, and misreads a PNM file that does not go up to 255.
void require_decodable(std::string_view file, Index samples) {
  constexpr std::string_view truncated = "the picture is truncated";
  if (file.starts_with("BM")) {
    require(file.size() >= 6 && exif_get_long(unsigned_data(file) + 2, EXIF_BYTE_ORDER_INTEL) <= file.size(),
            "{}", truncated);
  }
  if (!file.starts_with('P')) return;
  constexpr std::streamsize longest_pnm_header = 1 << 16;
  std::istringstream header{std::string{file.substr(2, longest_pnm_header)}};
  // It follows the width and the height.
  Index white = 0;
  for (int position = 0; position < 3; ++position) {
    while ((header >> std::ws).peek() == '#') header.ignore(longest_pnm_header, '\n');
    header >> white;
  }
  require(header.good() && std::ssize(file) > 2 + Index{header.tellg()} + samples, "{}", truncated);
  require(white == 255, "a PNM picture's values must go up to 255, and not {}; save it as PNG", white);
}

/// In the form that a JPEG file has it. Empty if there is none.
std::string exif_of_png(std::string_view file) {
  // After the file's mark, each chunk is a length, a name, its bytes and a checksum.
  for (std::size_t at = 8; at + 8 <= file.size();) {
    const std::size_t length = exif_get_long(unsigned_data(file) + at, EXIF_BYTE_ORDER_MOTOROLA);
    if (file.substr(at + 4, 4) == "eXIf")
      return fmt::format("Exif{0}{0}{1}", '\0', file.substr(at + 8, length));
    at += length + 12;
  }
  return {};
}

/// The Exif orientation, from 1 to 8. Cameras store the sensor's rows, and note here how they were held.
int orientation_of(std::string_view bytes) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif{
      exif_data_new_from_data(unsigned_data(bytes), static_cast<unsigned>(bytes.size())), exif_data_unref};
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  const int value = entry != nullptr && entry->size >= 2
                        ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
                        : 1;
  return value >= 1 && value <= 8 ? value : 1;
}

Bitmap upright(const Bitmap& stored, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Bitmap result{transposed ? stored.height : stored.width,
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

}  // namespace

Bitmap decode_picture(std::span<const std::byte> file, Index channels, std::vector<std::string>& changes) {
  const std::string_view bytes{reinterpret_cast<const char*>(file.data()), file.size()};
  require(std::ranges::any_of(picture_magics, [&](std::string_view mark) { return bytes.starts_with(mark); }),
          "not a .npy file, nor a PNG, JPEG, BMP, GIF or binary PNM picture; other kinds are told by their "
          "endings");
  const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), std::numeric_limits<int>::max()));
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  require(stbi_info_from_memory(unsigned_data(bytes), size, &width, &height, &stored_channels) != 0,
          "the picture's header is corrupt, or names a variant that is not supported");
  // The height is negative in a BMP file that starts from the top.
  const Index area = std::abs(Index{width} * height);
  require(area > 0, "the picture is empty");
  require(area <= most_pixels, "{}x{} is over the limit of {} pixels", width, height, most_pixels);
  require_decodable(bytes, area * stored_channels);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels{
      stbi_load_from_memory(unsigned_data(bytes), size, &width, &height, &stored_channels,
                            static_cast<int>(channels)),
      stbi_image_free};
  if (!pixels) fail("the picture is corrupt ({})", stbi_failure_reason());
  Bitmap stored{width, height, channels, {pixels.get(), pixels.get() + channels * width * height}};

  if (stored_channels % 2 == 0 && channels % 2 != 0) changes.emplace_back("transparency ignored");
  if (stored_channels >= 3 && channels < 3) changes.emplace_back("made grey");
  const int orientation =
      bytes.starts_with(png_magic) ? orientation_of(exif_of_png(bytes)) : orientation_of(bytes);
  if (orientation == 1) return stored;
  changes.emplace_back("turned upright");
  return upright(stored, orientation);
}

Bitmap resized(const Bitmap& source, Index width, Index height) {
  if (width == source.width && height == source.height) return source;
  Bitmap result{width, height, source.channels, std::vector<std::uint8_t>(width * height * source.channels)};
  const int done =
      stbir_resize_uint8(source.pixels.data(), static_cast<int>(source.width),
                         static_cast<int>(source.height), 0, result.pixels.data(), static_cast<int>(width),
                         static_cast<int>(height), 0, static_cast<int>(source.channels));
  require(done != 0, "cannot resize the picture to {}x{}", width, height);
  return result;
}

}  // namespace gannet::cli
