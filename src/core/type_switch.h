#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/require.h"

namespace gannet {

template <class... Ts>
struct TypeList {};

using ByteTypes = TypeList<std::int8_t, std::uint8_t>;
using QuantizedTypes = TypeList<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t>;
using IndexTypes = TypeList<std::int32_t, std::int64_t>;
using RealTypes = TypeList<float, double>;
using SmallIntegerTypes = TypeList<std::int8_t, std::uint8_t, std::int16_t>;
using ActivationTypes = TypeList<float, std::int8_t, std::uint8_t, std::int16_t>;
using NumberTypes = TypeList<float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                             std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;
using AllTypes = TypeList<float, double, Half, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                          std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, bool>;

/// Returns `body.operator()<T>()` for the `T` of the list that `type` names.
template <class First, class... Rest, class Body>
auto with_type(TypeList<First, Rest...> /*list*/, DataType type, const Body& body) {
  if (type == data_type_of<First>()) return body.template operator()<First>();
  if constexpr (sizeof...(Rest) > 0) {
    return with_type(TypeList<Rest...>{}, type, body);
  } else {
    fail("{} is not supported here", type);
  }
}

/// Returns `body.operator()<T>()` for an unsigned `T` of the size of `type`, for code that only copies.
template <class Body>
auto with_size(DataType type, const Body& body) {
  switch (size_of(type)) {
    case 1: return body.template operator()<std::uint8_t>();
    case 2: return body.template operator()<std::uint16_t>();
    case 4: return body.template operator()<std::uint32_t>();
    default: return body.template operator()<std::uint64_t>();
  }
}

/// Floats truncate, and saturate, to integers. Integers wrap.
template <class To, class From>
To convert_number(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert_number<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, Half>) {
    return Half{static_cast<float>(value)};
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                       !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// The types that layers compute in. Float64 is only for plain arithmetic.
constexpr bool is_float(DataType type) { return type == DataType::Float32 || type == DataType::Float16; }

constexpr bool is_integer(DataType type) {
  return !is_float(type) && type != DataType::Float64 && type != DataType::Bool;
}

constexpr bool is_byte(DataType type) { return type == DataType::Int8 || type == DataType::UInt8; }

}  // namespace gannet
