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

  Execution(const Executable& executable, ThreadPool& threads);

  /// As `Runner::run`, with arguments that have been checked.
  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  std::span<const std::span<std::byte>> outputs);

  std::size_t arena_bytes() const { return arena_.empty() ? 0 : arena_.size() - 1; }

  void start_profile() { seconds_.assign(executable_.steps.size(), 0); }

  const std::vector<double>& seconds() const { return seconds_; }

 private:
  Plan& plan_for(std::size_t stage);
  std::byte* memory_for(const Plan::Result& result, std::span<const std::span<std::byte>> outputs);

  const Executable& executable_;
  ThreadPool& threads_;
  std::vector<std::list<Plan>> plans_;
  Buffer arena_;
  // By value.
  std::vector<Slot> slots_;
  std::vector<Buffer> storage_;
  std::vector<int> output_numbers_;
  // By output. Outputs alternate between two buffers, so that one run's results can be the next one's inputs.
  std::vector<Buffer> previous_outputs_;
  std::vector<TensorView> results_;
  std::vector<double> seconds_;
};

}  // namespace gannet
