#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {

void fold_constants(Graph& graph, const Evaluator& evaluate) {
  Rewriter::apply(graph, [&](Rewriter& /*rewriter*/, Node& node) -> std::vector<Value> {
    std::vector<std::optional<Tensor>> inputs;
    for (const Value input : node.inputs) {
      if (input && !graph[input].constant) return {};
      inputs.push_back(input ? graph[input].constant : std::nullopt);
    }
    std::vector<TensorType> types;
    for (const Value output : node.outputs) types.push_back(graph[output].type);
    std::vector<Value> results;
    for (const Tensor& result : evaluate(node.op, inputs, types)) {
      results.push_back(graph.add_constant(result, node.name));
    }
    return results;
  });
}

}  // namespace gannet
