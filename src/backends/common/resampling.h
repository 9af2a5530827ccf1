// Where each output pixel of a Resize comes from, along one axis.
#pragma once

#include <cstdint>
#include <vector>

#include "gannet/ops/layers.h"

namespace gannet {

/// A point between input positions `low` and `high`, at `weight` of the way from `low`.
template <class Weight>
struct Sample {
  Index low;
  Index high;
  Weight weight;
};

/// The weight that stands for 1 in `fixed_point_samples`.
inline constexpr std::int32_t unit_weight = 1 << 10;

std::vector<Index> nearest_samples(const Resize& op, Index input, Index output);

/// For float and uint8.
std::vector<Sample<float>> float_samples(const Resize& op, Index input, Index output);

/// For int8 and int16.
std::vector<Sample<std::int32_t>> fixed_point_samples(const Resize& op, Index input, Index output);

}  // namespace gannet
