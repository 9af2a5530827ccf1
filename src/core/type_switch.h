#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "core/require.h"

namespace gannet {

template <class... Ts>
struct TypeList {};

using ByteTypes = TypeList<std::int8_t, std::uint8_t>;
using QuantizedTypes = TypeList<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t>;
using IndexTypes = TypeList<std::int32_t, std::int64_t>;
using ActivationTypes = TypeList<float, std::int8_t, std::uint8_t>;
using NumberTypes =
    TypeList<float, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::int64_t>;
using AllTypes = TypeList<float, Half, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                          std::int64_t, bool>;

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

constexpr bool is_float(DataType type) { return type == DataType::Float32 || type == DataType::Float16; }

constexpr bool is_byte(DataType type) { return type == DataType::Int8 || type == DataType::UInt8; }

}  // namespace gannet
