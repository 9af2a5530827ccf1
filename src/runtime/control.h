#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/executable.h"

namespace gannet {

class Execution;

/// What every run of a Runner shares, however deeply it is nested.
struct RunContext {
  ThreadPool& threads;
  const RunLimits& limits;
};

bool is_control(const Node& node);

/// The compiled subgraphs of an If or While node.
struct Control {
  Control(const Node& node, Build& build);

  const Node& node;
  /// The branches; or the condition and the body.
  std::unique_ptr<Executable> first, second;
  /// For a loop, the position of each value that the body changes. The body computes only those.
  std::vector<std::size_t> carried;
};

/// One stream's memory and plans for a Control.
class ControlExecution {
 public:
  explicit ControlExecution(const Control& control);
  ControlExecution(const ControlExecution&) = delete;
  ControlExecution& operator=(const ControlExecution&) = delete;
  ~ControlExecution();

  /// The caller sets these to the node's inputs before each run.
  std::span<TensorView> arguments() { return values_; }

  /// The results may be the arguments, and are valid until the next run.
  std::span<const TensorView> run(const RunContext& context);

 private:
  std::span<const TensorView> loop(const RunContext& context);

  const Control& control_;
  std::unique_ptr<Execution> first_, second_;
  std::vector<TensorView> values_;
};

}  // namespace gannet
