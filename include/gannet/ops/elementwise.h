#pragma once

#include <array>

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

struct Unary {
  static constexpr std::string_view name = "Unary";
  static constexpr Signature signature{.elementwise = true};

  enum class Kind : std::uint8_t {
    Abs,
    Exp,
    HardSwish,
    LeakyRelu,
    Log,
    Logistic,
    Neg,
    Rsqrt,
    Sqrt,
    Tanh,
    Elu,
    Floor,
    Sin,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    Ceil,
    Cos,
    Cosh,
    Erf,
    ExpLessOne,
    Gelu,
    /// The approximation of `Gelu` by a hyperbolic tangent.
    GeluTanh,
    LogOfOnePlus,
    /// Ties go to the even number.
    Round,
    Sign,
    Sinh,
    Softplus,
    /// x * logistic(x).
    Swish,
    Tan,
  };
  /// In the order of `Kind`. Files store these, so they never change.
  static constexpr std::array kind_names{
      "Abs",   "Exp",  "HardSwish", "LeakyRelu", "Log",   "Logistic",   "Neg",  "Rsqrt",    "Sqrt",
      "Tanh",  "Elu",  "Floor",     "Sin",       "Acos",  "Acosh",      "Asin", "Asinh",    "Atan",
      "Atanh", "Ceil", "Cos",       "Cosh",      "Erf",   "ExpLessOne", "Gelu", "GeluTanh", "LogOfOnePlus",
      "Round", "Sign", "Sinh",      "Softplus",  "Swish", "Tan"};
  Kind kind = Kind::Abs;
  /// The factor of `LeakyRelu` and `Elu` below zero.
  float alpha = 0;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// ReLU and its relatives. A quantized result may have its own scale.
struct Clamp {
  static constexpr std::string_view name = "Clamp";
  static constexpr Signature signature{.elementwise = true};

  Activation activation{};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Arithmetic on two inputs of one type, broadcast as in NumPy. Plain integers wrap on overflow.
struct Binary {
  static constexpr std::string_view name = "Binary";
  static constexpr Signature signature{.required_inputs = 2, .elementwise = true};

  /// `Prelu` takes the slopes as its second input. Integer `Div` truncates. `Remainder` has the sign of the
  /// first input, and `FloorMod` that of the second. `And`, `Or` and `Xor` take bools, or the bits of
  /// integers.
  enum class Kind : std::uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Max,
    Min,
    Prelu,
    And,
    Or,
    Pow,
    Atan2,
    FloorMod,
    Remainder,
    ShiftLeft,
    ShiftRight,
    SquaredDifference,
    Xor
  };
  /// In the order of `Kind`. Files store these, so they never change.
  static constexpr std::array kind_names{"Add",
                                         "Sub",
                                         "Mul",
                                         "Div",
                                         "FloorDiv",
                                         "Max",
                                         "Min",
                                         "Prelu",
                                         "And",
                                         "Or",
                                         "Pow",
                                         "Atan2",
                                         "FloorMod",
                                         "Remainder",
                                         "ShiftLeft",
                                         "ShiftRight",
                                         "SquaredDifference",
                                         "Xor"};
  Kind kind = Kind::Add;
  Activation activation{};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Compares two inputs of one type, broadcast as in NumPy. 8-bit inputs may have different scales. Wider
/// integers are compared as they are stored.
struct Compare {
  static constexpr std::string_view name = "Compare";
  static constexpr Signature signature{.required_inputs = 2, .elementwise = true};

  enum class Kind : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };
  /// In the order of `Kind`. Files store these, so they never change.
  static constexpr std::array kind_names{"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"};
  Kind kind = Kind::Equal;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Keeps the real values and changes how they are stored, to the declared result type: it quantizes,
/// dequantizes or requantizes.
struct Convert {
  static constexpr std::string_view name = "Convert";
  static constexpr Signature signature{.elementwise = true};

  RoundingRule rounding = RoundingRule::TiesAway;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Converts the stored numbers and ignores quantization. Floats truncate, and saturate, to integers.
struct Cast {
  static constexpr std::string_view name = "Cast";
  static constexpr Signature signature{.elementwise = true, .takes_float16 = true};

  DataType to = DataType::Float32;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// The same bytes as another type. A narrower one adds a last axis, and a wider one takes it away.
struct Reinterpret {
  static constexpr std::string_view name = "Reinterpret";
  static constexpr Signature signature{.takes_float16 = true};

  DataType to = DataType::Float32;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: the elements, and a table with a result for each pattern of their bits. Each is of int8, uint8 or
/// int16.
struct Lookup {
  static constexpr std::string_view name = "Lookup";
  static constexpr Signature signature{.required_inputs = 2};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

std::string_view to_string(Unary::Kind kind);
std::string_view to_string(Binary::Kind kind);
std::string_view to_string(Compare::Kind kind);

}  // namespace gannet

#pragma GCC visibility pop
