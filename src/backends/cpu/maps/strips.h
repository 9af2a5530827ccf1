// Elementwise steps that run on a strip of elements at a time, so that what passes between them stays in
// cache.
#pragma once

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// The most elements in an operand that repeats.
inline constexpr Index longest_period = 4096;

struct StripOperand {
  enum class Kind : std::uint8_t {
    /// An input with an element for each of the result's.
    Aligned,
    /// An input that is one element, or a table; or none.
    Fixed,
    /// An input that repeats whole.
    Periodic,
    /// The result of an earlier step, which no other step reads.
    Result,
  };

  Kind kind = Kind::Fixed;
  /// Among the call's inputs, or among the steps.
  std::size_t index = 0;
  Index element_bytes = 0;
  Index period = 1;
};

struct StripStep {
  RunFunction kernel;
  std::array<StripOperand, 2> operands;
  Index element_bytes;
};

/// How input `index` of a call is read for a result of `shape`, if that can be done in strips.
std::optional<StripOperand> strip_operand(const TensorType& input, std::size_t index, const Shape& shape);

/// The last step writes the `count` elements of the output.
Task strips_task(const std::vector<StripStep>& steps, Index count);

}  // namespace gannet::cpu
