#pragma once

#include <filesystem>
#include <span>

#include "gannet/tensor.h"

namespace gannet::cli {

bool is_npy(std::span<const std::byte> file);

/// The array in a .npy file, in either byte order and either axis order. float64 becomes float32.
Tensor parse_npy(std::span<const std::byte> file);

void write_npy(const std::filesystem::path& path, const TensorView& tensor);

}  // namespace gannet::cli
