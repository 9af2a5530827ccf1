// Errors from here give the system's reason, and leave the path to the caller.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "core/buffer.h"

namespace gannet {

/// Bytes that start on a cache line, with what keeps them alive.
struct SharedBytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
  bool is_mapped = false;

  /// What keeps `part` of the bytes alive. When it goes, a mapped file's pages stop counting as memory.
  std::shared_ptr<const void> owner_of(std::span<const std::byte> part) const;
};

SharedBytes copy_of(std::span<const std::byte> bytes);

SharedBytes read_file(const std::filesystem::path& path);

/// The file must not be changed in place while it is mapped. Replacing it is safe.
SharedBytes map_file(const std::filesystem::path& path);

/// Pieces of a file. Each starts at the next multiple of `buffer_alignment`.
using Pieces = std::vector<std::span<const std::byte>>;

/// Readers see the old file or the whole new one. If it `must_last`, that holds across a power cut too.
void replace_file(const std::filesystem::path& path, const Pieces& pieces, bool must_last);

}  // namespace gannet
