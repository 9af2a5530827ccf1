#include <algorithm>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {

void widen_float16(Graph& graph) {
  const auto is_half = [&](Value value) { return value && graph[value].type.data_type == DataType::Float16; };
  Rewriter::apply(graph, [&](const Rewriter& rewriter, Node& node) -> std::vector<Value> {
    if (signature_of(node.op).takes_float16 ||
        (std::ranges::none_of(node.inputs, is_half) && std::ranges::none_of(node.outputs, is_half))) {
      return {};
    }
    for (Value& input : node.inputs) {
      if (is_half(input)) input = rewriter.term(input).cast(DataType::Float32);
    }
    Declarations wide;
    for (const Value output : node.outputs) {
      const TensorType& type = graph[output].type;
      wide.emplace_back(is_half(output) ? TensorType{DataType::Float32, type.shape} : type);
    }
    std::vector<Value> results;
    for (const Term result : rewriter.steps(node.op, node.inputs, wide))
      results.push_back(is_half(node.outputs[results.size()]) ? result.cast(DataType::Float16) : result);
    return results;
  });
}

}  // namespace gannet
