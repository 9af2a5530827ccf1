#pragma once

#include <array>

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

enum class Padding : std::uint8_t {
  /// `Window::before` and `Window::after`.
  Explicit,
  /// Just enough for ceil(size / stride) outputs. An odd element goes after.
  Same,
  /// The same, with an odd element before.
  SameLower,
};

/// How a filter slides over up to three spatial axes. Entries beyond the input's axes are ignored.
struct Window {
  static constexpr int max_axes = 3;
  using PerAxis = std::array<int, max_axes>;

  PerAxis strides{1, 1, 1};
  PerAxis dilations{1, 1, 1};
  Padding padding = Padding::Explicit;
  PerAxis before{};
  PerAxis after{};

  bool operator==(const Window&) const = default;
};

/// A window on one axis of a known size.
struct Slide {
  Index input = 1;
  Index filter = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;
  Index output = 1;
  Index after = 0;

  /// The input position of a tap. Positions outside [0, input) are padding.
  Index position(Index at, Index tap) const { return at * stride + tap * dilation - before; }

  /// The distance from the first tap to just past the last.
  Index extent() const { return (filter - 1) * dilation + 1; }

  static Slide over(const Window& window, int axis, Index input, Index filter);
};

/// Depth, height and width. An image with fewer spatial axes has unit slides in front.
using Slides = std::array<Slide, Window::max_axes>;

}  // namespace gannet

#pragma GCC visibility pop
