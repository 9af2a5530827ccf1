// Operators that only copy memory. Both CPU backends run these tasks.
#pragma once

#include "backends/common/node_kernel.h"

namespace gannet {

/// The first input's bytes, as they are.
Task view_task(const TensorType& type);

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

template <class T>
concept Movement = requires(const T& op, const Operands& in, const ResultTypes& out) {
  movement_task(op, in, out);
};

}  // namespace gannet
