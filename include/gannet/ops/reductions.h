#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Inputs: the data, and the axes to reduce. Axes may be negative or repeated. On bools, `Max` is "any" and
/// `Min` is "all".
struct Reduce {
  static constexpr std::string_view name = "Reduce";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10};

  enum class Kind : std::uint8_t { Mean, Sum, Max, Min, Product };
  Kind kind = Kind::Mean;
  bool keep_rank = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
  /// The input's shape with 1 on each reduced axis.
  static Shape kept_shape(const Operands& in);
};

/// The position of the first largest, or smallest, element. Inputs: the data, and one axis.
struct ArgReduce {
  static constexpr std::string_view name = "ArgReduce";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10};

  bool largest = true;
  DataType index_type = DataType::Int32;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// exp(beta * x), normalized over the last axis. A quantized result covers [0, 1), in steps of 1/256 or
/// 1/32768.
struct Softmax {
  static constexpr std::string_view name = "Softmax";
  static constexpr Signature signature{};

  float beta = 1;
  /// Gives the logarithm of that. An 8-bit result covers (-16, 0] in steps of 1/16.
  bool logarithm = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Running sums or products. Inputs: the data, and one axis.
struct Accumulate {
  static constexpr std::string_view name = "Accumulate";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .keeps_rank = true};

  bool multiplies = false;
  /// Each result leaves out the element at its own position.
  bool is_exclusive = false;
  bool backwards = false;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// (x - mean) / sqrt(variance + epsilon) * gain + bias, over the last axis, in float.
/// Inputs: the data, and optionally a gain and a bias, each as long as that axis.
struct LayerNorm {
  static constexpr std::string_view name = "LayerNorm";
  static constexpr Signature signature{.optional_inputs = 2};

  float epsilon = 1e-5F;
  /// Off, the mean is taken to be zero: "RMS norm".
  bool centers = true;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Scales each row of the last axis to length 1. An 8-bit result has scale 1/128, with zero in the middle.
struct L2Normalize {
  static constexpr std::string_view name = "L2Normalize";
  static constexpr Signature signature{};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Local response normalization: x / (bias + alpha * s)^beta, where s sums the squares within `radius` along
/// the last axis.
struct ResponseNorm {
  static constexpr std::string_view name = "ResponseNorm";
  static constexpr Signature signature{};

  int radius = 0;
  float bias = 1, alpha = 1, beta = 0.5F;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

std::string_view to_string(Reduce::Kind kind);

}  // namespace gannet

#pragma GCC visibility pop
