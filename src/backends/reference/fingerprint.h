#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gannet::reference {

/// FarmHash's Fingerprint64 of at least four bytes.
std::uint64_t fingerprint(std::span<const std::byte> bytes);

}  // namespace gannet::reference
