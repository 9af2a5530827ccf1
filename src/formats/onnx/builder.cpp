#include "formats/onnx/builder.h"

#include <algorithm>

#include "core/type_switch.h"

namespace gannet::onnx {
namespace {

constexpr Index marker = std::numeric_limits<Index>::min() + 1;
constexpr Index longest_size_list = Index{2} * Shape::max_rank;

template <class... Ops>
bool is_any_of(const Op& op) {
  return (std::holds_alternative<Ops>(op) || ...);
}

}  // namespace

Builder::Facts& Builder::facts(Value value) const {
  facts_.resize(graph().values.size());
  return facts_.at(value.id);
}

bool Builder::is_fixed(Value value) const {
  return !value || graph()[value].constant || facts(value).is_fixed;
}

std::optional<Node> Builder::producer(Value value) const {
  return value && facts(value).producer >= 0 ? std::optional{graph().nodes[facts(value).producer]}
                                             : std::nullopt;
}

std::optional<Tensor> Builder::known(Value value) const {
  if (!value || !is_fixed(value)) return {};
  const auto elements = [&](Value each) -> const std::optional<Tensor>& {
    return graph()[each].constant ? graph()[each].constant : facts(each).elements;
  };
  for (std::vector pending{value}; !pending.empty();) {
    if (elements(pending.back())) {
      pending.pop_back();
      continue;
    }
    const Node& node = graph().nodes[facts(pending.back()).producer];
    const std::size_t waiting = pending.size();
    std::ranges::copy_if(node.inputs, std::back_inserter(pending),
                         [&](Value input) { return input && !elements(input); });
    if (pending.size() > waiting) continue;
    std::vector<std::optional<Tensor>> inputs;
    for (const Value input : node.inputs) inputs.push_back(input ? elements(input) : std::nullopt);
    std::vector<TensorType> types;
    for (const Value output : node.outputs) types.push_back(graph()[output].type);
    const std::vector<Tensor> results = evaluate(node.op, inputs, types);
    for (std::size_t i = 0; i < results.size(); ++i) facts(node.outputs[i]).elements = results[i];
  }
  return elements(value);
}

std::optional<Tensor> Builder::outline_of(Value value) const {
  const TensorType& type = graph()[value].type;
  if (type.data_type != DataType::Int64 || !type.shape.is_known() || type.shape.count() > longest_size_list)
    return {};
  if (is_fixed(value)) return known(value);
  return facts(value).outline ? facts(value).outline
                              : Tensor::of(type.shape, std::vector(type.shape.count(), marker));
}

std::optional<std::vector<Index>> Builder::known_sizes(Value value) const {
  const std::optional<Tensor> outline = outline_of(value);
  if (!outline) return {};
  std::vector<Index> sizes;
  for (const Index size : outline->as<Index>()) sizes.push_back(std::max(size, unknown));
  return sizes;
}

/// Operators that only move elements carry the markers along.
std::optional<Tensor> Builder::trace_sizes(const Node& node) const {
  const TensorType& result = graph()[node.outputs[0]].type;
  if (result.data_type != DataType::Int64 || !result.shape.is_known() ||
      result.shape.count() > longest_size_list)
    return {};
  if (std::holds_alternative<ShapeOf>(node.op)) {
    const Shape& shape = graph()[node.inputs[0]].type.shape;
    std::vector<Index> sizes(shape.begin(), shape.end());
    std::ranges::replace(sizes, unknown, marker);
    return Tensor::of(result.shape, sizes);
  }
  if (!is_any_of<Cast, Concat, ExpandDims, Gather, Reshape, SliceAxes, Squeeze>(node.op)) return {};
  std::vector<std::optional<Tensor>> inputs;
  for (const Value input : node.inputs) {
    const bool is_data = inputs.empty() || std::holds_alternative<Concat>(node.op);
    if (!inputs.emplace_back(is_data ? outline_of(input) : known(input)) && input) return {};
  }
  return evaluate(node.op, inputs, {result})[0];
}

std::vector<Value> Builder::add_node(Op op, std::vector<Value> inputs, const Declarations& results) const {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] && signature_of(op).decides_shape(i) && facts(inputs[i]).is_fixed)
      inputs[i] = network.constant(known(inputs[i]).value());
  }
  Declarations declared = results;
  if (is_any_of<Reshape, Broadcast>(op) && inputs.size() == 2 && inputs[0] && !is_fixed(inputs[1]) &&
      !results.at(0)) {
    // A 0 may copy a size, and a 1 may be broadcast.
    std::vector<Index> sizes = known_sizes(inputs[1]).value_or(std::vector<Index>{});
    std::ranges::replace(sizes, is_any_of<Reshape>(op) ? 0 : 1, unknown);
    const TensorType& data = graph()[inputs[0]].type;
    if (!sizes.empty() &&
        (is_any_of<Reshape>(op) || (data.shape.has_rank() && data.shape.rank() <= std::ssize(sizes))))
      declared = {TensorType{data.data_type, Shape{sizes}, data.quantization}};
  }
  const bool has_fixed_inputs =
      is_foldable(op) && std::ranges::all_of(inputs, [&](Value input) { return is_fixed(input); });
  const int first_node = static_cast<int>(graph().nodes.size());
  std::vector<Value> outputs = network.add_node(std::move(op), std::move(inputs), declared, name);
  for (int position = first_node; position < std::ssize(graph().nodes); ++position) {
    for (const Value output : graph().nodes[position].outputs) facts(output) = {position, has_fixed_inputs};
  }
  const Node& node = graph().nodes.back();
  if (has_fixed_inputs && !is_any_of<ShapeOf>(node.op)) return outputs;
  if (const std::optional<Tensor> sizes = trace_sizes(node)) {
    if (std::ranges::count(sizes->as<Index>(), marker) == 0) return {network.constant(*sizes)};
    facts(outputs[0]).outline = sizes;
  }
  return outputs;
}

}  // namespace gannet::onnx
