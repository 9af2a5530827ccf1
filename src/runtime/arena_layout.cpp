#include "runtime/arena_layout.h"

#include <algorithm>
#include <numeric>

#include "core/buffer.h"

namespace gannet {

ArenaLayout lay_out_arena(std::span<const Lifetime> blocks) {
  std::vector<std::size_t> by_size(blocks.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size,
                           [&](std::size_t a, std::size_t b) { return blocks[a].bytes > blocks[b].bytes; });

  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  const auto offset_of = [&](std::size_t index) { return layout.offsets[index]; };
  std::vector<std::size_t> by_offset;
  for (const std::size_t index : by_size) {
    const Lifetime& block = blocks[index];
    if (block.bytes == 0) break;
    std::size_t offset = 0;
    for (const std::size_t other : by_offset) {
      if (blocks[other].last < block.first || block.last < blocks[other].first) continue;
      if (offset + block.bytes <= offset_of(other)) break;
      const Index end =
          round_up(static_cast<Index>(offset_of(other) + blocks[other].bytes), buffer_alignment);
      offset = std::max(offset, static_cast<std::size_t>(end));
    }
    layout.offsets[index] = offset;
    layout.bytes = std::max(layout.bytes, offset + block.bytes);
    by_offset.insert(std::ranges::upper_bound(by_offset, offset, {}, offset_of), index);
  }
  return layout;
}

}  // namespace gannet
