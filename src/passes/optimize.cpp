#include "passes/passes.h"

namespace gannet {

void optimize(Graph& graph, const Evaluator& evaluate) {
  remove_dead_code(graph);
  fold_constants(graph, evaluate);
  fuse_functions(graph);
  remove_dead_code(graph);
  cancel_transposes(graph);
  fold_constants(graph, evaluate);
  fuse_padding(graph);
  remove_dead_code(graph);
  // Before tables are made, while a clamp is still a clamp.
  fuse_activations(graph);
  tabulate(graph, evaluate);
  remove_dead_code(graph);
  prune_channels(graph);
  remove_dead_code(graph);
}

}  // namespace gannet
