// What every operator is made of. An operator is a struct of attributes with:
//   name       for messages and listings
//   signature  its number of inputs, and what passes may assume of it
//   types()    checks the element types and settles those of the results; runs once
//   shapes()   checks the input shapes and returns those of the results; runs again for each new input shape
//   outline()  optional: what can be told of the result while a rank or a shape input is unknown
//   results()  only where there is more than one result
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "gannet/types.h"

#pragma GCC visibility push(default)

namespace gannet {

struct Signature {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::size_t required_inputs = 1;
  std::size_t optional_inputs = 0;
  /// Bit `i` is set if the elements of input `i` decide a result's shape.
  std::uint32_t shape_inputs = 0;
  /// Each result element depends only on the input elements at its position, after broadcasting.
  bool elementwise = false;
  /// Takes float16 as it is. Other operators get it widened to float32.
  bool takes_float16 = false;
  /// Each result has the rank of the first input, whatever the shape inputs hold.
  bool keeps_rank = false;

  bool decides_shape(std::size_t input) const { return input < 32 && (shape_inputs >> input & 1) != 0; }
};

/// One input of a node. `type` is null if the input is absent, `data` if its elements are not known yet.
struct Operand {
  const TensorType* type = nullptr;
  const std::byte* data = nullptr;
};

class Operands {
 public:
  explicit Operands(std::vector<Operand> operands) : operands_(std::move(operands)) {}

  std::size_t size() const { return operands_.size(); }

  bool has(std::size_t index) const { return index < size() && operands_[index].type != nullptr; }

  const TensorType& operator[](std::size_t index) const { return *operands_[index].type; }

  const std::byte* data(std::size_t index) const { return operands_[index].data; }

  /// The known elements of an int32 or int64 input.
  std::vector<Index> integers(std::size_t index) const;

 private:
  std::vector<Operand> operands_;
};

/// Result types as `types()` receives them: as declared, or else with the first input's element type.
using Results = std::span<TensorType>;
using Shapes = std::vector<Shape>;

/// Bounds on a result, in real numbers.
struct Activation {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  static constexpr Activation relu() { return {.min = 0}; }

  static constexpr Activation relu6() { return {.min = 0, .max = 6}; }

  bool operator==(const Activation&) const = default;
};

/// How a quantized result is rounded.
enum class RoundingRule : std::uint8_t {
  /// As in TFLite and NNAPI. A sum is rounded twice: after a 31-bit multiplier, and after a shift.
  TiesAway,
  /// As in ONNX. A sum is multiplied in float32, and rounded once.
  TiesToEven,
};

/// Where the channel axis of an image is: NHWC or NCHW.
enum class Layout : std::uint8_t { ChannelsLast, ChannelsFirst };

}  // namespace gannet

#pragma GCC visibility pop
