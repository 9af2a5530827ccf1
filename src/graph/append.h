#pragma once

#include <optional>
#include <vector>

#include "gannet/graph.h"

namespace gannet {

using Declarations = std::vector<std::optional<TensorType>>;

/// Checks `node` against its operator's rules, creates its results and appends it to `graph`.
/// A channels-first node becomes its channels-last form between transposes.
std::vector<Value> append_node(Graph& graph, Node node, const Declarations& declared);

}  // namespace gannet
