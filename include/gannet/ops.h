#pragma once

#include <string>
#include <variant>

#include "gannet/ops/blocks.h"
#include "gannet/ops/control.h"
#include "gannet/ops/custom.h"
#include "gannet/ops/detection.h"
#include "gannet/ops/elementwise.h"
#include "gannet/ops/indexing.h"
#include "gannet/ops/layers.h"
#include "gannet/ops/movement.h"
#include "gannet/ops/recurrent.h"
#include "gannet/ops/reductions.h"
#include "gannet/ops/regions.h"
#include "gannet/ops/sampling.h"
#include "gannet/ops/search.h"

#pragma GCC visibility push(default)

namespace gannet {

using Op =
    std::variant<Accumulate, ArgReduce, BatchToSpace, Binary, BoxProposals, BoxSuppression, BoxTransform,
                 Broadcast, Cast, ChannelShuffle, Clamp, Compare, Concat, Conv, Convert, Crop, Custom,
                 DepthToSpace, DetectionPostProcess, ExpandDims, Find, FullyConnected, Gather, GatherNd,
                 GridSample, Gru, HashProjection, HeatmapPeaks, If, Interpolate, L2Normalize, LayerNorm,
                 Locate, Lookup, Lstm, MatMul, Multinomial, Pad, Paste, PickBoxes, Pool, Range, Reduce,
                 Reinterpret, Reshape, Resize, ResponseNorm, Reverse, Rnn, RoiPool, Scatter, Select, ShapeOf,
                 Slice, SliceAxes, Softmax, SpaceToBatch, SpaceToDepth, Split, Squeeze, Svdf, Tile, TopK,
                 Transpose, TransposeConv, Unary, Unique, While>;

/// The operator's name, or its kind where that says more: "Conv", "Add".
std::string_view name_of(const Op& op);
Signature signature_of(const Op& op);
std::size_t result_count(const Op& op);

/// `TiesAway` for an operator that has no choice.
RoundingRule rounding_of(const Op& op);

/// Null unless the operator has a fused activation.
Activation* activation_of(Op& op);
const Activation* activation_of(const Op& op);

}  // namespace gannet

#pragma GCC visibility pop
