#pragma once

#include <atomic>
#include <optional>

#include "arrays.h"

namespace gannet::python {

/// A Runner that refuses a second Python thread while it runs without the interpreter's lock.
class GuardedRunner {
 public:
  GuardedRunner(const Program& program, int threads);

  const Program& program() const { return runner_.program(); }

  /// The Python object of that.
  nb::object owner() const { return owner_; }

  int threads() const { return runner_.threads(); }

  void start_profile();
  std::vector<KernelTime> profile();

  nb::list run(const nb::args& positional, const nb::kwargs& named);
  void reset();
  nb::list save();
  void restore(const nb::iterable& state);
  std::size_t arena_bytes();

  void cancel() { cancelled_ = true; }

  std::optional<double> timeout() const { return timeout_; }

  void set_timeout(std::optional<double> seconds);

 private:
  class Turn;

  bool should_stop();

  Runner runner_;
  nb::object owner_;
  // Kept between runs for their memory.
  std::vector<InputArray> arrays_;
  std::vector<TensorView> inputs_;
  /// One for each output if all their shapes are fixed, as runs then write straight into new arrays.
  std::vector<std::span<std::byte>> outputs_;
  RunLimits limits_;
  std::optional<double> timeout_;
  std::atomic<bool> busy_{false};
  std::atomic<bool> cancelled_{false};
  double next_signal_check_ = 0;
  bool signal_raised_ = false;
};

}  // namespace gannet::python
