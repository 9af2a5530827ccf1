#pragma once

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// A task with up to two inputs, and the values that it reads and writes.
struct Part {
  Task task;
  std::array<Value, 2> inputs;
  Value output;
};

/// Runs `parts` and then `nodes`, each in full, through scratch memory. It is for a kernel with these
/// `inputs` whose nodes turn out to broadcast in a way that keeps them from running together.
Task run_apart(const Isa& isa, std::vector<Part> parts, std::span<const Node* const> nodes,
               const std::vector<Value>& inputs, const PlanContext& context);

}  // namespace gannet::cpu
