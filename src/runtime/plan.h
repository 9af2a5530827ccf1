#pragma once

#include <span>
#include <vector>

#include "core/buffer.h"
#include "gannet/runner.h"
#include "runtime/control.h"

namespace gannet {

/// Where an external value is at the moment.
struct Slot {
  Shape shape;
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// Runs `work`, and puts the node's name in front of any error.
template <class Work>
void within_node(const Node& node, const Work& work) try {
  work();
} catch (const Interrupted&) {
  throw;
} catch (const Error& cause) {
  throw cause.within(to_string(node));
}

/// A stage made ready for one set of argument shapes: its tasks, and the place of each value.
class Plan {
 public:
  /// An external value that the stage writes.
  struct Result {
    Value value;
    Shape shape;
    std::size_t bytes;
  };

  /// `slots`, by value, must hold the stage's arguments.
  Plan(const Executable& executable, const Stage& stage, std::span<const Slot> slots,
       const RunContext& context);

  bool suits(std::span<const Slot> slots) const;

  const std::vector<Result>& results() const { return results_; }

  std::size_t arena_bytes() const { return arena_bytes_; }

  /// `slots` must hold the results' memory too. `profile`, by step, is added to unless it is empty.
  void run(std::span<const Slot> slots, std::byte* arena, const RunContext& context,
           std::span<KernelTime> profile);

 private:
  class Builder;

  struct PlannedStep {
    std::size_t step;
    const Node* node;
    Task task;
    /// Its inputs, then its outputs, start here in `pointers_`.
    std::size_t first_pointer;
    std::size_t inputs;
    std::size_t outputs;
    std::size_t scratch_offset;
    KernelTime work;
  };

  /// Entry `pointer` of `pointers_` is found from `source`: a value's id, or an offset in the arena.
  struct Binding {
    std::size_t pointer;
    std::size_t source;
  };

  void run_step(const PlannedStep& planned, const RunContext& context) const;

  const Executable& executable_;
  const Stage& stage_;
  std::vector<Shape> argument_shapes_;
  std::vector<std::vector<std::byte>> shape_argument_bytes_;
  /// What the steps that ran early wrote.
  std::vector<Buffer> early_results_;
  std::vector<Result> results_;
  std::vector<PlannedStep> steps_;
  std::vector<std::byte*> pointers_;
  std::vector<Binding> external_bindings_;
  std::vector<Binding> arena_bindings_;
  std::size_t arena_bytes_ = 0;
  /// The end of the arena, if there are several threads. One thread's scratch lies with each task's own.
  std::size_t thread_scratch_bytes_ = 0;
  std::byte* bound_arena_ = nullptr;
};

}  // namespace gannet
