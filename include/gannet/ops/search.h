// Operators that rank, look up, hash or draw.
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Inputs: the data, and k. Results: the k largest along the last axis, and their int32 positions.
/// Of equal elements, the first comes first.
struct TopK {
  static constexpr std::string_view name = "TopK";
  static constexpr Signature signature{.required_inputs = 2, .shape_inputs = 0b10, .keeps_rank = true};

  /// Off, it takes the smallest.
  bool largest = true;

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// The int64 coordinates [count, rank] of the bools that are true.
struct Locate {
  static constexpr std::string_view name = "Locate";
  static constexpr Signature signature{.shape_inputs = 0b1};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
  Shape outline(const Operands& in) const;
};

/// Finds the distinct slices along the first axis, of which there are n. Results, in int64: where each is
/// first found [n], how often it occurs [n], which of them each slice is [n], and how many there are [1].
/// The first two hold zeros past that count.
struct Unique {
  static constexpr std::string_view name = "Unique";
  static constexpr Signature signature{};

  /// Off, they come in the order in which they are first found.
  bool sorts = false;

  static std::size_t results() { return 4; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Inputs: int32 values, and ascending int32 keys. Results: each value's position among the keys, or 0,
/// and whether it is there.
struct Find {
  static constexpr std::string_view name = "Find";
  static constexpr Signature signature{.required_inputs = 2};

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Locality-sensitive hashing. Inputs: float seeds [functions, bits], rows of any type, and optional row
/// weights. A bit is set if the weighted sum of the FarmHash fingerprints of seed and row is positive.
struct HashProjection {
  static constexpr std::string_view name = "HashProjection";
  static constexpr Signature signature{.required_inputs = 2, .optional_inputs = 1, .takes_float16 = true};

  /// One int32 for each bit; or for each function; or that, plus the function's number times 2^bits.
  enum class Kind : std::uint8_t { Bits, Signatures, OffsetSignatures };
  Kind kind = Kind::Bits;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Draws int32 classes [batch, samples]. Inputs: logits [batch, classes], and two int32 seeds. Each run with
/// the same seeds draws the same, unless both are zero.
struct Multinomial {
  static constexpr std::string_view name = "Multinomial";
  static constexpr Signature signature{.required_inputs = 2};

  int samples = 1;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
