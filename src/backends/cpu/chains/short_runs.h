// AVX2 multiplies bytes twice as fast as int16, but only into 16-bit sums. Such a sum gets two of the four
// products of each word. Whatever the input, it cannot overflow while its positive weights total under 128,
// and its negative ones too. So the steps of a panel are gathered into runs that keep to that, and the kernel
// widens the sums after each run. It pays where most weights are small, as with one scale for a whole tensor.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "backends/cpu/kernels/layer_jobs.h"
#include "core/buffer.h"

namespace gannet::cpu {

/// The runs of one panel, as `ShortDense` describes them.
class ShortRuns {
 public:
  /// A step has `step_size` weights, four for each channel, and its input is `word_step` bytes past the last.
  ShortRuns(Index step_size, Index word_step) : step_size_(step_size), word_step_(word_step) {}

  /// Adds the steps of what would be one long run.
  void add(std::span<const std::int16_t> steps, Index row, Index offset);

  /// Whether these runs take less time than the same steps on int16.
  bool are_faster() const;

  /// The runs go in order of length, as the kernel has a loop for each.
  void append_to(std::vector<Run>& runs, Buffer& weights) const;

 private:
  static constexpr Index most_weights = 64;
  using Weights = std::array<std::int16_t, most_weights>;
  /// A byte for each 16-bit sum with the total of its positive weights; then those of the negative ones.
  using Load = std::array<std::uint64_t, most_weights / 8>;

  struct Step {
    std::array<std::int8_t, most_weights> weights;
    std::int32_t row, offset;
  };

  struct Bin {
    Load load{};
    std::array<std::int32_t, ShortDense::most_words> steps{};
    std::int32_t count = 0;
  };

  void place(const Weights& weights, Index row, Index offset);

  Index step_size_, word_step_;
  Index given_steps_ = 0;
  std::vector<Step> steps_;
  std::vector<Bin> bins_;
  /// The bins before this one are for other rows of the window.
  Index first_open_ = 0;
};

}  // namespace gannet::cpu
