#include <algorithm>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {
namespace {

using Order = std::vector<int>;

/// A value seen as a transpose of `source`.
struct Transposed {
  Value source;
  Order order;
};

class Canceller {
 public:
  Canceller(Graph& graph, Rewriter& rewriter, const Node& node)
      : graph_(graph), rewriter_(rewriter), node_(node) {}

  std::vector<Value> rewrite() {
    if (graph_[node_.outputs[0]].type.quantization.is_per_channel()) return {};
    if (const std::optional<Transposed> outer = as_transpose(&node_)) return merge(*outer);
    return signature_of(node_.op).elementwise ? sink() : std::vector<Value>{};
  }

 private:
  std::optional<Transposed> as_transpose(const Node* node) const {
    if (node == nullptr || !std::holds_alternative<Transpose>(node->op)) return {};
    const Operands in = graph_.operands(*node);
    if (in.data(1) == nullptr || !in[0].shape.has_rank() ||
        in[0].quantization != graph_[node->outputs[0]].type.quantization) {
      return {};
    }
    return Transposed{node->inputs[0], Transpose::order(in)};
  }

  Value transpose(Value value, const Order& order) {
    if (std::ranges::is_sorted(order)) return value;
    return rewriter_.add(node_, Transpose{},
                         {value, graph_.add_constant(Tensor::of({std::ssize(order)}, order))});
  }

  std::vector<Value> merge(Transposed outer) {
    if (const std::optional<Transposed> inner = as_transpose(rewriter_.producer(outer.source))) {
      outer.source = inner->source;
      for (int& axis : outer.order) axis = inner->order[axis];
    }
    return {transpose(outer.source, outer.order)};
  }

  /// A constant that gives `constant` when transposed by `order`. Folding computes it later.
  Value untransposed(const Tensor& constant, const Order& order) {
    TensorType type = constant.type();
    std::vector<Index> sizes(order.size() - type.shape.rank(), 1);
    sizes.insert(sizes.end(), type.shape.begin(), type.shape.end());
    type.shape = Shape{sizes};
    Order inverse(order.size());
    for (int axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
    return transpose(graph_.add_constant({type, constant.view().bytes}), inverse);
  }

  std::vector<Value> sink() {
    std::optional<Order> order;
    std::vector<Value> inputs = node_.inputs;
    for (Value& input : inputs) {
      if (graph_[input].type.quantization.is_per_channel()) return {};
      if (graph_[input].constant) continue;
      const std::optional<Transposed> transposed = as_transpose(rewriter_.producer(input));
      if (!transposed || (order && *order != transposed->order)) return {};
      order = transposed->order;
      input = transposed->source;
    }
    const TensorType result = graph_[node_.outputs[0]].type;
    if (!order || result.shape.rank() != std::ssize(*order)) return {};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (const auto constant = graph_[node_.inputs[i]].constant) inputs[i] = untransposed(*constant, *order);
    }
    return {transpose(rewriter_.add(node_, node_.op, inputs, elements_of(result)), *order)};
  }

  Graph& graph_;
  Rewriter& rewriter_;
  const Node& node_;
};

}  // namespace

void cancel_transposes(Graph& graph) {
  Rewriter::apply(graph,
                  [&](Rewriter& rewriter, Node& node) { return Canceller{graph, rewriter, node}.rewrite(); });
}

}  // namespace gannet
