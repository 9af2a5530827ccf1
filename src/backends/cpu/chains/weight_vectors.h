#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "backends/cpu/chains/requantization.h"
#include "backends/cpu/weights.h"

namespace gannet::cpu {

// Weights are laid out as floats or as int16, and narrowed at the end if a word holds four bytes. A uint8
// weight less its zero point may not fit a signed byte. Such weights are rare, so the byte takes what it can,
// and the remainder gets a step of its own on the same input.

/// Moves as much of each weight as fits into a signed byte. Returns whether any has a remainder.
inline bool take_bytes(std::span<std::int16_t> weights, std::int8_t* bytes) {
  int remainders = 0;
  for (std::int16_t& weight : weights) {
    const std::int16_t part = std::clamp<std::int16_t>(weight, -128, 127);
    *bytes++ = static_cast<std::int8_t>(part);
    weight = static_cast<std::int16_t>(weight - part);
    remainders |= weight;
  }
  return remainders != 0;
}

/// Appends `weights` to `packed`, and leaves in them what did not fit. Returns whether anything is left.
template <class Weight>
bool append_weights(const Target& target, std::span<Weight> weights, Buffer& packed) {
  const std::size_t start = packed.size();
  packed.resize(start + weights.size() * target.element_bytes());
  if constexpr (std::is_same_v<Weight, std::int16_t>) {
    if (target.pack == 4) return take_bytes(weights, reinterpret_cast<std::int8_t*>(&packed[start]));
  }
  std::memcpy(&packed[start], weights.data(), weights.size_bytes());
  return false;
}

/// The weights of output channels [first, last), one channel after another.
template <class Weight>
std::vector<Weight> read_channels(const Layer& layer, Index first, Index last) {
  const Index depth = layer.weights_per_channel();
  std::vector<Weight> weights((last - first) * depth);
  for (Index channel = first; channel < last; ++channel) {
    layer.read_weights(channel, std::span{weights}.subspan((channel - first) * depth, depth));
  }
  return weights;
}

}  // namespace gannet::cpu
