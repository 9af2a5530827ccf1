#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "gannet/program.h"
#include "gannet/run_limits.h"

#pragma GCC visibility push(default)

namespace gannet {

/// What one kernel did, summed over the runs since profiling began.
struct KernelTime {
  /// As in `Placement::kernel`.
  std::size_t kernel = 0;
  double seconds = 0;
  /// Of its convolutions, matrix products and cells, as their definitions count them. See `cpu_peak`.
  double real_multiply_adds = 0, integer_multiply_adds = 0;
};

/// How many threads can run at once, within the process's affinity and its container's quota.
int available_threads();

/// One stream of calls to a Program, with their memory and recurrent state. Use it from one thread at a time.
/// The first run with a given set of input shapes plans for them; later ones allocate nothing.
class Runner {
 public:
  static constexpr int max_threads = 256;

  /// Zero threads stands for `available_threads()`.
  explicit Runner(Program program, int threads = 1);
  ~Runner();
  Runner(Runner&&) noexcept;
  Runner& operator=(Runner&&) noexcept;

  const Program& program() const;
  int threads() const;

  /// Runs on `inputs`, given in the Program's order. The results are valid until the next run returns.
  /// With `outputs`, one buffer for each, the results are written there. They must not overlap an input.
  std::span<const TensorView> run(std::span<const TensorView> inputs,
                                  std::span<const std::span<std::byte>> outputs = {},
                                  const RunLimits& limits = {});

  std::span<const TensorView> run(std::initializer_list<TensorView> inputs,
                                  std::initializer_list<std::span<std::byte>> outputs = {},
                                  const RunLimits& limits = {}) {
    return run(std::span{inputs}, std::span{outputs}, limits);
  }

  /// Returns to the state before the first run.
  void reset();

  /// A copy of the state, in the order of `Program::states`. A run that throws leaves the state as it was.
  std::vector<Tensor> save() const;
  void restore(const std::vector<Tensor>& state);

  /// The size of the block that holds intermediate tensors and scratch memory.
  std::size_t arena_bytes() const;

  /// Times each kernel from now on.
  void start_profile();
  std::vector<KernelTime> profile() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gannet

#pragma GCC visibility pop
