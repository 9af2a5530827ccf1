#include <algorithm>
#include <ranges>

#include "passes/passes.h"

namespace gannet {

void remove_dead_code(Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  for (const Port& output : graph.outputs) needed[output.value.id] = true;
  std::vector<Node> kept;
  for (Node& node : std::views::reverse(graph.nodes)) {
    if (std::ranges::none_of(node.outputs, [&](Value output) { return needed[output.id]; })) continue;
    for (const Value input : node.inputs) {
      if (input) needed[input.id] = true;
    }
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
  for (std::size_t id = 0; id < needed.size(); ++id) {
    if (!needed[id]) graph.values[id].constant.reset();
  }
}

}  // namespace gannet
