#include "gannet/ops/search.h"

#include <algorithm>

#include "ops/rules.h"

namespace gannet {

void TopK::types(const Operands& in, Results out) const {
  require(in[0].data_type != DataType::Bool, "the input cannot be bool");
  keep_elements_by_indices(in, out, "k");
  out[1] = {DataType::Int32};
}

Shapes TopK::shapes(const Operands& in) const {
  Shape shape = in[0].shape;
  const std::vector<Index> k = in.integers(1);
  require(shape.rank() > 0 && k.size() == 1 && k[0] >= 0 && (shape.back() == unknown || k[0] <= shape.back()),
          "cannot take the largest {} of {}", fmt::join(k, ","), shape);
  shape[shape.rank() - 1] = k[0];
  return {shape, shape};
}

void Locate::types(const Operands& in, Results out) const {
  require_type(in[0], "the input", {DataType::Bool});
  out[0] = {DataType::Int64};
}

Shapes Locate::shapes(const Operands& in) const {
  const Index count = in[0].shape.count();
  return {{count - std::count(in.data(0), in.data(0) + count, std::byte{0}), in[0].shape.rank()}};
}

Shape Locate::outline(const Operands& in) const {
  return {unknown, in[0].shape.has_rank() ? in[0].shape.rank() : unknown};
}

void Unique::types(const Operands& in, Results out) const {
  require(in[0].data_type != DataType::Bool, "the input cannot be bool");
  std::ranges::fill(out, TensorType{DataType::Int64});
}

Shapes Unique::shapes(const Operands& in) const {
  require(in[0].shape.rank() > 0, "the input cannot be a scalar");
  const Shape each{in[0].shape[0]};
  return {each, each, each, {1}};
}

void Find::types(const Operands& in, Results out) const {
  require_type(in[0], "the values", {DataType::Int32});
  require_type(in[1], "the keys", {DataType::Int32});
  out[0] = {DataType::Int32};
  out[1] = {DataType::Bool};
}

Shapes Find::shapes(const Operands& in) const {
  require_rank(in[1], "the keys", 1);
  return {in[0].shape, in[0].shape};
}

void HashProjection::types(const Operands& in, Results out) const {
  require_type(in[0], "the seeds", {DataType::Float32});
  if (in.has(2)) require_type(in[2], "the weights", {DataType::Float32});
  out[0] = {DataType::Int32};
}

Shapes HashProjection::shapes(const Operands& in) const {
  require_rank(in[0], "the seeds", 2);
  const Shape& seeds = in[0].shape;
  require(seeds[1] <= 32, "a function may have at most 32 bits, but has {}", seeds[1]);
  require(in[1].shape.rank() > 0, "the rows cannot be a scalar");
  require_shape(in, 2, "the weights", {in[1].shape[0]});
  return {{kind == Kind::Bits ? seeds.count() : seeds[0]}};
}

void Multinomial::types(const Operands& in, Results out) const {
  require(samples >= 0, "cannot draw {} samples", samples);
  require_type(in[0], "the logits", {DataType::Float32, DataType::Float16});
  require_type(in[1], "the seeds", {DataType::Int32});
  out[0] = {DataType::Int32};
}

Shapes Multinomial::shapes(const Operands& in) const {
  require_rank(in[0], "the logits", 2);
  require(in[0].shape[1] != 0, "there is no class to draw");
  require_shape(in, 1, "the seeds", {2});
  return {{in[0].shape[0], samples}};
}

}  // namespace gannet
