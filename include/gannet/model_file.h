#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "gannet/network.h"

namespace gannet {

/// Reads a TFLite model. Errors name the file, and list every unsupported operator at once.
Network read_model(const std::filesystem::path& path);

/// The same for a model in memory, which is copied.
Network read_model(std::span<const std::byte> bytes);

}  // namespace gannet
