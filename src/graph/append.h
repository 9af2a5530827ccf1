#pragma once

#include <optional>
#include <vector>

#include "gannet/graph.h"

namespace gannet {

using Declarations = std::vector<std::optional<TensorType>>;

/// Checks `node` against its operator's rules, creates its results and appends it to `graph`.
/// A channels-first node becomes its channels-last form between transposes.
std::vector<Value> append_node(Graph& graph, Node node, const Declarations& declared);

/// The element type and quantization of `type`, with the shape left to inference.
inline TensorType elements_of(const TensorType& type) {
  return {type.data_type, Shape::any(), type.quantization};
}

}  // namespace gannet
