// Operators that pick, repeat or replace elements, and those that make tensors from sizes.
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Inputs: the data, and indices into its `axis`. The first `batch_axes` axes of the two are paired.
struct Gather {
  static constexpr std::string_view name = "Gather";
  static constexpr Signature signature{.required_inputs = 2, .takes_float16 = true};

  int axis = 0;
  int batch_axes = 0;
  /// A negative index counts from the end, and is not an error.
  bool takes_negatives = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, where the block starts, and its sizes. A size of -1 reaches the end.
struct Crop {
  static constexpr std::string_view name = "Crop";
  static constexpr Signature signature{
      .required_inputs = 3, .shape_inputs = 0b110, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, a block to write over it, and where that starts. The start is moved until the block
/// fits.
struct Paste {
  static constexpr std::string_view name = "Paste";
  static constexpr Signature signature{.required_inputs = 3, .takes_float16 = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, and the axes to run backwards.
struct Reverse {
  static constexpr std::string_view name = "Reverse";
  static constexpr Signature signature{
      .required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the data, and a shape. The result's shape is the two broadcast together.
struct Broadcast {
  static constexpr std::string_view name = "Broadcast";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
};

/// Inputs: the data, and how often to repeat it along each axis.
struct Tile {
  static constexpr std::string_view name = "Tile";
  static constexpr Signature signature{
      .required_inputs = 2, .shape_inputs = 0b10, .takes_float16 = true, .keeps_rank = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs, broadcast together: a bool, the element to take where it is true, and the one where it is false.
struct Select {
  static constexpr std::string_view name = "Select";
  static constexpr Signature signature{.required_inputs = 3, .takes_float16 = true};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// The input's sizes, as a vector.
struct ShapeOf {
  static constexpr std::string_view name = "ShapeOf";
  static constexpr Signature signature{.takes_float16 = true};

  DataType index_type = DataType::Int32;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
};

/// Inputs: the first element, the limit, which is left out, and the step.
struct Range {
  static constexpr std::string_view name = "Range";
  static constexpr Signature signature{.required_inputs = 3, .shape_inputs = 0b111};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
};

/// Inputs: the data; indices [..., n] into its first n axes; and the slices to put there, in order.
struct Scatter {
  static constexpr std::string_view name = "Scatter";
  static constexpr Signature signature{.required_inputs = 3};

  /// How a slice combines with what is there.
  enum class Kind : std::uint8_t { Replace, Add, Mul, Max, Min };
  /// What a negative index does.
  enum class Negative : std::uint8_t { Fails, CountsFromEnd, IsSkipped };
  Kind kind = Kind::Replace;
  Negative negative = Negative::Fails;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
