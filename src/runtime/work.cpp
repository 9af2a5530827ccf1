#include "runtime/work.h"

namespace gannet {
namespace {

template <class... Kinds>
bool is_one_of(const Op& op) {
  return (std::holds_alternative<Kinds>(op) || ...);
}

/// How many rows of the last axis there are.
double rows_of(const Shape& shape) { return static_cast<double>(shape.count(0, shape.rank() - 1)); }

double multiply_adds(const Node& node, const PlanContext& context) {
  const auto shape = [&](std::size_t input) { return context.type(node.inputs[input]).shape; };
  const auto size = [&](std::size_t input) {
    return node.input(input) ? static_cast<double>(shape(input).count()) : 0;
  };
  const Shape& result = context.type(node.outputs[0]).shape;
  if (is_one_of<Conv, FullyConnected, Svdf>(node.op)) return rows_of(result) * size(1);
  if (is_one_of<TransposeConv>(node.op)) return rows_of(shape(0)) * size(1);
  if (is_one_of<Rnn, Gru>(node.op)) return rows_of(result) * (size(1) + size(2));
  if (const auto* product = std::get_if<MatMul>(&node.op)) {
    const Index depth = shape(0)[shape(0).rank() - (product->transpose_a ? 2 : 1)];
    return static_cast<double>(result.count() * depth);
  }
  double weights = size(Lstm::projection_weights);
  for (std::size_t input = Lstm::input_weights; input < Lstm::peepholes; ++input) weights += size(input);
  return rows_of(result) * weights;
}

}  // namespace

KernelTime work_of(const Graph& graph, const Kernel& kernel, const PlanContext& context) {
  KernelTime work;
  for (const std::size_t position : kernel.nodes) {
    const Node& node = graph.nodes[position];
    if (!is_one_of<Conv, FullyConnected, TransposeConv, MatMul, Lstm, Rnn, Gru, Svdf>(node.op)) continue;
    const Value weights = node.inputs[is_one_of<Lstm>(node.op) ? Lstm::input_weights + 1 : 1];
    (graph[weights].type.is_quantized() ? work.integer_multiply_adds : work.real_multiply_adds) +=
        multiply_adds(node, context);
  }
  return work;
}

}  // namespace gannet
