#pragma once

#include "core/files.h"
#include "gannet/network.h"

namespace gannet::native {

/// The version that is written. Every earlier one can be read.
inline constexpr std::uint32_t format_version = 1;

bool is_native(std::span<const std::byte> file);

/// The network's constants share `file`.
Network read(const SharedBytes& file);

void write(const Network& network, const std::filesystem::path& path);
std::vector<std::byte> serialize(const Network& network);

}  // namespace gannet::native
