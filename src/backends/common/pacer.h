#pragma once

#include "gannet/run_limits.h"
#include "gannet/shape.h"

namespace gannet {

/// Checks a run's limits now and then, for a kernel whose work can far exceed the sizes of its tensors.
class Pacer {
 public:
  explicit Pacer(const RunLimits& limits) : limits_(limits) {}

  /// Counts that many turns of an inner loop. Throws `Interrupted` if it is time.
  void count(Index work) {
    unchecked_ += work;
    if (unchecked_ < interval) return;
    unchecked_ = 0;
    limits_.check();
  }

 private:
  /// About a millisecond of scalar work.
  static constexpr Index interval = 1 << 20;

  const RunLimits& limits_;
  Index unchecked_ = 0;
};

}  // namespace gannet
