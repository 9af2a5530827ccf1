#include "gannet/ops/indexing.h"

#include <cmath>

#include "core/type_switch.h"
#include "gannet/ops/movement.h"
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

Shape Broadcast::outline(const Operands& in) const {
  const Index given = in[1].shape.count();
  return in[0].shape.has_rank() && given != unknown ? broadcast(in[0].shape, shape_of_rank(given))
                                                    : Shape::any();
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

Shape ShapeOf::outline(const Operands& /*in*/) const { return {unknown}; }

void Range::types(const Operands& in, Results out) const {
  require_plain_number(in[0], "the start");
  require_like(in[1], "the limit", in[0]);
  require_like(in[2], "the step", in[0]);
  require_like(out[0], "the result", in[0]);
}

Shapes Range::shapes(const Operands& in) const {
  for (const std::size_t input : {0, 1, 2}) require_count(in, input, "each input", 1);
  if (in[0].data_type == DataType::Float16) return {outline(in)};
  const long double count = with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> long double {
    // Floats divide in their own precision, and integers in one that holds them all.
    using Wide = std::conditional_t<std::is_integral_v<T>, long double, T>;
    const auto value = [&](std::size_t input) {
      return static_cast<Wide>(*reinterpret_cast<const T*>(in.data(input)));
    };
    require(value(2) != 0, "the step cannot be zero");
    return std::ceil((value(1) - value(0)) / value(2));
  });
  require(count <= Shape::max_elements, "the range is too long, or not a number");
  return {{static_cast<Index>(std::max(count, 0.0L))}};
}

Shape Range::outline(const Operands& /*in*/) const { return {unknown}; }

void Scatter::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the indices");
  require_type(in[2], "the slices", {in[0].data_type});
}

Shapes Scatter::shapes(const Operands& in) const {
  require_shape(in, 2, "the slices", GatherNd{}.shapes(in)[0]);
  return {in[0].shape};
}

}  // namespace gannet
