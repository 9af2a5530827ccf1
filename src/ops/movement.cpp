#include "gannet/ops/movement.h"

#include <algorithm>
#include <bitset>

#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {

void Reshape::types(const Operands& in, Results out) const { keep_elements_by_indices(in, out, "the shape"); }

Shapes Reshape::shapes(const Operands& in) const {
  const Index count = in[0].shape.count();
  Shape shape{std::span<const Index>{in.integers(1)}};
  const auto open_axes = std::count(shape.begin(), shape.end(), unknown);
  require(open_axes <= 1, "only one size may be -1, but the shape is {}", shape);
  const auto open = static_cast<int>(std::ranges::find(shape, unknown) - shape.begin());
  for (int axis = 0; zero_copies && axis < shape.rank(); ++axis) {
    if (shape[axis] != 0) continue;
    require(axis < in[0].shape.rank(), "shape {} has no axis {} to copy", in[0].shape, axis);
    shape[axis] = in[0].shape[axis];
  }
  if (open_axes == 0) {
    require(may_equal(count, shape.count()), "cannot reshape {} to {}", in[0].shape, shape);
    return {shape};
  }
  const Index rest = size_product(shape.count(0, open), shape.count(open + 1, shape.rank()));
  require(may_divide(rest, count), "cannot reshape {} to {}", in[0].shape, shape);
  shape[open] = size_quotient(count, rest);
  return {shape};
}

Shape Reshape::outline(const Operands& in) const {
  if (in.data(1) == nullptr) return shape_of_rank(in[1].shape.count());
  std::vector<Index> sizes = in.integers(1);
  if (zero_copies) std::ranges::replace(sizes, 0, unknown);
  return Shape{sizes};
}

Shape ExpandDims::outline(const Operands& in) const {
  return shape_of_rank(in[0].shape.has_rank() ? size_sum(in[0].shape.rank(), in[1].shape.count()) : unknown);
}

void ExpandDims::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the axis");
}

Shapes ExpandDims::shapes(const Operands& in) const {
  Shape shape = outline(in);
  for (const Index listed : in.integers(1)) {
    Index& size = shape[normalize_axis(listed, shape.rank())];
    require(size == unknown, "axis {} is listed twice", listed);
    size = 1;
  }
  const Index* kept = in[0].shape.begin();
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = shape[axis] == 1 ? 1 : *kept++;
  return {shape};
}

void Squeeze::types(const Operands& in, Results out) const {
  if (in.has(1)) require_indices(in[1], "the axes");
  keep_elements(in, out);
}

Shape Squeeze::outline(const Operands& in) const {
  const Index dropped = in.has(1) ? in[1].shape.count() : unknown;
  return shape_of_rank(in[0].shape.has_rank() && dropped > 0 ? in[0].shape.rank() - dropped : unknown);
}

Shapes Squeeze::shapes(const Operands& in) const {
  const Shape& shape = in[0].shape;
  std::bitset<Shape::max_rank> listed;
  for (const Index axis : in.has(1) ? in.integers(1) : std::vector<Index>(axes.begin(), axes.end()))
    listed.set(normalize_axis(axis, shape.rank()));
  if (listed.none() && !shape.is_known()) return {Shape::any()};
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    require(!listed[axis] || may_equal(shape[axis], 1), "axis {} of {} is not of size 1", axis, shape);
    if (listed.none() ? shape[axis] != 1 : !listed[axis]) result.push_back(shape[axis]);
  }
  return {result};
}

void Transpose::types(const Operands& in, Results out) const {
  require_indices(in[1], "the order");
  out[0].data_type = in[0].data_type;
  if (!in[0].quantization.is_per_channel()) return;
  require(in.data(1) != nullptr && in[0].shape.has_rank(),
          "per-channel scales need a constant order and a known rank");
  const std::vector<int> axes = order(in);
  out[0].quantization = in[0].quantization;
  out[0].quantization.axis =
      static_cast<int>(std::ranges::find(axes, in[0].quantization.axis) - axes.begin());
}

std::vector<int> Transpose::order(const Operands& in) {
  const int rank = in[0].shape.rank();
  std::vector<int> axes;
  std::bitset<Shape::max_rank> seen;
  for (const Index axis : in.integers(1)) seen.set(axes.emplace_back(normalize_axis(axis, rank)));
  require(std::ssize(axes) == rank && seen.count() == axes.size(), "[{}] is not an order of {} axes",
          fmt::join(axes, ","), rank);
  return axes;
}

Shapes Transpose::shapes(const Operands& in) const {
  Shape result;
  for (const int axis : order(in)) result.push_back(in[0].shape[axis]);
  return {result};
}

void Pad::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the amounts");
  if (in.has(2)) require_type(in[2], "the value", {in[0].data_type});
}

Shapes Pad::shapes(const Operands& in) const {
  Shape shape = in[0].shape;
  const std::vector<Index> amounts = in.integers(1);
  require(std::ssize(amounts) == Index{2} * shape.rank(), "the amounts must have shape [{},2], but have {}",
          shape.rank(), in[1].shape);
  require(!in.has(2) || may_equal(in[2].shape.count(), 1), "the value must be one element");
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    require(amounts[i] >= 0 && amounts[i] <= Shape::max_elements, "cannot pad by {}", amounts[i]);
    const Index original = in[0].shape[static_cast<int>(i / 2)];
    require(
        mode == Mode::Constant || original == unknown || amounts[i] == 0 ||
            (mode == Mode::Edge ? original > 0 : amounts[i] <= original - (mode == Mode::Reflect ? 1 : 0)),
        "cannot repeat {} elements of an axis of size {}", amounts[i], original);
    Index& size = shape[static_cast<int>(i / 2)];
    size = size_sum(size, amounts[i]);
  }
  return {shape};
}

void Concat::types(const Operands& in, Results out) const {
  keep_elements(in, out);
  for (std::size_t i = 0; i < in.size(); ++i) {
    require(in.has(i), "input {} is absent", i);
    require_type(in[i], "every input", {in[0].data_type});
    if (in[i].quantization == out[0].quantization || !in[i].is_quantized() || !out[0].is_quantized())
      continue;
    require(is_byte(in[i].data_type), "only 8-bit inputs can be rescaled, but input {} is {}", i, in[i]);
    require_per_tensor(in[i], "every input");
    require_per_tensor(out[0], "the result");
  }
}

Shapes Concat::shapes(const Operands& in) const {
  Shape result = in[0].shape;
  const int along = normalize_axis(axis, result.rank());
  for (std::size_t i = 1; i < in.size(); ++i) {
    const Shape& shape = in[i].shape;
    require_rank(in[i], "every input", result.rank());
    for (int other = 0; other < result.rank(); ++other) {
      require(other == along || may_equal(result[other], shape[other]), "cannot join {} and {} along axis {}",
              in[0].shape, shape, axis);
      result[other] =
          other == along ? size_sum(result[other], shape[other]) : std::max(result[other], shape[other]);
    }
  }
  return {result};
}

void Split::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the axis");
  if (in.has(2)) require_indices(in[2], "the sizes");
}

Shapes Split::shapes(const Operands& in) const {
  const int axis = single_axis(in, 1, in[0].shape.rank());
  const Index total = in[0].shape[axis];
  const auto count = static_cast<Index>(parts);
  Shapes results(parts, in[0].shape);
  if (!in.has(2)) {
    require(may_divide(count, total), "{} elements do not split into {} equal parts", total, parts);
    for (Shape& result : results) result[axis] = size_quotient(total, count);
    return results;
  }
  const std::vector<Index> sizes = in.integers(2);
  require(sizes.size() == parts, "{} sizes cannot make {} parts", sizes.size(), parts);
  Index listed = 0;
  Index open = 0;
  for (const Index size : sizes) {
    require(size >= -1 && size <= Shape::max_elements, "a part cannot have size {}", size);
    (size == -1 ? open : listed) += size == -1 ? 1 : size;
  }
  require(open <= 1 && (total == unknown || listed == total || (open == 1 && listed < total)),
          "sizes [{}] do not add up to {}", fmt::join(sizes, ","), total);
  for (std::size_t i = 0; i < parts; ++i) {
    results[i][axis] = sizes[i] != -1 || total == unknown ? sizes[i] : total - listed;
  }
  return results;
}

void GatherNd::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the indices");
}

Shapes GatherNd::shapes(const Operands& in) const {
  const Shape& data = in[0].shape;
  const Shape& indices = in[1].shape;
  require(batch_axes >= 0 && indices.rank() > batch_axes &&
              batch_axes <= data.rank() - std::max<Index>(indices.back(), 0),
          "indices {} cannot address {}", indices, data);
  for (int axis = 0; axis < batch_axes; ++axis)
    require(may_equal(data[axis], indices[axis]), "the batches of {} and {} differ", data, indices);
  if (indices.back() == unknown) return {Shape::any()};
  Shape result{std::span{indices.begin(), indices.end() - 1}};
  for (int axis = batch_axes + static_cast<int>(indices.back()); axis < data.rank(); ++axis)
    result.push_back(data[axis]);
  return {result};
}

}  // namespace gannet
