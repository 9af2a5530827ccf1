#include "passes/rewrite.h"

#include <utility>

#include "gannet/error.h"
#include "graph/infer.h"

namespace gannet {

void Rewriter::apply(Graph& graph, const Rule& rule) {
  Rewriter rewriter{graph};
  std::vector<Value> replacements(graph.values.size());
  const auto update = [&](Value& value) {
    if (value && replacements[value.id]) value = replacements[value.id];
  };
  for (Node& node : std::exchange(graph.nodes, {})) {
    try {
      for (Value& input : node.inputs) update(input);
      refine_shapes(graph, node);
      rewriter.current_ = &node;
      const auto first_new = std::ssize(graph.values);
      const std::vector<Value> results = rule(rewriter, node);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const Value original = node.outputs[i];
        replacements[original.id] = results[i];
        if (results[i].id < first_new) continue;
        TensorType& type = graph[results[i]].type;
        const Shape inferred = std::exchange(type.shape, graph[original].type.shape);
        refine_shape(type, inferred);
      }
      if (!results.empty()) continue;
    } catch (const Error& cause) {
      throw cause.within(to_string(node));
    }
    graph.nodes.push_back(std::move(node));
    rewriter.note_last_node();
  }
  for (Port& output : graph.outputs) update(output.value);
}

std::vector<Value> Rewriter::add_node(Op op, std::vector<Value> inputs, const Declarations& results) const {
  std::vector<Value> outputs =
      append_node(graph_, {std::move(op), std::move(inputs), {}, current_->name, current_->number}, results);
  note_last_node();
  return outputs;
}

const Node* Rewriter::producer(Value value) const {
  const bool written = value && value.id < std::ssize(producers_) && producers_[value.id] >= 0;
  return written ? &graph_.nodes[producers_[value.id]] : nullptr;
}

void Rewriter::note_last_node() const {
  producers_.resize(graph_.values.size(), -1);
  for (const Value output : graph_.nodes.back().outputs) {
    producers_[output.id] = static_cast<int>(graph_.nodes.size()) - 1;
  }
}

}  // namespace gannet
