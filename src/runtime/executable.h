#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gannet/backend.h"
#include "gannet/program.h"
#include "passes/budget.h"

namespace gannet {

struct Control;

/// What the compilation of a network and of all its subgraphs shares.
struct Build {
  explicit Build(const CompileOptions& options);

  const CompileOptions& options;
  std::vector<std::shared_ptr<const Backend>> backends;
  PackCache cache{options.cache_file};
  int depth = 0;
  /// A subgraph is compiled once for each node that runs it.
  Index subgraphs = 0;
  Budget budget;
};

struct Step {
  Kernel kernel;
  std::string backend;
  /// Set for an If or While node, which is a stage of its own and has no task.
  std::shared_ptr<const Control> control{};
  /// It only computes shapes from shapes, so it runs when its stage is planned.
  bool runs_early = false;
};

/// Steps that are planned together: all their shapes follow from what is known before the first one runs.
/// Most graphs are one stage. A size that is computed from data, and not from shapes, starts another.
struct Stage {
  std::size_t first = 0;
  std::size_t last = 0;
  /// The values that it reads and does not write, other than constants.
  std::vector<Value> arguments;
  /// The arguments whose elements decide a shape.
  std::vector<Value> shape_arguments;
};

/// A graph, optimized and divided among backends. Kernels point into it, so it never moves.
struct Executable {
  Executable(Graph source, Build& build);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() = default;

  /// Its last inputs and outputs are the state variables.
  Graph graph;
  std::vector<Tensor> initial_state;
  std::vector<std::shared_ptr<const Backend>> backends;
  std::vector<Step> steps;
  std::vector<Stage> stages;
  /// By value: whether it is an input, an output, or read by a later stage. The rest live in the arena.
  std::vector<bool> is_external;
  /// By node: why the backends before its own refused it.
  std::vector<std::vector<std::string>> refusals;
};

}  // namespace gannet
