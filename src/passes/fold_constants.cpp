#include <algorithm>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {

namespace {

/// A large result from small constants, such as a broadcast, is better made in the arena when it is needed.
bool swells(const std::vector<std::optional<Tensor>>& inputs, const std::vector<TensorType>& results) {
  std::size_t allowed = 1 << 22;
  for (const std::optional<Tensor>& input : inputs) allowed += input ? 8 * input->type().bytes() : 0;
  return std::ranges::any_of(
      results, [&](const TensorType& type) { return type.shape.is_known() && type.bytes() > allowed; });
}

}  // namespace

void fold_constants(Graph& graph, const Evaluator& evaluate) {
  Rewriter::apply(graph, [&](const Rewriter& /*rewriter*/, Node& node) -> std::vector<Value> {
    if (!is_foldable(node.op)) return {};
    // A cast that only declared a shape has done its work once inference agrees.
    if (std::holds_alternative<Cast>(node.op) && graph[node.inputs[0]].type == graph[node.outputs[0]].type)
      return node.inputs;
    if (const auto* sizes = std::get_if<ShapeOf>(&node.op);
        sizes != nullptr && graph[node.inputs[0]].type.shape.is_known()) {
      const Shape shape = graph[node.inputs[0]].type.shape;
      const Tensor wide = Tensor::of({shape.rank()}, std::vector<Index>(shape.begin(), shape.end()));
      return {
          graph.add_constant(evaluate(Cast{sizes->index_type}, {wide}, {{sizes->index_type}})[0], node.name)};
    }
    std::vector<std::optional<Tensor>> inputs;
    for (const Value input : node.inputs) {
      if (input && !graph[input].constant) return {};
      inputs.push_back(input ? graph[input].constant : std::nullopt);
    }
    std::vector<TensorType> types;
    for (const Value output : node.outputs) types.push_back(graph[output].type);
    if (swells(inputs, types)) return {};
    std::vector<Value> results;
    for (const Tensor& result : evaluate(node.op, inputs, types)) {
      results.push_back(graph.add_constant(result, node.name));
    }
    return results;
  });
}

}  // namespace gannet
