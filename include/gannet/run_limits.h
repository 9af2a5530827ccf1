#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "gannet/error.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Thrown by a run that its `RunLimits` ended. The Runner's state is as it was before that run.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// When to give up on a run. They are checked between kernels, turns of a loop and steps of a sequence, and
/// inside long kernels on the CPU.
struct RunLimits {
  using Clock = std::chrono::steady_clock;

  std::optional<Clock::time_point> deadline{};
  /// For each `While` node.
  std::optional<Clock::duration> loop_timeout{};
  /// Called on the thread that runs. To cancel from another, have it read an atomic or a `std::stop_token`.
  std::function<bool()> should_stop{};

  /// Throws `Interrupted` if it is time.
  void check() const {
    if (deadline && Clock::now() > *deadline) throw Interrupted{"the run missed its deadline"};
    if (should_stop && should_stop()) throw Interrupted{"the run was cancelled"};
  }
};

}  // namespace gannet

#pragma GCC visibility pop
