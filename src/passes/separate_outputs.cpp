#include <limits>
#include <set>

#include "gannet/uses.h"
#include "graph/append.h"
#include "passes/passes.h"

namespace gannet {

void separate_outputs(Graph& graph) {
  const Uses uses{graph};
  std::set<int> taken;
  for (auto& [name, value] : graph.outputs) {
    if (uses.producer(value) != Uses::nobody && taken.insert(value.id).second) continue;
    const int last = graph.nodes.empty() ? -1 : graph.nodes.back().number;
    const int number = last == std::numeric_limits<int>::max() ? last : last + 1;
    value = append_node(graph, {Cast{graph[value].type.data_type}, {value}, {}, name, number}, {})[0];
  }
}

}  // namespace gannet
