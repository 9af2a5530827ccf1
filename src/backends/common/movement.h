// Operators that only copy memory. Both CPU backends run these tasks.
#pragma once

#include "backends/common/node_kernel.h"
#include "backends/common/strided.h"

namespace gannet {

/// The first input's bytes, as they are.
Task view_task(const TensorType& type);

/// Fills the dense result, seen as `block`, by reading the first input along `from`.
Task gather_task(const Shape& block, DataType type, const StridedCopy::Side& from);

/// The block that a slice selects, and how to read it.
std::pair<Shape, StridedCopy::Side> selected(const Shape& input, const Slice::Selection& selection);

/// How to read the input of a `Transpose`.
StridedCopy::Side transposed(const Operands& in);

/// Where the input of a `Pad` goes.
StridedCopy::Side inside_padding(const Operands& in, const Shape& result);

using ByteTable = std::array<std::byte, 256>;

/// How a concatenation stores each element of `from` in `to`, unless that is as it is.
std::optional<ByteTable> rescaling(const TensorType& from, const TensorType& to);

using LookupFunction = void (*)(const std::byte* table, const std::byte* in, std::byte* out, Index count);

/// For the operands of a `Lookup`.
LookupFunction lookup_function(const Operands& in);

/// Where the slices are that the second input, indices [..., n], names in the first.
class SliceAddresses {
 public:
  SliceAddresses(const Operands& in, int batch_axes, Scatter::Negative negative);

  /// The offset in bytes of slice `number`, unless it is skipped. Throws if it is outside.
  std::optional<Index> operator()(const std::byte* indices, Index number) const;

  /// How many slices there are, and the size of each.
  Index count, bytes;

 private:
  Shape shape_;
  int first_axis_, last_axis_;
  Index slices_per_batch_;
  bool is_wide_;
  Scatter::Negative negative_;
};

Task movement_task(const Reshape& op, const Operands& in, const ResultTypes& out);
Task movement_task(const ExpandDims& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Squeeze& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Transpose& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Pad& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Concat& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Split& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Slice& op, const Operands& in, const ResultTypes& out);
Task movement_task(const SliceAxes& op, const Operands& in, const ResultTypes& out);
Task movement_task(const Reinterpret& op, const Operands& in, const ResultTypes& out);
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
