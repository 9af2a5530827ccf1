#include "gannet/ops/reductions.h"

#include <bitset>
#include <cmath>

#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {
namespace {

using AxisSet = std::bitset<Shape::max_rank>;

AxisSet reduced_axes(const Operands& in) {
  AxisSet axes;
  for (const Index axis : in.integers(1)) axes.set(normalize_axis(axis, in[0].shape.rank()));
  return axes;
}

Shape without(const Shape& shape, AxisSet axes) {
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes[axis]) result.push_back(shape[axis]);
  }
  return result;
}

void require_fixed_scale(const TensorType& result, int steps, int unsigned_zero_point) {
  const int zero_point = unsigned_zero_point - (result.data_type == DataType::Int8 ? 128 : 0);
  require(std::abs(result.quantization.scale() * static_cast<float>(steps) - 1) < 0.01F &&
              result.quantization.zero_point() == zero_point,
          "the result must have scale 1/{} and zero point {}, but is {}", steps, zero_point, result);
}

Shapes same_rows(const Operands& in) {
  require(in[0].shape.rank() > 0, "the input cannot be a scalar");
  return {in[0].shape};
}

}  // namespace

std::string_view to_string(Reduce::Kind kind) {
  constexpr std::array names{"Mean", "Sum", "ReduceMax", "ReduceMin", "Product"};
  return names.at(static_cast<std::size_t>(kind));
}

void Reduce::types(const Operands& in, Results out) const {
  require_indices(in[1], "the axes");
  require_like(out[0], "the result", in[0]);
  if (in[0].data_type == DataType::Bool && (kind == Kind::Max || kind == Kind::Min)) return;
  if (in[0].is_quantized()) {
    require_float_or_quantized(in[0], "the input");
  } else {
    require_plain_number(in[0], "the input");
  }
}

Shape Reduce::outline(const Operands& in) const {
  return shape_of_rank(keep_rank && in[0].shape.has_rank() ? in[0].shape.rank() : unknown);
}

Shape Reduce::kept_shape(const Operands& in) {
  Shape shape = in[0].shape;
  const AxisSet axes = reduced_axes(in);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axes[axis]) shape[axis] = 1;
  }
  return shape;
}

Shapes Reduce::shapes(const Operands& in) const {
  return {keep_rank ? kept_shape(in) : without(in[0].shape, reduced_axes(in))};
}

void ArgReduce::types(const Operands& in, Results out) const {
  require(in[0].data_type != DataType::Bool, "the input cannot be bool");
  require_indices(in[1], "the axis");
  out[0] = {index_type};
  require_indices(out[0], "the result");
}

Shapes ArgReduce::shapes(const Operands& in) const {
  const int axis = single_axis(in, 1, in[0].shape.rank());
  require(in[0].shape[axis] != 0, "axis {} is empty", axis);
  return {without(in[0].shape, AxisSet{}.set(axis))};
}

void Softmax::types(const Operands& in, Results out) const {
  require_float_or_quantized(in[0], "the input");
  require_like(out[0], "the result", in[0]);
  require(std::isfinite(beta) && beta > 0, "beta must be positive and finite, but is {}", beta);
  if (!in[0].is_quantized()) return;
  if (is_byte(in[0].data_type)) return require_fixed_scale(out[0], logarithm ? 16 : 256, logarithm ? 255 : 0);
  require(!logarithm, "the logarithm takes float or 8 bits");
  require_fixed_scale(out[0], 32768, 0);
}

Shapes Softmax::shapes(const Operands& in) const { return same_rows(in); }

void Accumulate::types(const Operands& in, Results out) const {
  require_plain_number(in[0], "the input");
  keep_elements_by_indices(in, out, "the axis");
}

Shapes Accumulate::shapes(const Operands& in) const {
  single_axis(in, 1, in[0].shape.rank());
  return {in[0].shape};
}

void LayerNorm::types(const Operands& in, Results out) const {
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (in.has(i)) require_real(in[i], "every input");
  }
  require_like(out[0], "the result", in[0]);
}

Shapes LayerNorm::shapes(const Operands& in) const {
  const Shapes shapes = same_rows(in);
  require_count(in, 1, "the gain", shapes[0].back());
  require_count(in, 2, "the bias", shapes[0].back());
  return shapes;
}

void L2Normalize::types(const Operands& in, Results out) const {
  require_float_or_quantized(in[0], "the input");
  require_like(out[0], "the result", in[0]);
  require(in[0].data_type != DataType::Int16, "the input cannot be int16");
  if (in[0].is_quantized()) require_fixed_scale(out[0], 128, 128);
}

Shapes L2Normalize::shapes(const Operands& in) const { return same_rows(in); }

void ResponseNorm::types(const Operands& in, Results out) const {
  require(radius >= 0, "the radius cannot be negative, but is {}", radius);
  require_type(in[0], "the input", {DataType::Float32, DataType::Float16});
  require_like(out[0], "the result", in[0]);
}

Shapes ResponseNorm::shapes(const Operands& in) const { return same_rows(in); }

}  // namespace gannet
