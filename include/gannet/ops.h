#pragma once

#include <string>
#include <variant>

#include "gannet/ops/control.h"
#include "gannet/ops/detection.h"
#include "gannet/ops/elementwise.h"
#include "gannet/ops/indexing.h"
#include "gannet/ops/layers.h"
#include "gannet/ops/movement.h"
#include "gannet/ops/recurrent.h"
#include "gannet/ops/reductions.h"

namespace gannet {

using Op = std::variant<ArgReduce, Binary, Broadcast, Cast, Clamp, Compare, Concat, Conv, Convert, Crop,
                        DepthToSpace, DetectionPostProcess, ExpandDims, FullyConnected, Gather, GatherNd, Gru,
                        If, Lookup, Lstm, Pad, Paste, Pool, Reduce, Reshape, Resize, Reverse, Rnn, Select,
                        ShapeOf, Slice, Softmax, Split, Squeeze, Svdf, Tile, Transpose, Unary, While>;

/// The operator's name, or its kind where that says more: "Conv", "Add".
std::string_view name_of(const Op& op);
Signature signature_of(const Op& op);
std::size_t result_count(const Op& op);

}  // namespace gannet
