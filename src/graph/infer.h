#pragma once

#include "gannet/graph.h"

namespace gannet {

/// The shapes of an operator's results, as far as they can be told from `in`.
Shapes infer_shapes(const Op& op, const Operands& in);

/// All that is known of a shape from its declaration and from inference. Throws if they conflict.
Shape merge_shapes(const Shape& declared, const Shape& inferred);

/// Merges `inferred` into the shape of `type`. Throws if they conflict, or its scales then do not fit.
void refine_shape(TensorType& type, const Shape& inferred);

/// All that two shapes have in common.
Shape common_shape(const Shape& a, const Shape& b);

/// Fills in what has become known about the shapes of a node's results.
void refine_shapes(Graph& graph, const Node& node);

}  // namespace gannet
