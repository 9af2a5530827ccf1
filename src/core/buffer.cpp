#include "core/buffer.h"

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

}  // namespace

void check_block_size(std::size_t bytes) {
  require(bytes <= largest_block, "{} bytes in one block are over the limit of {}", bytes, largest_block);
}

void* allocate_block(std::size_t bytes) try {
  check_block_size(bytes);
  return ::operator new(bytes, std::align_val_t{buffer_alignment});
} catch (const std::bad_alloc&) {
  throw OutOfMemory{bytes};
}

}  // namespace gannet
