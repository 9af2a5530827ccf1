#pragma once

#include <utility>
#include <vector>

#include "gannet/backend.h"

namespace gannet {

/// The types of a node's results, with every shape known.
using ResultTypes = std::vector<TensorType>;

inline ResultTypes result_types(const Node& node, const PlanContext& context) {
  ResultTypes results;
  for (const Value output : node.outputs) results.push_back(context.type(output));
  return results;
}

/// A kernel for the node at `position` alone. `plan` maps (operands, result types) to a task.
template <class Planner>
Kernel node_kernel(const Graph& graph, std::size_t position, Planner plan) {
  const Node& node = graph.nodes[position];
  return {{position}, node.inputs, node.outputs, [&node, plan = std::move(plan)](const PlanContext& context) {
            return plan(context.operands(node), result_types(node, context));
          }};
}

}  // namespace gannet
