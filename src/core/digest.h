#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace gannet {

/// A 128-bit hash of a sequence of byte strings. It guards against accidents, not against forgery.
struct Digest {
  Digest& add_bytes(std::span<const std::byte> bytes);

  template <class... Numbers>
    requires((std::is_arithmetic_v<Numbers> || std::is_enum_v<Numbers>) && ...)
  Digest& add(Numbers... numbers) {
    (add_bytes(std::as_bytes(std::span{&numbers, 1})), ...);
    return *this;
  }

  auto operator<=>(const Digest&) const = default;

  std::array<std::uint64_t, 2> words{};
};

}  // namespace gannet
