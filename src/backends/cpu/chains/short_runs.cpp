#include "backends/cpu/chains/short_runs.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/common/arithmetic.h"

namespace gannet::cpu {
namespace {

/// The top bit of a load, which says that it is too much.
constexpr std::uint8_t overload = 0x80;

template <std::size_t Size>
std::array<std::uint64_t, Size / 8> load_of(const std::array<std::int16_t, Size>& weights) {
  const auto capped = [](int total) {
    return static_cast<std::uint8_t>(std::min<std::int16_t>(static_cast<std::int16_t>(total), overload));
  };
  std::array<std::uint8_t, Size> load;  // NOLINT(*-member-init)
  for (std::size_t sum = 0; sum < Size / 2; ++sum) {
    const std::int16_t first = weights[2 * sum];
    const std::int16_t second = weights[2 * sum + 1];
    const int positive = std::max<std::int16_t>(first, 0) + std::max<std::int16_t>(second, 0);
    load[sum] = capped(positive);
    load[Size / 2 + sum] = capped(positive - first - second);
  }
  return std::bit_cast<std::array<std::uint64_t, Size / 8>>(load);
}

/// Eight sums at a time. None carries into the next.
template <class Load>
bool fit_together(const Load& a, const Load& b) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < a.size(); ++i) bits |= a[i] + b[i];
  return (bits & 0x0101010101010101U * overload) == 0;
}

}  // namespace

void ShortRuns::add(std::span<const std::int16_t> steps, Index row, Index offset) {
  first_open_ = std::ssize(bins_);
  if (steps_.empty()) {
    steps_.reserve(steps.size() / step_size_ * 5 / 4);
    bins_.reserve(steps_.capacity() / 2);
  }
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
  for (std::size_t i = 0; i < load.size(); ++i) bin->load[i] += load[i];
  bin->steps[bin->count++] = wrap(std::ssize(steps_));
  Step& step = steps_.emplace_back(Step{{}, wrap(row), wrap(offset)});
  std::ranges::transform(weights, step.weights.begin(),
                         [](std::int16_t weight) { return static_cast<std::int8_t>(weight); });
}

bool ShortRuns::are_faster() const {
  // In tenths of a cycle, as measured. The last is for keeping the sums in memory.
  constexpr Index int16_cost = 12;
  constexpr Index step_cost = 7;
  constexpr Index run_cost = 4;
  constexpr Index panel_cost = 4;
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
