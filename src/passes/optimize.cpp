#include "passes/passes.h"

namespace gannet {

void optimize(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget) {
  remove_dead_code(graph);
  budget.credit(graph);
  fold_constants(graph, evaluate, budget);
  fuse_functions(graph);
  remove_dead_code(graph);
  cancel_transposes(graph);
  fold_constants(graph, evaluate, budget);
  fuse_padding(graph);
  remove_dead_code(graph);
  // Before tables are made, while a clamp is still a clamp.
  fuse_activations(graph);
  tabulate(graph, evaluate, budget);
  remove_dead_code(graph);
  prune_channels(graph, budget);
  remove_dead_code(graph);
}

}  // namespace gannet
