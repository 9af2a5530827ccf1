// Operators that trade one axis of an image [N, H, W, C] for another. They take every type.
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Spreads the channels over tiles of `block` x `block` pixels.
struct DepthToSpace {
  static constexpr std::string_view name = "DepthToSpace";
  static constexpr Signature signature{.takes_float16 = true};

  int block = 2;
  Layout layout = Layout::ChannelsLast;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// The inverse of `DepthToSpace`.
struct SpaceToDepth {
  static constexpr std::string_view name = "SpaceToDepth";
  static constexpr Signature signature{.takes_float16 = true};

  int block = 2;
  Layout layout = Layout::ChannelsLast;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Makes a batch of images for each position in a tile. Inputs: the image, and the tile's height and width.
struct SpaceToBatch {
  static constexpr std::string_view name = "SpaceToBatch";
  static constexpr Signature signature{
      .required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// The inverse of `SpaceToBatch`.
struct BatchToSpace {
  static constexpr std::string_view name = "BatchToSpace";
  static constexpr Signature signature = SpaceToBatch::signature;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Sees an axis, of a tensor of any rank, as [groups, rest] and transposes that.
struct ChannelShuffle {
  static constexpr std::string_view name = "ChannelShuffle";
  static constexpr Signature signature{.takes_float16 = true};

  int groups = 1;
  int axis = -1;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
