#include "gannet/network.h"

#include <algorithm>

#include "core/limits.h"
#include "core/quantization.h"
#include "core/require.h"
#include "graph/append.h"

namespace gannet {

void Network::check(Value value) const {
  require(value.id >= 0 && value.id < std::ssize(graph_.values), "value {} is not of this network", value.id);
}

const TensorType& Network::type(Value value) const {
  check(value);
  return graph_[value].type;
}

Value Network::input(std::string name, TensorType type) {
  try {
    check_type(type);
  } catch (const Error& cause) {
    throw cause.within(fmt::format("input '{}'", name));
  }
  const Value value = graph_.add_value({name, std::move(type)});
  graph_.inputs.push_back({std::move(name), value});
  return value;
}

Value Network::state(std::string name, const Tensor& initial, const std::optional<Shape>& shape) {
  TensorType type = initial.type();
  require(shape.value_or(type.shape).agrees_with(type.shape),
          "state '{}' starts as {}, which is not of shape {}", name, type, shape.value_or(type.shape));
  type.shape = shape.value_or(type.shape);
  const Value value = graph_.add_value({name, std::move(type)});
  graph_.states.push_back({std::move(name), value, value, initial});
  return value;
}

void Network::update(Value state, Value next) {
  // States are in the order of their values.
  const auto variable = std::ranges::lower_bound(graph_.states, state.id, {},
                                                 [](const StateVariable& each) { return each.current.id; });
  require(variable != graph_.states.end() && variable->current == state, "value {} is not a state variable",
          state.id);
  const TensorType& wanted = type(state);
  const TensorType& given = type(next);
  // TFLite's converter leaves the zeros that start an int16 cell without a scale.
  const bool keeps_meaning = !wanted.is_quantized() || !given.is_quantized() ||
                             (given.quantization.scales == wanted.quantization.scales &&
                              given.quantization.zero_points == wanted.quantization.zero_points);
  require(given.data_type == wanted.data_type && keeps_meaning && given.shape.agrees_with(wanted.shape),
          "state '{}' is {}, and cannot become {}", variable->name, wanted, given);
  variable->next = next;
}

Subgraph Network::as_subgraph() const {
  require(graph_.states.empty(), "a subgraph cannot hold state; pass it in and out");
  return std::make_shared<Graph>(graph_);
}

Value Network::constant(const Tensor& tensor, std::string name) {
  return graph_.add_constant(tensor, std::move(name));
}

Value Network::integers(const std::vector<std::int32_t>& elements) {
  return constant(Tensor::of({std::ssize(elements)}, elements));
}

Value Network::add(Op op, std::vector<Value> inputs, std::optional<TensorType> result, std::string name) {
  return add_node(std::move(op), std::move(inputs), {std::move(result)}, std::move(name))[0];
}

std::vector<Value> Network::add_node(Op op, std::vector<Value> inputs, const Declarations& results,
                                     std::string name) {
  const Node node{std::move(op), std::move(inputs), {}, std::move(name), fixed_number_.value_or(added_)};
  const auto values = std::ssize(graph_.values);
  const auto nodes = std::ssize(graph_.nodes);
  const auto undo = [&] {
    graph_.values.erase(graph_.values.begin() + values, graph_.values.end());
    graph_.nodes.erase(graph_.nodes.begin() + nodes, graph_.nodes.end());
  };
  try {
    require(nodes < most_nodes, "a network has at most {} nodes", most_nodes);
    for (const Value input : node.inputs) {
      if (input) check(input);
    }
    std::vector<Value> outputs = append_node(graph_, node, results);
    ++added_;
    return outputs;
  } catch (const Error& cause) {
    undo();
    throw cause.within(to_string(node));
  } catch (...) {
    undo();
    throw;
  }
}

void Network::output(std::string name, Value value) {
  check(value);
  graph_.outputs.push_back({std::move(name), value});
}

}  // namespace gannet
