// Picture files, as cameras and editors save them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gannet/shape.h"

namespace gannet::cli {

/// Rows from the top, with channels last.
struct Bitmap {
  Index width = 0, height = 0, channels = 0;
  std::vector<std::uint8_t> pixels;
};

/// Upright, and with 1 to 4 `channels`. Adds to `changes` whatever was done to get there.
Bitmap decode_picture(std::span<const std::byte> file, Index channels, std::vector<std::string>& changes);

Bitmap resized(const Bitmap& source, Index width, Index height);

}  // namespace gannet::cli
