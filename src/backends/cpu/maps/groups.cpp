#include "backends/cpu/maps/groups.h"

#include <utility>

#include "backends/cpu/broadcast.h"
#include "backends/cpu/maps/apart.h"
#include "backends/cpu/maps/strips.h"

namespace gannet::cpu {
namespace {

/// All the inputs of a group are alive at once.
constexpr std::size_t most_nodes = 8;

/// Whether the node is likely to run in strips, as far as its shapes are known.
bool suits_strips(const Graph& graph, const Node& node) {
  const TensorType& result = graph[node.outputs[0]].type;
  if (!has_run_function(node.op) || !result.shape.has_rank()) return false;
  if (const auto* cast = std::get_if<Cast>(&node.op)) return cast->to != graph[node.inputs[0]].type.data_type;
  return !std::holds_alternative<Binary>(node.op) || std::ranges::all_of(node.inputs, [&](Value input) {
    const Shape& shape = graph[input].type.shape;
    return shape == result.shape ||
           (shape.is_known() && shape.count() <= longest_period && repeats_whole(shape, result.shape));
  });
}

std::optional<std::vector<StripStep>> strip_steps(const Isa& isa, const std::vector<const Node*>& nodes,
                                                  const std::vector<Value>& inputs,
                                                  const PlanContext& context) {
  const Shape& shape = context.type(nodes.back()->outputs[0]).shape;
  std::vector<StripStep> steps;
  for (const Node* node : nodes) {
    const TensorType& result = context.type(node->outputs[0]);
    if (result.shape != shape) return {};
    StripStep& step =
        steps.emplace_back(StripStep{node_function(isa, *node, context), {}, element_bytes(result)});
    for (std::size_t side = 0; side < node->inputs.size(); ++side) {
      const Value value = node->inputs[side];
      const auto source = std::ranges::find(nodes, value, [](const Node* each) { return each->outputs[0]; });
      const auto input = static_cast<std::size_t>(std::ranges::find(inputs, value) - inputs.begin());
      if (source != nodes.end()) {
        step.operands[side] = {StripOperand::Kind::Result, static_cast<std::size_t>(source - nodes.begin()),
                               element_bytes(context.type(value))};
      } else if (side == 1 && std::holds_alternative<Lookup>(node->op)) {
        step.operands[side] = {StripOperand::Kind::Fixed, input};
      } else if (const auto operand = strip_operand(context.type(value), input, shape)) {
        step.operands[side] = *operand;
      } else {
        return {};
      }
    }
  }
  return steps;
}

}  // namespace

std::vector<std::vector<std::size_t>> find_groups(const Partition& partition,
                                                  const std::set<std::size_t>& taken) {
  const Graph& graph = partition.graph;
  // By their last nodes.
  std::map<std::size_t, std::vector<std::size_t>> growing;
  for (std::size_t position = partition.first; position < partition.last; ++position) {
    const Node& node = graph.nodes[position];
    if (taken.contains(position) || !suits_strips(graph, node)) continue;
    std::vector<std::size_t>& group = growing[position] = {position};
    for (const Value input : node.inputs) {
      const auto earlier = growing.find(static_cast<std::size_t>(partition.uses.producer(input)));
      if (earlier == growing.end() || !partition.uses.has_one_reader(input) ||
          graph[input].type.shape != graph[node.outputs[0]].type.shape ||
          group.size() + earlier->second.size() > most_nodes)
        continue;
      group.insert(group.end(), earlier->second.begin(), earlier->second.end());
      growing.erase(earlier);
    }
    std::ranges::sort(group);
  }
  std::vector<std::vector<std::size_t>> groups;
  for (auto& [last, group] : growing) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

Kernel group_kernel(const Workshop& shop, const std::vector<std::size_t>& positions) {
  std::vector<const Node*> nodes;
  std::vector<Value> inputs;
  for (const std::size_t position : positions) {
    const Node& node = shop.graph.nodes[position];
    std::ranges::copy_if(node.inputs, std::back_inserter(inputs), [&](Value input) {
      return std::ranges::none_of(nodes, [&](const Node* earlier) { return earlier->outputs[0] == input; });
    });
    nodes.push_back(&node);
  }
  return {positions, inputs, nodes.back()->outputs, [=, &isa = shop.isa](const PlanContext& context) {
            const auto steps = strip_steps(isa, nodes, inputs, context);
            return steps ? strips_task(*steps, context.type(nodes.back()->outputs[0]).shape.count())
                         : run_apart(isa, {}, nodes, inputs, context);
          }};
}

}  // namespace gannet::cpu
