#pragma once

#include <functional>
#include <vector>

#include "gannet/graph.h"
#include "graph/append.h"

namespace gannet {

/// Rebuilds a graph's nodes in order, letting a pass swap any of them for others.
class Rewriter {
 public:
  /// Gets a node whose inputs are already rewritten. Returns the values that stand for its results, or
  /// nothing to keep the node, with any changes made to it.
  using Rule = std::function<std::vector<Value>(Rewriter&, Node&)>;

  static void apply(Graph& graph, const Rule& rule);

  /// Adds a node with one result, under the name and number of `origin`.
  Value add(const Node& origin, Op op, std::vector<Value> inputs, std::optional<TensorType> result = {});

  /// The rewritten node that writes `value`, or null. The next `add` invalidates it.
  const Node* producer(Value value) const;

  /// The producer, if its operator is a `T`.
  template <class T>
  const Node* producer_of_kind(Value value) const {
    const Node* node = producer(value);
    return node != nullptr && std::holds_alternative<T>(node->op) ? node : nullptr;
  }

  std::vector<Value> add_node(const Node& origin, Op op, std::vector<Value> inputs,
                              const Declarations& results);

 private:
  explicit Rewriter(Graph& graph) : graph_(graph) {}

  void note_last_node();

  Graph& graph_;
  std::vector<int> producers_;
};

/// The element type and quantization of `type`, with the shape left to inference.
inline TensorType elements_of(const TensorType& type) {
  return {type.data_type, Shape::any(), type.quantization};
}

}  // namespace gannet
