#pragma once

#include <vector>

#include "gannet/backend.h"

namespace gannet {

/// Frees each constant of a graph as soon as every node that reads it has packed it.
class ConstantKeeper {
 public:
  explicit ConstantKeeper(Graph& graph);

  /// Notes that the nodes of `kernel` are compiled.
  void settle(const Kernel& kernel);

  /// Gives each constant that is left memory of its own.
  void copy_the_rest();

 private:
  Graph& graph_;
  /// By value: the reads that are not yet known to be over.
  std::vector<Index> holds_;
};

}  // namespace gannet
