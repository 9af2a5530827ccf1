// Operators that move elements without reading them. They take every type. Axes may be negative.
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Inputs: the data, and the new sizes. One size may be -1, to take what is left.
struct Reshape {
  static constexpr std::string_view name = "Reshape";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true};

  /// A size of 0 means that of the input's axis in the same place.
  bool zero_copies = false;

  Shape outline(const Operands& in) const;
  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, and the positions in the result of new axes of size 1.
struct ExpandDims {
  static constexpr std::string_view name = "ExpandDims";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true};

  Shape outline(const Operands& in) const;
  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Drops the given axes of size 1, or all of them if none is given. A second input may give them instead.
struct Squeeze {
  static constexpr std::string_view name = "Squeeze";
  static constexpr Signature signature{.optional_inputs = 1, .shape_inputs = 0b10, .takes_float16 = true};

  std::vector<int> axes{};

  Shape outline(const Operands& in) const;
  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, and for each axis of the result the input axis that it takes.
struct Transpose {
  static constexpr std::string_view name = "Transpose";
  static constexpr Signature signature{
      .required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  /// The permutation, with no negative axis.
  static std::vector<int> order(const Operands& in);
};

/// Inputs: the data, the amounts before and after each axis [rank, 2], and an optional stored value to
/// pad with. The default is the real number zero.
struct Pad {
  static constexpr std::string_view name = "Pad";
  static constexpr Signature signature{.required_inputs = 2,
                                       .optional_inputs = 1,
                                       .shape_inputs = 0b10,
                                       .takes_float16 = true,
                                       .keeps_rank = true};

  /// The others take no value. By two, `Reflect` turns 1 2 3 into 3 2 1 2 3 2 1, `Symmetric` into
  /// 2 1 1 2 3 3 2, `Edge` into 1 1 1 2 3 3 3, and `Wrap` into 2 3 1 2 3 1 2.
  enum class Mode : std::uint8_t { Constant, Reflect, Symmetric, Edge, Wrap };
  Mode mode = Mode::Constant;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Joins its inputs along an axis. 8-bit inputs with another scale than the result's are rescaled.
struct Concat {
  static constexpr std::string_view name = "Concat";
  static constexpr Signature signature{.optional_inputs = Signature::unlimited, .takes_float16 = true};

  int axis = 0;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, the axis, and optional sizes, of which one may be -1. The default is equal parts.
struct Split {
  static constexpr std::string_view name = "Split";
  static constexpr Signature signature{.required_inputs = 2,
                                       .optional_inputs = 1,
                                       .shape_inputs = 0b110,
                                       .takes_float16 = true,
                                       .keeps_rank = true};

  std::size_t parts = 2;

  std::size_t results() const { return parts; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// NumPy's basic indexing. Inputs: the data, and the begin, end and step of each index expression.
/// Bit `i` of a mask applies to expression `i`.
struct Slice {
  static constexpr std::string_view name = "Slice";
  static constexpr Signature signature{.required_inputs = 4, .shape_inputs = 0b1110, .takes_float16 = true};

  /// `x[:end]` and `x[begin:]`.
  std::uint32_t open_begin_mask = 0, open_end_mask = 0;
  /// `x[begin]`, `x[None]` and `x[...]`.
  std::uint32_t index_mask = 0, new_axis_mask = 0, ellipsis_mask = 0;
  /// The end counts from the begin.
  bool end_is_offset = false;

  /// What is taken from one input axis.
  struct Range {
    Index begin, step, count;
  };

  struct Selection {
    std::vector<Range> ranges;
    Shape shape;
  };

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Selection select(const Operands& in) const;
};

/// Inputs: the data; a begin, an end and a step for some of its axes; and those axes. As in ONNX, and unlike
/// NumPy, a backward range that begins before the first element begins at it.
struct SliceAxes {
  static constexpr std::string_view name = "SliceAxes";
  static constexpr Signature signature{
      .required_inputs = 5, .shape_inputs = 0b11110, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
  static Slice::Selection select(const Operands& in);
};

/// Inputs: the data, and indices [..., n] into n of its axes. The `batch_axes` before those are paired.
struct GatherNd {
  static constexpr std::string_view name = "GatherNd";
  static constexpr Signature signature{.required_inputs = 2, .takes_float16 = true};

  int batch_axes = 0;
  bool takes_negatives = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
