#pragma once

#include <functional>
#include <vector>

#include "graph/composer.h"

namespace gannet {

/// Rebuilds a graph's nodes in order, letting a pass swap any of them for others. The nodes that it adds
/// have the name and number of the one that they replace.
class Rewriter final : public Composer {
 public:
  /// Gets a node whose inputs are already rewritten. Returns the values that stand for its results, or
  /// nothing to keep the node, with any changes made to it.
  using Rule = std::function<std::vector<Value>(const Rewriter&, Node&)>;

  static void apply(Graph& graph, const Rule& rule);

  const Graph& graph() const override { return graph_; }

  /// The rewritten node that writes `value`, or null. Adding a node invalidates it.
  const Node* producer(Value value) const;

  /// The producer, if its operator is a `T`.
  template <class T>
  const Node* producer_of_kind(Value value) const {
    const Node* node = producer(value);
    return node != nullptr && std::holds_alternative<T>(node->op) ? node : nullptr;
  }

 private:
  explicit Rewriter(Graph& graph) : graph_(graph) {}

  Value add_constant(const Tensor& tensor) const override { return graph_.add_constant(tensor); }

  std::vector<Value> add_node(Op op, std::vector<Value> inputs, const Declarations& results) const override;
  void note_last_node() const;

  Graph& graph_;
  const Node* current_ = nullptr;
  /// By value.
  mutable std::vector<int> producers_;
};

}  // namespace gannet
