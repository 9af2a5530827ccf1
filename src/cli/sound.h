#pragma once

#include <filesystem>

#include "cli/elements.h"

namespace gannet::cli {

/// Decodes sound, mixes it to one channel, and cuts or pads it to an input of type `wanted`.
Reading fit_sound(const std::filesystem::path& path, const TensorType& wanted);

}  // namespace gannet::cli
