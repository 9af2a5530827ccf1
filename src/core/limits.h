// docs/reliability.md states these. `Shape` has the limits on one tensor.
#pragma once

#include "gannet/shape.h"

namespace gannet {

inline constexpr std::size_t largest_file = (std::size_t{8} << 30) - 1;
/// Of one constant, packed matrix, output or arena.
inline constexpr std::size_t largest_block = std::size_t{8} << 30;
/// In one network.
inline constexpr Index most_nodes = 1 << 20;
/// Of a file, counting each call of a subgraph or function.
inline constexpr Index most_translated_operators = 1 << 18;
inline constexpr int deepest_subgraph = 16;

}  // namespace gannet
