#include "core/files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "core/limits.h"
#include "core/require.h"

namespace gannet {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void require_success(bool succeeded) {
  if (!succeeded) fail("{}", std::generic_category().message(errno));
}

File open_file(const std::filesystem::path& path, const char* mode) {
  File file{std::fopen(path.c_str(), mode), std::fclose};
  require_success(file != nullptr);
  return file;
}

std::size_t size_of_file(const std::filesystem::path& path) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  require(failure != std::errc::not_supported,
          "it is a pipe or a device, whose size is unknown; save it as a regular file first");
  require(!failure, "{}", failure.message());
  require(size <= largest_file, "its {} bytes are over the limit of {}", size, largest_file);
  return size;
}

/// Never null.
std::shared_ptr<std::byte> uninitialized(std::size_t size) {
  return {AlignedAllocator<std::byte>{}.allocate(size + 1),
          [](std::byte* memory) { AlignedAllocator<std::byte>{}.deallocate(memory, 0); }};
}

void write_pieces(std::FILE* file, const Pieces& pieces) {
  Index position = 0;
  for (const std::span<const std::byte> piece : pieces) {
    for (; position % buffer_alignment != 0; ++position) require_success(std::fputc(0, file) != EOF);
    require_success(piece.empty() || std::fwrite(piece.data(), piece.size(), 1, file) == 1);
    position += std::ssize(piece);
  }
  require_success(std::fflush(file) == 0);
}

}  // namespace

std::shared_ptr<const void> SharedBytes::owner_of(std::span<const std::byte> part) const {
  constexpr std::size_t worthwhile_size = 1 << 14;
  if (!is_mapped || part.size() < worthwhile_size) return owner;
  return {part.data(), [mapping = owner, size = part.size()](const std::byte* first) {
            // Whoever shares these pages reads them from the file again.
            const std::size_t lead = reinterpret_cast<std::uintptr_t>(first) % sysconf(_SC_PAGESIZE);
            madvise(const_cast<std::byte*>(first - lead), lead + size, MADV_DONTNEED);
          }};
}

SharedBytes copy_of(std::span<const std::byte> bytes) {
  const auto owner = uninitialized(bytes.size());
  std::ranges::copy(bytes, owner.get());
  return {{owner.get(), bytes.size()}, owner};
}

SharedBytes read_file(const std::filesystem::path& path) {
  const std::size_t size = size_of_file(path);
  const auto owner = uninitialized(size);
  require_success(size == 0 || std::fread(owner.get(), size, 1, open_file(path, "rbe").get()) == 1);
  return {{owner.get(), size}, owner};
}

SharedBytes map_file(const std::filesystem::path& path) {
  if (size_of_file(path) == 0) return {};
  // The size must be that of the file that was opened, which another process may have just replaced.
  const File file = open_file(path, "rbe");
  const auto size = static_cast<std::size_t>(lseek(fileno(file.get()), 0, SEEK_END));
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  require_success(mapped != MAP_FAILED);
  return {{static_cast<const std::byte*>(mapped), size},
          std::shared_ptr<void>{mapped, [size](void* address) { munmap(address, size); }},
          true};
}

void replace_file(const std::filesystem::path& path, const Pieces& pieces, bool must_last) {
  static std::atomic<int> count{0};
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  require(!exists(status) || is_regular_file(status), "it is not a regular file");
  const std::filesystem::path target = exists(status) ? canonical(path) : path;
  const std::filesystem::path draft = target.parent_path() / fmt::format(".gannet-{}-{}", getpid(), ++count);
  const File file = open_file(draft, "wbe");
  try {
    if (exists(status)) permissions(draft, status.permissions(), ignored);
    write_pieces(file.get(), pieces);
    require_success(!must_last || fsync(fileno(file.get())) == 0);
    require_success(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    remove(draft, ignored);
    throw;
  }
}

}  // namespace gannet
