// Rewrites that hold for every backend. None changes an integer result.
#pragma once

#include "graph/evaluator.h"
#include "passes/budget.h"

namespace gannet {

/// Puts casts around float16 arithmetic, so that backends see only float32.
void widen_float16(Graph& graph);

/// Gives each output a node of its own to write it: not an input, a constant or another output.
void separate_outputs(Graph& graph);

void fold_constants(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget);

/// Turns each chain of elementwise nodes from one 8-bit or int16 value to another into a table.
void tabulate(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget);

/// Moves transposes past the nodes that do not depend on the order of axes, merges neighbours, and drops
/// those that change nothing.
void cancel_transposes(Graph& graph);

/// Finds Swish, HardSwish and Gelu among float nodes.
void fuse_functions(Graph& graph);

void fuse_activations(Graph& graph);
void fuse_padding(Graph& graph);

/// Drops the channels between two layers that the second multiplies by zero.
void prune_channels(Graph& graph, Budget& budget);

/// Drops the nodes and constants that no output needs.
void remove_dead_code(Graph& graph);

/// All the optional passes, in order.
void optimize(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget);

}  // namespace gannet
