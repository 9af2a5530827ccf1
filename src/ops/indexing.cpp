#include "gannet/ops/indexing.h"

#include "ops/rules.h"

namespace gannet {

void Gather::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the indices");
}

Shapes Gather::shapes(const Operands& in) const {
  const Shape& data = in[0].shape;
  const Shape& indices = in[1].shape;
  const int along = normalize_axis(axis, data.rank());
  const int paired = batch_axes < 0 ? batch_axes + indices.rank() : batch_axes;
  require(paired >= 0 && paired <= along && paired <= indices.rank(), "cannot pair {} axes of {} and {}",
          batch_axes, data, indices);
  Shape result;
  for (int i = 0; i < along; ++i) {
    require(i >= paired || may_equal(data[i], indices[i]), "the batches of {} and {} differ", data, indices);
    result.push_back(data[i]);
  }
  for (int i = paired; i < indices.rank(); ++i) result.push_back(indices[i]);
  for (int i = along + 1; i < data.rank(); ++i) result.push_back(data[i]);
  return {result};
}

void Crop::types(const Operands& in, Results out) const {
  require_indices(in[2], "the sizes");
  keep_elements_by_indices(in, out, "the start");
}

Shapes Crop::shapes(const Operands& in) const {
  const Shape& shape = in[0].shape;
  const std::vector<Index> start = in.integers(1);
  const std::vector<Index> sizes = in.integers(2);
  require(std::ssize(start) == shape.rank() && start.size() == sizes.size(),
          "shape {} needs {} starts and sizes", shape, shape.rank());
  Shape result{sizes};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool is_known = shape[axis] != unknown;
    require(start[axis] >= 0 && (!is_known || start[axis] <= shape[axis] - std::max<Index>(sizes[axis], 0)),
            "a block {} at [{}] does not fit in {}", result, fmt::join(start, ","), shape);
    if (sizes[axis] == -1 && is_known) result[axis] = shape[axis] - start[axis];
  }
  return {result};
}

void Paste::types(const Operands& in, Results out) const {
  require_type(in[1], "the block", {in[0].data_type});
  require_indices(in[2], "the start");
  keep_elements(in, out);
}

Shapes Paste::shapes(const Operands& in) const {
  const Shape& shape = in[0].shape;
  require_rank(in[1], "the block", shape.rank());
  require(in[2].shape.agrees_with({shape.rank()}), "the start must have shape [{}], but has {}", shape.rank(),
          in[2].shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    require(shape[axis] == unknown || in[1].shape[axis] <= shape[axis], "a block {} does not fit in {}",
            in[1].shape, shape);
  }
  return {shape};
}

void Reverse::types(const Operands& in, Results out) const { keep_elements_by_indices(in, out, "the axes"); }

Shapes Reverse::shapes(const Operands& in) const {
  for (const Index axis : in.integers(1)) normalize_axis(axis, in[0].shape.rank());
  return {in[0].shape};
}

void Broadcast::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the shape");
}

Shapes Broadcast::shapes(const Operands& in) const {
  const Shape wanted{in.integers(1)};
  require(wanted.is_known(), "a size cannot be negative");
  return {broadcast(in[0].shape, wanted)};
}

void Tile::types(const Operands& in, Results out) const { keep_elements_by_indices(in, out, "the counts"); }

Shapes Tile::shapes(const Operands& in) const {
  Shape shape = in[0].shape;
  const Shape counts{in.integers(1)};
  require(counts.is_known() && counts.rank() == shape.rank(), "cannot repeat {} by {}", shape, counts);
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = size_product(shape[axis], counts[axis]);
  return {shape};
}

void Select::types(const Operands& in, Results out) const {
  require_type(in[0], "the condition", {DataType::Bool});
  require_type(in[2], "the third input", {in[1].data_type});
  require(!in[1].quantization.is_per_channel(), "the input cannot have per-channel scales");
  if (out[0].data_type != in[1].data_type) out[0] = {in[1].data_type, Shape::any(), in[1].quantization};
}

Shapes Select::shapes(const Operands& in) const {
  return {broadcast(in[0].shape, broadcast(in[1].shape, in[2].shape))};
}

void ShapeOf::types(const Operands& /*in*/, Results out) const {
  out[0] = {index_type};
  require_indices(out[0], "the result");
}

Shapes ShapeOf::shapes(const Operands& in) const { return {{in[0].shape.rank()}}; }

}  // namespace gannet
