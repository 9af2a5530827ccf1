#pragma once

#include <list>
#include <span>
#include <vector>

#include "runtime/plan.h"

namespace gannet {

/// The memory and the plans with which one stream of calls runs one Executable.
class Execution {
 public:
  /// Plans kept for each stage. The least recently used one goes first.
  static constexpr std::size_t max_plans = 16;

  explicit Execution(const Executable& executable);

  /// As `Runner::run`, with one input for each of the graph's. Outputs past the end of `outputs` go to
  /// buffers of its own.
  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  std::span<const std::span<std::byte>> outputs, const RunContext& context);

  std::size_t arena_bytes() const { return arena_.empty() ? 0 : arena_.size() - 1; }

  void start_profile();

  const std::vector<KernelTime>& profile() const { return profile_; }

 private:
  using Buffers = std::span<const std::span<std::byte>>;

  Plan& plan_for(std::size_t stage, const RunContext& context);
  void place(const Plan::Result& result, Buffers outputs);
  void run_control(std::size_t stage, Buffers outputs, const RunContext& context);
  void view(Value value, TensorView& view) const;
  void alternate_outputs(std::size_t first);

  const Executable& executable_;
  // By stage.
  std::vector<std::list<Plan>> plans_;
  std::vector<std::unique_ptr<ControlExecution>> controls_;
  Buffer arena_;
  // By value.
  std::vector<Slot> slots_;
  std::vector<Buffer> storage_;
  std::vector<std::size_t> output_numbers_;
  // By output. Outputs alternate between two buffers, so that one run's results can be the next one's inputs.
  std::vector<Buffer> previous_outputs_;
  /// Larger buffers that are about to take the place of those.
  std::vector<Buffer> grown_outputs_;
  std::vector<TensorView> results_;
  std::vector<KernelTime> profile_;
};

}  // namespace gannet
