#include "backends/common/movement.h"
#include "ops/rules.h"

namespace gannet {
namespace {

/// Copies `block` between an image and its rearrangement, each with its own strides.
Task rearrange_task(bool from_image, const Shape& block, const Strides& in_image, const Strides& rearranged,
                    DataType type) {
  StridedCopy::Side from{in_image};
  StridedCopy::Side to{rearranged};
  if (!from_image) std::swap(from, to);
  return {[copy = StridedCopy{block, size_of(type), from, to}](const Call& call) {
    copy(call.inputs[0], call.outputs[0]);
  }};
}

/// The loop over the rows of a tile is short, so it goes outside the one over tiles.
Task depth_task(bool from_image, const TensorType& image, Index block) {
  const Shape& shape = image.shape;
  const Index line = shape[2] * shape[3];
  const Index tile_row = block * shape[3];
  return rearrange_task(from_image, {shape[0] * shape[1] / block, block, shape[2] / block, tile_row},
                        {block * line, line, tile_row, 1}, {block * line, tile_row, block * tile_row, 1},
                        image.data_type);
}

Task batch_task(bool from_image, const TensorType& image, const std::vector<Index>& tile) {
  const Shape& shape = image.shape;
  const Index line = shape[2] * shape[3];
  const Shape block{tile[0], tile[1], shape[0] * shape[1] / tile[0], shape[2] / tile[1], shape[3]};
  return rearrange_task(from_image, block, {line, shape[3], tile[0] * line, tile[1] * shape[3], 1},
                        dense_strides(block), image.data_type);
}

}  // namespace

Task movement_task(const DepthToSpace& op, const Operands& /*in*/, const ResultTypes& out) {
  return depth_task(false, out[0], op.block);
}

Task movement_task(const SpaceToDepth& op, const Operands& in, const ResultTypes& /*out*/) {
  return depth_task(true, in[0], op.block);
}

Task movement_task(const BatchToSpace& /*op*/, const Operands& in, const ResultTypes& out) {
  return batch_task(false, out[0], in.integers(1));
}

Task movement_task(const SpaceToBatch& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return batch_task(true, in[0], in.integers(1));
}

Task movement_task(const ChannelShuffle& op, const Operands& in, const ResultTypes& /*out*/) {
  const Shape& shape = in[0].shape;
  const int axis = normalize_axis(op.axis, shape.rank());
  const Index inner = shape.count(axis + 1, shape.rank());
  const Index members = shape[axis] / op.groups;
  return gather_task({shape.count(0, axis), members, op.groups, inner}, in[0].data_type,
                     {{shape[axis] * inner, inner, members * inner, 1}});
}

}  // namespace gannet
