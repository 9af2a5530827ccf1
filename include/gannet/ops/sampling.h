// Operators that read between the elements of a float tensor.
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

enum class Filter : std::uint8_t { Nearest, Linear, Cubic };

/// Resamples one axis, in every way that ONNX's Resize can. `Resize` is faster where it applies.
/// Inputs: the data; the new size; optionally the scale, if it is not the ratio of the sizes; and for
/// `Region`, its start and end as fractions of the axis. `Nearest` takes any type.
struct Interpolate {
  static constexpr std::string_view name = "Interpolate";
  static constexpr Signature signature{
      .required_inputs = 2, .optional_inputs = 2, .shape_inputs = 0b10, .keeps_rank = true};

  /// What lines up between the input and the result.
  enum class Alignment : std::uint8_t {
    /// The outer edges of the first elements.
    Edges,
    /// The same, except that a result of one element is the first.
    EdgesOrFirst,
    /// The middles of the axes.
    Middles,
    /// The centers of the first elements, and of the last.
    Corners,
    /// The centers of the first elements.
    First,
    /// The outer edge of the result's first element, and the center of the input's.
    EdgeToFirst,
    /// The centers of the result's first and last elements, and the ends of the region.
    Region,
  };
  enum class Snap : std::uint8_t { TiesDown, TiesUp, Down, Up };

  int axis = 0;
  Filter filter = Filter::Linear;
  Alignment alignment = Alignment::Edges;
  /// For `Nearest`.
  Snap snap = Snap::TiesDown;
  float cubic_coefficient = -0.75F;
  /// Widens the filter when it shrinks the axis.
  bool antialias = false;
  /// Taps outside the axis get no weight, where otherwise they read its ends.
  bool excludes_outside = false;
  /// The result where a `Region` leaves the axis.
  float outside_value = 0;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Reads an image [N, spatial..., C] at the points of a grid [N, result sizes..., spatial axes]. A point
/// lists its last axis first, and the image spans -1 to 1.
struct GridSample {
  static constexpr std::string_view name = "GridSample";
  static constexpr Signature signature{.required_inputs = 2};

  enum class Outside : std::uint8_t { Zero, Border, Mirror };
  Filter filter = Filter::Linear;
  Outside outside = Outside::Zero;
  /// -1 and 1 are the centers of the outer pixels, and not their edges.
  bool align_corners = false;
  Layout layout = Layout::ChannelsLast;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
