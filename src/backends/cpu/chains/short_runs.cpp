#include "backends/cpu/chains/short_runs.h"

#include <algorithm>
#include <cstring>

#include "backends/common/arithmetic.h"

namespace gannet::cpu {
namespace {

/// The top bit of a load, which says that it is too much.
constexpr std::uint8_t overload = 0x80;

template <std::size_t Size>
std::array<std::uint8_t, Size> load_of(const std::array<std::int16_t, Size>& weights) {
  const auto size_of_part = [](int weight) {
    return std::clamp<std::int16_t>(static_cast<std::int16_t>(weight), 0, overload);
  };
  const auto total = [&](int first, int second) {
    return static_cast<std::uint8_t>(size_of_part(size_of_part(first) + size_of_part(second)));
  };
  std::array<std::uint8_t, Size> load{};
  for (std::size_t sum = 0; sum < Size / 2; ++sum) {
    load[sum] = total(weights[2 * sum], weights[2 * sum + 1]);
    load[Size / 2 + sum] = total(-weights[2 * sum], -weights[2 * sum + 1]);
  }
  return load;
}

template <class Load>
bool fit_together(const Load& a, const Load& b) {
  std::uint8_t bits = 0;
  for (std::size_t i = 0; i < a.size(); ++i) bits |= static_cast<std::uint8_t>(a[i] + b[i]);
  return (bits & overload) == 0;
}

}  // namespace

void ShortRuns::add(std::span<const std::int16_t> steps, Index row, Index offset) {
  first_open_ = std::ssize(bins_);
  Weights weights{};
  for (Index at = 0; at < std::ssize(steps); at += step_size_, offset += word_step_, ++given_steps_) {
    std::copy_n(&steps[at], step_size_, weights.begin());
    place(weights, row, offset);
  }
}

void ShortRuns::place(const Weights& weights, Index row, Index offset) {
  const Load load = load_of(weights);
  if (!fit_together(load, Load{})) {
    Weights half{};
    Weights rest{};
    for (Index i = 0; i < most_weights; ++i) {
      half[i] = static_cast<std::int16_t>(weights[i] / 2);
      rest[i] = static_cast<std::int16_t>(weights[i] - half[i]);
    }
    place(half, row, offset);
    place(rest, row, offset);
    return;
  }
  // Looking further back gains next to nothing.
  constexpr Index open_bins = 6;
  auto bin = std::find_if(
      bins_.begin() + std::max(first_open_, std::ssize(bins_) - open_bins), bins_.end(),
      [&](const Bin& open) { return open.count < ShortDense::most_words && fit_together(open.load, load); });
  if (bin == bins_.end()) bin = bins_.emplace(bin);
  std::ranges::transform(bin->load, load, bin->load.begin(),
                         [](int a, int b) { return static_cast<std::uint8_t>(a + b); });
  bin->steps[bin->count++] = wrap(std::ssize(steps_));
  Step& step = steps_.emplace_back(Step{{}, wrap(row), wrap(offset)});
  std::ranges::transform(weights, step.weights.begin(),
                         [](std::int16_t weight) { return static_cast<std::int8_t>(weight); });
}

bool ShortRuns::are_faster() const {
  // In tenths of a cycle, as measured. The last is for keeping the sums in memory.
  constexpr Index int16_cost = 12, step_cost = 7, run_cost = 4, panel_cost = 4;
  return std::ssize(steps_) * step_cost + std::ssize(bins_) * run_cost + panel_cost <
         given_steps_ * int16_cost;
}

void ShortRuns::append_to(std::vector<Run>& runs, Buffer& weights) const {
  std::size_t end = weights.size();
  weights.resize(end + steps_.size() * step_size_);
  for (std::int32_t words = 1; words <= ShortDense::most_words; ++words) {
    for (const Bin& bin : bins_) {
      for (Index i = 0; bin.count == words && i < words; ++i, end += step_size_) {
        const Step& step = steps_[bin.steps[i]];
        runs.push_back({step.row, step.offset, words});
        std::memcpy(&weights[end], step.weights.data(), step_size_);
      }
    }
  }
}

}  // namespace gannet::cpu
