#pragma once

#include <fmt/format.h>

#include <utility>

#include "gannet/error.h"
#include "gannet/types.h"

namespace gannet {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error{fmt::format(message, std::forward<Args>(args)...)};
}

template <class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) [[unlikely]]
    fail(message, std::forward<Args>(args)...);
}

/// Lets messages take Gannet's types as they are, so that a check that passes builds no text.
struct ToStringFormatter : fmt::formatter<std::string_view> {
  template <class T>
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(to_string(value), context);
  }
};

}  // namespace gannet

template <>
struct fmt::formatter<gannet::Shape> : gannet::ToStringFormatter {};

template <>
struct fmt::formatter<gannet::DataType> : gannet::ToStringFormatter {};

template <>
struct fmt::formatter<gannet::TensorType> : gannet::ToStringFormatter {};
