#include "core/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/limits.h"
#include "core/require.h"

namespace gannet {
namespace {

class OutOfMemory final : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::size_t bytes) {
    fmt::format_to_n(text_.data(), text_.size() - 1, "cannot allocate {} bytes", bytes);
  }

  const char* what() const noexcept override { return text_.data(); }

 private:
  std::array<char, 48> text_{};
};

/// A block is about to be written, and one call maps its pages faster than their faults would.
/// Linux before 5.14 refuses, which costs only that time.
void* with_pages(void* block, std::size_t bytes) {
  constexpr std::size_t worthwhile_bytes = 24 << 10;
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack.
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t lead = reinterpret_cast<std::uintptr_t>(block) % page;
  if (bytes >= worthwhile_bytes) madvise(static_cast<std::byte*>(block) - lead, lead + bytes, populate_write);
  return block;
}

}  // namespace

void check_block_size(std::size_t bytes) {
  require(bytes <= largest_block, "{} bytes in one block are over the limit of {}", bytes, largest_block);
}

void* allocate_block(std::size_t bytes) try {
  check_block_size(bytes);
  return with_pages(::operator new(bytes, std::align_val_t{buffer_alignment}), bytes);
} catch (const std::bad_alloc&) {
  throw OutOfMemory{bytes};
}

}  // namespace gannet
