#include "graph/infer.h"

#include <algorithm>

#include "core/quantization.h"
#include "ops/rules.h"

namespace gannet {
namespace {

template <class T>
Shape outline_of(const T& op, const Operands& in) {
  if constexpr (requires { op.outline(in); }) {
    return op.outline(in);
  } else {
    return shape_of_rank(T::signature.keeps_rank && in[0].shape.has_rank() ? in[0].shape.rank() : unknown);
  }
}

}  // namespace

Shapes infer_shapes(const Op& op, const Operands& in) {
  const Signature signature = signature_of(op);
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (in.has(i) && (!in[i].shape.has_rank() || (signature.decides_shape(i) && in.data(i) == nullptr))) {
      return Shapes(result_count(op), std::visit([&](const auto& self) { return outline_of(self, in); }, op));
    }
  }
  Shapes shapes = std::visit([&](const auto& self) { return self.shapes(in); }, op);
  for (const Shape& shape : shapes) shape.count();
  return shapes;
}

Shape merge_shapes(const Shape& declared, const Shape& inferred) {
  require(declared.agrees_with(inferred), "the result has shape {}, but was declared as {}", inferred,
          declared);
  if (!declared.has_rank()) return inferred;
  Shape merged = declared;
  for (int axis = 0; axis < inferred.rank(); ++axis) merged[axis] = std::max(declared[axis], inferred[axis]);
  return merged;
}

void refine_shape(TensorType& type, const Shape& inferred) {
  type.shape = merge_shapes(type.shape, inferred);
  if (type.quantization.is_per_channel()) check_type(type);
}

Shape common_shape(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) return Shape::any();
  Shape common = a;
  for (int axis = 0; axis < a.rank(); ++axis) common[axis] = a[axis] == b[axis] ? a[axis] : unknown;
  return common;
}

void refine_shapes(Graph& graph, const Node& node) {
  const Shapes shapes = infer_shapes(node.op, graph.operands(node));
  for (std::size_t i = 0; i < shapes.size(); ++i) refine_shape(graph[node.outputs[i]].type, shapes[i]);
}

}  // namespace gannet
