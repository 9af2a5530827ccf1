#include "core/type_switch.h"
#include "gannet/uses.h"
#include "passes/passes.h"

namespace gannet {
void fuse_activations(Graph& graph) {
  const Uses uses{graph};
  for (Node& node : graph.nodes) {
    const auto* clamp = std::get_if<Clamp>(&node.op);
    if (clamp == nullptr) continue;
    const Value between = node.inputs[0];
    if (uses.producer(between) == Uses::nobody || !uses.has_one_reader(between) ||
        graph[between].type.quantization != graph[node.outputs[0]].type.quantization) {
      continue;
    }
    Node& producer = graph.nodes[uses.producer(between)];
    Activation* activation = activation_of(producer.op);
    if (activation == nullptr || *activation != Activation{} || producer.outputs != std::vector{between})
      continue;
    *activation = clamp->activation;
    // The producer takes over the result. The clamp is left to write a value that nothing reads.
    std::swap(producer.outputs[0], node.outputs[0]);
    node.inputs[0] = producer.outputs[0];
  }
  remove_dead_code(graph);
}

}  // namespace gannet
