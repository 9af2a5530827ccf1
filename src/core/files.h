#pragma once

#include <filesystem>

#include "core/buffer.h"

namespace gannet {

/// All the bytes of a file. The error gives the system's reason, and leaves the path to the caller.
Buffer read_file(const std::filesystem::path& path);

}  // namespace gannet
