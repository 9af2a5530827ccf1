#include "gannet/uses.h"

namespace gannet {

Uses::Uses(const Graph& graph) : entries_(graph.values.size()) {
  for (int position = 0; position < std::ssize(graph.nodes); ++position) {
    for (const Value input : graph.nodes[position].inputs) {
      if (!input) continue;
      ++entries_[input.id].reads;
      entries_[input.id].last_reader = position;
    }
    for (const Value output : graph.nodes[position].outputs) entries_[output.id].producer = position;
  }
  for (const Port& output : graph.outputs) entries_[output.value.id].is_output = true;
}

}  // namespace gannet
