#pragma once

#include <algorithm>
#include <span>

#include "core/type_switch.h"
#include "gannet/tensor.h"

namespace gannet::cpu {

/// The 8-bit weights of one output channel, less their zero point.
inline void read_centered(const Tensor& weights, Index channel, std::span<std::int16_t> centered) {
  const std::int32_t zero_point = weights.type().quantization.zero_point(channel);
  with_type(ByteTypes{}, weights.type().data_type, [&]<class T>() {
    const T* stored = reinterpret_cast<const T*>(weights.data()) + channel * std::ssize(centered);
    std::transform(stored, stored + centered.size(), centered.begin(),
                   [zero_point](T w) { return static_cast<std::int16_t>(w - zero_point); });
  });
}

struct Tally {
  std::int64_t total = 0;
  /// Of the absolute values: their sum, and the largest.
  std::int64_t magnitude = 0;
  std::int16_t largest = 0;
};

inline Tally tally(std::span<const std::int16_t> weights) {
  // Sums of 32 bits are faster.
  constexpr std::size_t chunk = 1 << 16;
  Tally all;
  for (std::size_t first = 0; first < weights.size(); first += chunk) {
    std::int32_t total = 0;
    std::int32_t magnitude = 0;
    std::int16_t largest = all.largest;
    for (const std::int16_t weight : weights.subspan(first, std::min(chunk, weights.size() - first))) {
      const auto size = static_cast<std::int16_t>(std::abs(weight));
      total += weight;
      magnitude += size;
      largest = std::max(largest, size);
    }
    all = {all.total + total, all.magnitude + magnitude, largest};
  }
  return all;
}

}  // namespace gannet::cpu
