#include "runtime/arena_layout.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/buffer.h"

namespace gannet {

namespace {

/// Puts each block, largest first, in the lowest gap among those that live at the same time.
void pack_tightly(std::span<const Lifetime> blocks, std::span<const std::size_t> by_size,
                  ArenaLayout& layout) {
  const auto offset_of = [&](std::size_t index) { return layout.offsets[index]; };
  std::vector<std::size_t> by_offset;
  for (const std::size_t index : by_size) {
    const Lifetime& block = blocks[index];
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
}

/// Goes through the steps in order, and gives each block the smallest free slot that holds it, or a new one.
void pack_in_slots(std::span<const Lifetime> blocks, std::span<std::size_t> indices, ArenaLayout& layout) {
  std::ranges::stable_sort(indices, {}, [&](std::size_t index) { return blocks[index].first; });
  // Offsets by size, and those pairs by the step at which they come free.
  std::multimap<std::size_t, std::size_t> free;
  std::multimap<std::size_t, std::pair<std::size_t, std::size_t>> busy;
  for (const std::size_t index : indices) {
    const Lifetime& block = blocks[index];
    while (!busy.empty() && busy.begin()->first < block.first)
      free.insert(busy.extract(busy.begin()).mapped());
    auto slot = free.lower_bound(block.bytes);
    if (slot == free.end()) {
      slot = free.emplace(block.bytes, round_up(static_cast<Index>(layout.bytes), buffer_alignment));
      layout.bytes = slot->second + block.bytes;
    }
    layout.offsets[index] = slot->second;
    busy.emplace(block.last, *slot);
    free.erase(slot);
  }
}

}  // namespace

ArenaLayout lay_out_arena(std::span<const Lifetime> blocks) {
  // Tight packing takes quadratic time, so only the largest blocks get it.
  constexpr std::size_t most_tight = 1024;
  std::vector<std::size_t> by_size(blocks.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::erase_if(by_size, [&](std::size_t index) { return blocks[index].bytes == 0; });
  std::ranges::stable_sort(by_size,
                           [&](std::size_t a, std::size_t b) { return blocks[a].bytes > blocks[b].bytes; });
  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  const std::size_t tight = std::min(by_size.size(), most_tight);
  pack_tightly(blocks, std::span{by_size}.first(tight), layout);
  pack_in_slots(blocks, std::span{by_size}.subspan(tight), layout);
  return layout;
}

}  // namespace gannet
