#include "backends/common/resampling.h"

#include <algorithm>
#include <cmath>

#include "core/buffer.h"

namespace gannet {
namespace {

struct Ratio {
  Index input;
  Index output;

  float real() const { return static_cast<float>(input) / static_cast<float>(output); }
};

Ratio ratio_of(const Resize& op, Index input, Index output) {
  return op.align_corners && output > 1 ? Ratio{input - 1, output - 1} : Ratio{input, output};
}

/// Past either edge both ends are the edge pixel, so the weight has no effect beyond rounding.
template <class Weight>
Sample<Weight> sample_at(Weight position, Index low, Index high, Index input, Weight unit) {
  low = std::clamp<Index>(low, 0, input - 1);
  return {low, std::clamp<Index>(high, 0, input - 1), position - static_cast<Weight>(low) * unit};
}

/// Empty, with room for `count`. A table can be far larger than the result that it is for.
template <class T>
std::vector<T> sample_table(Index count) {
  check_block_size(count * sizeof(T));
  std::vector<T> table;
  table.reserve(count);
  return table;
}

}  // namespace

std::vector<Index> nearest_samples(const Resize& op, Index input, Index output) {
  const float scale = ratio_of(op, input, output).real();
  auto samples = sample_table<Index>(output);
  for (Index at = 0; at < output; ++at) {
    const float position = (static_cast<float>(at) + (op.half_pixel_centers ? 0.5F : 0.0F)) * scale;
    samples.push_back(std::min(
        static_cast<Index>(op.align_corners ? std::round(position) : std::floor(position)), input - 1));
  }
  return samples;
}

std::vector<Sample<float>> float_samples(const Resize& op, Index input, Index output) {
  const float scale = ratio_of(op, input, output).real();
  const float center = op.half_pixel_centers ? 0.5F : 0.0F;
  auto samples = sample_table<Sample<float>>(output);
  for (Index at = 0; at < output; ++at) {
    const float position = (static_cast<float>(at) + center) * scale - center;
    samples.push_back(sample_at(position, static_cast<Index>(std::floor(position)),
                                static_cast<Index>(std::ceil(position)), input, 1.0F));
  }
  return samples;
}

std::vector<Sample<std::int32_t>> fixed_point_samples(const Resize& op, Index input, Index output) {
  const Ratio ratio = ratio_of(op, input, output);
  const Index scale = (unit_weight * ratio.input + ratio.output / 2) / ratio.output;
  auto samples = sample_table<Sample<std::int32_t>>(output);
  for (Index at = 0; at < output; ++at) {
    const Index position = at * scale + (op.half_pixel_centers ? scale / 2 - unit_weight / 2 : 0);
    const auto [low, high, weight] = sample_at<Index>(
        position, position / unit_weight, (position + unit_weight - 1) / unit_weight, input, unit_weight);
    samples.push_back({low, high, low == high ? 0 : static_cast<std::int32_t>(weight)});
  }
  return samples;
}

}  // namespace gannet
