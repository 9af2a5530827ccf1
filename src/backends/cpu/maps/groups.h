// Elementwise nodes that feed only one another become one kernel, which runs them in strips.
#pragma once

#include <set>

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// Among the nodes that are not `taken`. Each group has two positions or more, in ascending order.
std::vector<std::vector<std::size_t>> find_groups(const Partition& partition,
                                                  const std::set<std::size_t>& taken);

Kernel group_kernel(const Workshop& shop, const std::vector<std::size_t>& positions);

}  // namespace gannet::cpu
