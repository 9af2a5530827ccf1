#pragma once

#include <optional>

#include "adapters/delegate/excerpt.h"
#include "gannet/runner.h"

namespace gannet::delegate {

struct Settings {
  CompileOptions compile;
  int threads = 1;
};

/// Runs one partition. Variable tensors stay the host's, which is how its resets take effect.
class DelegateKernel {
 public:
  DelegateKernel(Excerpt excerpt, Settings settings)
      : excerpt_(std::move(excerpt)), settings_(std::move(settings)) {}

  /// Compiles for the inputs' shapes, if it has not yet, and gives the outputs theirs.
  void prepare(host::Context& context);
  void invoke(host::Context& context);

 private:
  Excerpt excerpt_;
  Settings settings_;
  /// What the Runner was compiled for. A size that has changed once is left open.
  std::vector<Shape> shapes_;
  std::optional<Runner> runner_;
  std::vector<TensorView> inputs_;
  /// Empty unless every output's shape is known ahead.
  std::vector<std::span<std::byte>> targets_;
  /// By output: where a variable tensor's next value goes, while the run still reads the current one.
  std::vector<Buffer> next_states_;
};

}  // namespace gannet::delegate
