#pragma once

#include <set>

#include "gannet/graph.h"
#include "gannet/run_limits.h"

namespace gannet {

/// What the passes may still compute for a model and all its subgraphs, counted in bytes. It keeps their time
/// and memory in step with the model's size. A node that it cannot pay for is left as it is.
class Budget {
 public:
  /// Adds to it for each constant that it has not met before.
  void credit(const Graph& graph);

  /// Returns false, and takes nothing, if too little is left.
  bool spend(std::size_t bytes);

  /// For a kernel whose work can far exceed its tensors: it pays at each check, or is interrupted.
  RunLimits limits();

 private:
  std::size_t left_ = 128 << 20;
  std::set<const std::byte*> credited_;
};

}  // namespace gannet
