// Operators that only copy memory. Both CPU backends run these tasks.
#pragma once

#include "backends/common/node_kernel.h"
#include "backends/common/strided.h"

namespace gannet {

/// The first input's bytes, as they are.
Task view_task(const TensorType& type);

/// Fills the dense result, seen as `block`, by reading the first input along `from`.
Task gather_task(const Shape& block, DataType type, const StridedCopy::Side& from);

Task movement_task(const Reshape& op, const Operands& in, const ResultTypes& out);
Task movement_task(const ExpandDims& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Squeeze& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Transpose& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Pad& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Concat& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Split& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Slice& op, const Operands& in, const ResultTypes& out);
Task movement_task(const GatherNd& op, const Operands& in, const ResultTypes& out);
Task movement_task(const DepthToSpace& op, const Operands& in, const ResultTypes& out);

Task movement_task(const SpaceToDepth& op, const Operands& in, const ResultTypes& out);
Task movement_task(const SpaceToBatch& op, const Operands& in, const ResultTypes& out);
Task movement_task(const BatchToSpace& op, const Operands& in, const ResultTypes& out);
Task movement_task(const ChannelShuffle& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Gather& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Crop& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Paste& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Reverse& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Broadcast& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Tile& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Select& op, const Operands& in, const ResultTypes& out);
Task movement_task(const ShapeOf& op, const Operands& in, const ResultTypes& out);

template <class T>
concept Movement =
    requires(const T& op, const Operands& in, const ResultTypes& out) { movement_task(op, in, out); };

}  // namespace gannet
