#include "gannet/ops/blocks.h"

#include "ops/rules.h"

namespace gannet {
namespace {

void keep_elements_in_blocks(const Operands& in, Results out, int block) {
  require(block > 0, "block must be positive, but is {}", block);
  keep_elements(in, out);
}

Shape tile_of(const Operands& in) {
  const Shape tile{in.integers(1)};
  require(tile.rank() == 2 && tile[0] > 0 && tile[1] > 0,
          "the tile must be a positive height and width, but is {}", tile);
  return tile;
}

/// The shape with its pixels grouped in tiles, whose positions go to `axis`.
Shape gathered(const TensorType& image, const Shape& tile, int axis) {
  require_rank(image, "the input", 4);
  Shape shape = image.shape;
  require(may_divide(tile[0], shape[1]) && may_divide(tile[1], shape[2]), "tiles of {} do not cover {}", tile,
          shape);
  shape[1] = size_quotient(shape[1], tile[0]);
  shape[2] = size_quotient(shape[2], tile[1]);
  shape[axis] = size_product(shape[axis], tile.count());
  return shape;
}

Shape spread(const TensorType& image, const Shape& tile, int axis) {
  require_rank(image, "the input", 4);
  Shape shape = image.shape;
  require(may_divide(tile.count(), shape[axis]), "{} {} do not fill tiles of {} pixels", shape[axis],
          axis == 0 ? "images" : "channels", tile.count());
  shape[1] = size_product(shape[1], tile[0]);
  shape[2] = size_product(shape[2], tile[1]);
  shape[axis] = size_quotient(shape[axis], tile.count());
  return shape;
}

}  // namespace

void DepthToSpace::types(const Operands& in, Results out) const { keep_elements_in_blocks(in, out, block); }

Shapes DepthToSpace::shapes(const Operands& in) const { return {spread(in[0], {block, block}, 3)}; }

void SpaceToDepth::types(const Operands& in, Results out) const { keep_elements_in_blocks(in, out, block); }

Shapes SpaceToDepth::shapes(const Operands& in) const { return {gathered(in[0], {block, block}, 3)}; }

void SpaceToBatch::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the tile");
}

Shapes SpaceToBatch::shapes(const Operands& in) const { return {gathered(in[0], tile_of(in), 0)}; }

void BatchToSpace::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the tile");
}

Shapes BatchToSpace::shapes(const Operands& in) const { return {spread(in[0], tile_of(in), 0)}; }

void ChannelShuffle::types(const Operands& in, Results out) const {
  require(groups > 0, "groups must be positive, but is {}", groups);
  keep_elements(in, out);
}

Shapes ChannelShuffle::shapes(const Operands& in) const {
  const Index size = in[0].shape[normalize_axis(axis, in[0].shape.rank())];
  require(may_divide(groups, size), "{} channels do not split into {} groups", size, groups);
  return {in[0].shape};
}

}  // namespace gannet
