#include <algorithm>

#include "gannet/error.h"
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

/// About how many bytes it takes to compute a node.
std::size_t folding_cost(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                         const std::vector<TensorType>& results) {
  std::size_t written = 0;
  for (const TensorType& type : results) written += type.shape.is_known() ? type.bytes() : 0;
  // These read no more than they write, however large their input.
  if (std::holds_alternative<Slice>(op) || std::holds_alternative<SliceAxes>(op) ||
      std::holds_alternative<Crop>(op) || std::holds_alternative<Gather>(op))
    return written;
  std::size_t read = 0;
  for (const std::optional<Tensor>& input : inputs) read += input ? input->type().bytes() : 0;
  return std::max(read, written);
}

}  // namespace

void fold_constants(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget) {
  Rewriter::apply(graph, [&](const Rewriter& /*rewriter*/, Node& node) -> std::vector<Value> {
    if (!is_foldable(node.op)) return {};
    // A cast that only declared a shape has done its work once inference agrees.
    if (std::holds_alternative<Cast>(node.op) && graph[node.inputs[0]].type == graph[node.outputs[0]].type)
      return node.inputs;
    if (const auto* sizes = std::get_if<ShapeOf>(&node.op);
        sizes != nullptr && graph[node.inputs[0]].type.shape.is_known()) {
      const Shape shape = graph[node.inputs[0]].type.shape;
      const Tensor wide = Tensor::of({shape.rank()}, std::vector<Index>(shape.begin(), shape.end()));
      return {graph.add_constant(evaluate(Cast{sizes->index_type}, {wide}, {{sizes->index_type}}, {})[0],
                                 node.name)};
    }
    std::vector<std::optional<Tensor>> inputs;
    for (const Value input : node.inputs) {
      if (input && !graph[input].constant) return {};
      inputs.push_back(input ? graph[input].constant : std::nullopt);
    }
    std::vector<TensorType> types;
    for (const Value output : node.outputs) types.push_back(graph[output].type);
    if (swells(inputs, types) || !budget.spend(folding_cost(node.op, inputs, types))) return {};
    std::vector<Value> results;
    try {
      for (const Tensor& result : evaluate(node.op, inputs, types, budget.limits()))
        results.push_back(graph.add_constant(result, node.name));
    } catch (const Interrupted&) {
      return {};
    }
    return results;
  });
}

}  // namespace gannet
