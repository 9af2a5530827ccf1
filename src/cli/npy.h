#pragma once

#include <span>
#include <string>

#include "gannet/tensor.h"

namespace gannet::cli {

bool is_npy(std::span<const std::byte> file);

/// The array in a .npy file, in either byte order and either axis order.
Tensor parse_npy(std::span<const std::byte> file);

/// What comes before the elements.
std::string npy_header(const TensorView& tensor);

}  // namespace gannet::cli
