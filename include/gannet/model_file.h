#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "gannet/network.h"

namespace gannet {

/// Reads a .tflite or .gannet file, whatever its name. Errors name the file, and list every unsupported
/// operator at once.
Network read_model(const std::filesystem::path& path);

/// The same for a model in memory, which is copied.
Network read_model(std::span<const std::byte> bytes);

/// Writes a .gannet file, which can hold any network. Nothing at `path` changes unless it all succeeds.
void write_model(const Network& network, const std::filesystem::path& path);

}  // namespace gannet
