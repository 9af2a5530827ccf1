#pragma once

#include <string>
#include <variant>

#include "gannet/ops/detection.h"
#include "gannet/ops/elementwise.h"
#include "gannet/ops/layers.h"
#include "gannet/ops/movement.h"
#include "gannet/ops/reductions.h"

namespace gannet {

using Op = std::variant<ArgReduce, Binary, Cast, Clamp, Concat, Conv, Convert, DepthToSpace,
                        DetectionPostProcess, ExpandDims, FullyConnected, GatherNd, Lookup, Pad, Pool, Reduce,
                        Reshape, Resize, Slice, Softmax, Split, Squeeze, Transpose, Unary>;

/// The operator's name, or its kind where that says more: "Conv", "Add".
std::string_view name_of(const Op& op);
Signature signature_of(const Op& op);
std::size_t result_count(const Op& op);

}  // namespace gannet
