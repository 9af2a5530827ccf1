#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gannet {

/// Memory that is needed from step `first` to step `last`, both included.
struct Lifetime {
  std::size_t bytes = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};

struct ArenaLayout {
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

/// Gives each block an aligned offset that is free for its whole life. The largest are packed tightly.
ArenaLayout lay_out_arena(std::span<const Lifetime> blocks);

}  // namespace gannet
