// Each node that reads transposed values is rebuilt to read their sources, with the transpose after it.
// Transposes so travel down the graph until they meet their inverses.
#include <algorithm>

#include "ops/rules.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {
namespace {

using Order = std::vector<Index>;

/// A value seen as a transpose of `source`.
struct Transposed {
  Term source;
  Order order;
};

Order inverse_of(const Order& order) {
  Order inverse(order.size());
  for (Index axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

class Canceller {
 public:
  Canceller(const Rewriter& rewriter, const Node& node)
      : rewriter_(rewriter), graph_(rewriter.graph()), node_(node) {}

  std::vector<Value> rewrite() {
    const auto is_per_channel = [&](Value value) {
      return value && graph_[value].type.quantization.is_per_channel();
    };
    if (is_per_channel(node_.outputs[0])) return {};
    if (const std::optional<Transposed> outer = as_transpose(&node_)) return merge(*outer);
    if (std::ranges::any_of(node_.inputs, is_per_channel)) return {};
    if (signature_of(node_.op).elementwise) return sink_every_input(node_.op);
    const std::optional<Transposed> first = as_transpose(rewriter_.producer(node_.input(0)));
    return first ? std::visit([&](const auto& op) { return sink(op, *first); }, node_.op)
                 : std::vector<Value>{};
  }

 private:
  std::optional<Transposed> as_transpose(const Node* node) const {
    if (node == nullptr || !std::holds_alternative<Transpose>(node->op)) return {};
    const Operands in = graph_.operands(*node);
    if (in.data(1) == nullptr || !in[0].shape.has_rank() ||
        in[0].quantization != graph_[node->outputs[0]].type.quantization)
      return {};
    const std::vector<int> order = Transpose::order(in);
    return Transposed{rewriter_.term(node->inputs[0]), {order.begin(), order.end()}};
  }

  std::vector<Value> merge(Transposed outer) const {
    if (const std::optional<Transposed> inner = as_transpose(rewriter_.producer(outer.source))) {
      outer.source = inner->source;
      for (Index& axis : outer.order) axis = inner->order[axis];
    }
    return {outer.source.transpose(outer.order)};
  }

  /// Adds `op` on `inputs` in place of the node, and transposes its results.
  std::vector<Value> rebuild(const Op& op, const std::vector<Value>& inputs, const Order& order) const {
    Declarations types;
    for (const Value output : node_.outputs) {
      // A declared size is a check that the run must still make.
      TensorType type = graph_[output].type;
      for (int axis = 0; type.shape.has_rank() && axis < type.shape.rank(); ++axis)
        type.shape[static_cast<int>(order[axis])] = graph_[output].type.shape[axis];
      types.emplace_back(std::move(type));
    }
    std::vector<Value> results;
    for (const Term result : rewriter_.steps(op, inputs, types)) results.push_back(result.transpose(order));
    return results;
  }

  /// For a node whose inputs are all transposed alike, but for constants and vectors, which cost nothing to
  /// turn.
  std::vector<Value> sink_every_input(const Op& op) const {
    std::optional<Order> order;
    std::vector<Value> inputs = node_.inputs;
    const auto is_free = [&](Value input) {
      const Shape& shape = graph_[input].type.shape;
      return graph_[input].constant || shape.count() == 1 || (shape.has_rank() && shape.rank() == 1);
    };
    for (Value& input : inputs) {
      if (is_free(input)) continue;
      const std::optional<Transposed> transposed = as_transpose(rewriter_.producer(input));
      if (!transposed || (order && *order != transposed->order)) return {};
      order = transposed->order;
      input = transposed->source;
    }
    if (!order || graph_[node_.outputs[0]].type.shape.rank() != std::ssize(*order)) return {};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Term given = rewriter_.term(node_.inputs[i]);
      if (!is_free(given) || given.type().shape.count() == 1) continue;
      inputs[i] = given.expand(axes_from(0, std::ssize(*order) - given.rank())).transpose(inverse_of(*order));
    }
    return rebuild(op, inputs, *order);
  }

  static int source_axis(const Transposed& first, Index axis) {
    return static_cast<int>(first.order[normalize_axis(axis, static_cast<int>(first.order.size()))]);
  }

  /// For a node whose input `position` lists axes of the first.
  std::vector<Value> sink_with_axes(const Transposed& first, std::size_t position,
                                    const std::optional<Order>& after = {}) const {
    const Operands in = graph_.operands(node_);
    if (in.data(position) == nullptr) return {};
    Order axes = in.integers(position);
    for (Index& axis : axes) axis = source_axis(first, axis);
    std::vector<Value> inputs = node_.inputs;
    inputs[0] = first.source;
    inputs[position] = rewriter_.list(axes);
    return rebuild(node_.op, inputs, after.value_or(first.order));
  }

  std::vector<Value> sink(const Concat& op, const Transposed& first) const {
    return sink_every_input(Concat{source_axis(first, op.axis)});
  }

  std::vector<Value> sink(const Select& op, const Transposed& /*first*/) const {
    return sink_every_input(op);
  }

  std::vector<Value> sink(const Split& /*op*/, const Transposed& first) const {
    return sink_with_axes(first, 1);
  }

  std::vector<Value> sink(const SliceAxes& /*op*/, const Transposed& first) const {
    return sink_with_axes(first, 4);
  }

  std::vector<Value> sink(const Reduce& op, const Transposed& first) const {
    const Operands in = graph_.operands(node_);
    // A quantized product rounds after each factor, so their order matters.
    if (op.kind == Reduce::Kind::Product && in[0].is_quantized()) return {};
    if (op.keep_rank || in.data(1) == nullptr) return sink_with_axes(first, 1);
    Order left = first.order;
    for (const Index axis : in.integers(1)) std::erase(left, source_axis(first, axis));
    Order after;
    for (const Index axis : left)
      after.push_back(std::ranges::count_if(left, [&](Index other) { return other < axis; }));
    return sink_with_axes(first, 1, after);
  }

  std::vector<Value> sink(const Pad& op, const Transposed& first) const {
    const Term amounts =
        rewriter_.term(node_.inputs[1]).reshape({-1, 2}).gather(rewriter_.list(inverse_of(first.order)));
    return rebuild(op, {first.source, amounts, node_.input(2)}, first.order);
  }

  std::vector<Value> sink(Interpolate op, const Transposed& first) const {
    op.axis = source_axis(first, op.axis);
    return rebuild(op, {first.source, node_.input(1), node_.input(2), node_.input(3)}, first.order);
  }

  std::vector<Value> sink(const ShapeOf& op, const Transposed& first) const {
    return {first.source.then(op).gather(rewriter_.list(first.order))};
  }

  template <class Other>
  std::vector<Value> sink(const Other& /*op*/, const Transposed& /*first*/) const {
    return {};
  }

  const Rewriter& rewriter_;
  const Graph& graph_;
  const Node& node_;
};

}  // namespace

void cancel_transposes(Graph& graph) {
  Rewriter::apply(graph,
                  [](const Rewriter& rewriter, Node& node) { return Canceller{rewriter, node}.rewrite(); });
}

}  // namespace gannet
