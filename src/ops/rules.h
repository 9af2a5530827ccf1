// The vocabulary of type and shape rules.
#pragma once

#include <initializer_list>
#include <string_view>

#include "core/require.h"
#include "gannet/ops/operator.h"

namespace gannet {

/// Arithmetic on sizes, where an unknown operand gives an unknown result.
constexpr Index size_sum(Index a, Index b) { return a == unknown || b == unknown ? unknown : a + b; }

constexpr Index size_product(Index a, Index b) { return a == unknown || b == unknown ? unknown : a * b; }

constexpr Index size_quotient(Index a, Index b) { return a == unknown || b == unknown ? unknown : a / b; }

constexpr bool may_equal(Index a, Index b) { return a == b || a == unknown || b == unknown; }

constexpr bool may_divide(Index divisor, Index size) {
  return divisor == unknown || size == unknown || (divisor != 0 && size % divisor == 0);
}

/// `axis` counted from the front. Throws if it is outside the rank.
int normalize_axis(Index axis, int rank);

/// The one element of a known input, as an axis of a tensor with `rank` axes.
int single_axis(const Operands& in, std::size_t index, int rank);

/// `rank` unknown sizes, or nothing known if that is `unknown`.
Shape shape_of_rank(Index rank);

Shape broadcast(const Shape& a, const Shape& b);

void require_rank(const TensorType& type, std::string_view role, int rank);
/// Does nothing if the input is absent.
void require_shape(const Operands& in, std::size_t index, std::string_view role, const Shape& wanted);
void require_type(const TensorType& type, std::string_view role, std::initializer_list<DataType> allowed);
void require_indices(const TensorType& type, std::string_view role);
void require_per_tensor(const TensorType& type, std::string_view role);

/// Does nothing if the input is absent.
void require_count(const Operands& in, std::size_t index, std::string_view role, Index count);
/// Float32 or float16.
void require_real(const TensorType& type, std::string_view role);
/// Anything but bool, with no scale.
void require_plain_number(const TensorType& type, std::string_view role);

/// Float, or int8, uint8 or int16 with one scale.
void require_float_or_quantized(const TensorType& type, std::string_view role);

/// The same element type as `model`, and quantized only if `model` is.
void require_like(const TensorType& type, std::string_view role, const TensorType& model);

void require_valid(const Activation& activation);

/// The type rule of an operator whose results hold stored elements of its first input.
void keep_elements(const Operands& in, Results out);

/// The same, where the second input holds indices or sizes.
void keep_elements_by_indices(const Operands& in, Results out, std::string_view role);

}  // namespace gannet
