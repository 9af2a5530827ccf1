// Operators with weights or windows.
#pragma once

#include "gannet/ops/window.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Cross-correlation over 1 to 3 spatial axes.
/// Inputs: image [N, spatial..., C], filter [O, spatial..., C / groups], optional bias [O].
/// With `ChannelsFirst`: image [N, C, spatial...], filter [O, C / groups, spatial...].
/// The number of groups follows from the shapes; a depthwise filter has one channel per group.
///
/// Types: all float; or 8-bit image, filter and result with an int32 bias; or an int16 image and result
/// with an int8 filter and an int32 or int64 bias; or float with an int8 filter ("hybrid"), which quantizes
/// each image of the batch to int8 as it runs. With integers, a plain int32 result gets the sums as they are.
struct Conv {
  static constexpr std::string_view name = "Conv";
  static constexpr Signature signature{.required_inputs = 2, .optional_inputs = 1};

  Window window{};
  Activation activation{};
  Layout layout = Layout::ChannelsLast;
  /// Hybrid only: quantize the image with a zero point, and not symmetrically.
  bool asymmetric_inputs = false;
  RoundingRule rounding = RoundingRule::TiesAway;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Slides slides(const Shape& image, const Shape& filter) const;
};

/// The adjoint of a `Conv` with the same window: each input pixel adds a filter's worth to the result.
/// Inputs: image, filter and optional bias as for `Conv`; and optionally the result's shape, which
/// `Padding::Same` needs.
struct TransposeConv {
  static constexpr std::string_view name = "TransposeConv";
  static constexpr Signature signature{
      .required_inputs = 2, .optional_inputs = 2, .shape_inputs = 0b1000, .keeps_rank = true};

  Window window{};
  Activation activation{};
  /// Elements added to the end of each axis, if the result's shape is not given.
  Window::PerAxis extra{};
  RoundingRule rounding = RoundingRule::TiesAway;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  /// Those of the Conv that goes from the result back to the image.
  Slides slides(const Operands& in) const;
};

/// The product of matrices [..., M, K] and [..., K, N], whose leading axes broadcast. Both have one
/// type, except that int8 and uint8 mix. A plain int32 result gets the sums of quantized inputs as they are.
struct MatMul {
  static constexpr std::string_view name = "MatMul";
  static constexpr Signature signature{.required_inputs = 2};

  bool transpose_a = false, transpose_b = false;
  RoundingRule rounding = RoundingRule::TiesAway;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: rows of K elements in any shape, weights [O, K], optional bias [O]. Types as for `Conv`.
struct FullyConnected {
  static constexpr std::string_view name = "FullyConnected";
  static constexpr Signature signature{.required_inputs = 2, .optional_inputs = 1};

  Activation activation{};
  /// Gives [..., O] for an input [..., K]. Otherwise the result is [rows, O].
  bool keep_rank = false;
  /// Hybrid only: quantize each row with a zero point, and not symmetrically.
  bool asymmetric_inputs = false;
  RoundingRule rounding = RoundingRule::TiesAway;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Pools an image [N, spatial..., C]. Padding takes no part: an average divides by the number of
/// elements inside the image.
struct Pool {
  static constexpr std::string_view name = "Pool";
  static constexpr Signature signature{};

  /// `ArgMax` gives the number of the largest pixel in its image, as int64.
  enum class Kind : std::uint8_t { Max, Average, ArgMax };
  Kind kind = Kind::Max;
  Window::PerAxis size{1, 1, 1};
  Window window{};
  Activation activation{};
  Layout layout = Layout::ChannelsLast;
  /// Adds a window that sticks out past the padding, if it starts in the image.
  bool rounds_up = false;
  /// Float only: an average counts the padding as zeros.
  bool counts_padding = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Slides slides(const Shape& image) const;
};

/// Inputs: image [N, H, W, C], and the new height and width.
struct Resize {
  static constexpr std::string_view name = "Resize";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .keeps_rank = true};

  enum class Kind : std::uint8_t { Nearest, Bilinear };
  Kind kind = Kind::Bilinear;
  bool align_corners = false;
  bool half_pixel_centers = false;
  Layout layout = Layout::ChannelsLast;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
