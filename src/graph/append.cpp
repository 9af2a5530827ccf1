#include "graph/append.h"

#include <algorithm>
#include <numeric>

#include "core/quantization.h"
#include "core/require.h"
#include "graph/infer.h"

namespace gannet {
namespace {

constexpr std::size_t max_results = 1 << 16;

void check_arity(const Node& node, const Declarations& declared) {
  const Signature signature = signature_of(node.op);
  const std::size_t given = node.inputs.size();
  const std::size_t required = signature.required_inputs;
  require(given >= required, "needs {} inputs, but got {}", required, given);
  require(given - required <= signature.optional_inputs, "takes at most {} inputs, but got {}",
          required + signature.optional_inputs, given);
  for (std::size_t i = 0; i < required; ++i) {
    require(static_cast<bool>(node.inputs[i]), "input {} is absent, but not optional", i);
  }
  const std::size_t results = result_count(node.op);
  require(results > 0 && results <= max_results, "cannot have {} results", results);
  require(declared.empty() || declared.size() == results, "has {} results, but {} are declared", results,
          declared.size());
}

std::vector<TensorType> result_types(const Op& op, const Operands& in, const Declarations& declared) {
  const auto declaration = [&](std::size_t i) { return declared.empty() ? std::nullopt : declared[i]; };
  std::vector<TensorType> types(result_count(op));
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (const auto type = declaration(i)) {
      check_type(*type);
      types[i] = *type;
    } else if (in.has(0)) {
      types[i] = {in[0].data_type, Shape::any(), in[0].quantization};
    }
  }
  std::visit([&](const auto& self) { self.types(in, types); }, op);
  const Shapes shapes = infer_shapes(op, in);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const TensorType wanted = declaration(i).value_or(TensorType{types[i].data_type});
    require(wanted.data_type == types[i].data_type, "the result is {}, but was declared as {}",
            types[i].data_type, wanted.data_type);
    types[i].shape = merge_shapes(wanted.shape, shapes[i]);
    check_type(types[i]);
  }
  return types;
}

std::vector<Value> append_as_it_is(Graph& graph, Node node, const Declarations& declared) {
  for (TensorType& type : result_types(node.op, graph.operands(node), declared)) {
    node.outputs.push_back(graph.add_value({node.name, std::move(type)}));
  }
  return graph.nodes.emplace_back(std::move(node)).outputs;
}

Layout* layout_of(Op& op) {
  return std::visit(
      [](auto& self) -> Layout* {
        if constexpr (requires { self.layout; }) {
          return &self.layout;
        } else {
          return nullptr;
        }
      },
      op);
}

std::vector<Value> append_channels_first(Graph& graph, const Node& node, std::optional<TensorType> declared) {
  const bool has_filter = std::holds_alternative<Conv>(node.op);
  const int rank = std::max(graph[node.inputs[0]].type.shape.rank(),
                            has_filter ? graph[node.inputs[1]].type.shape.rank() : 0);
  require(rank >= 3, "a channels-first input needs a known rank of at least 3");
  // Rotating the axes after the batch by one moves the channels last; by the rest, back again.
  const auto rotate = [&](Value value, int by, const Declarations& result) {
    std::vector<std::int32_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, order.begin() + 1 + by, order.end());
    const Value axes = graph.add_constant(Tensor::of({rank}, order));
    return append_as_it_is(graph, {Transpose{}, {value, axes}, {}, node.name, node.number}, result);
  };
  Node inner = node;
  *layout_of(inner.op) = Layout::ChannelsLast;
  inner.inputs[0] = rotate(node.inputs[0], 1, {})[0];
  if (has_filter) inner.inputs[1] = rotate(node.inputs[1], 1, {})[0];
  std::optional<TensorType> inner_type = declared;
  if (inner_type) inner_type->shape = Shape::any();
  return rotate(append_as_it_is(graph, inner, {inner_type})[0], rank - 2, {std::move(declared)});
}

}  // namespace

std::vector<Value> append_node(Graph& graph, Node node, const Declarations& declared) {
  check_arity(node, declared);
  if (const Layout* layout = layout_of(node.op); layout != nullptr && *layout == Layout::ChannelsFirst) {
    return append_channels_first(graph, node, declared.empty() ? std::nullopt : declared[0]);
  }
  return append_as_it_is(graph, std::move(node), declared);
}

}  // namespace gannet
