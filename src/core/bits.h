#pragma once

#include "gannet/tensor.h"

namespace gannet {

/// An int8 or uint8 tensor from elements of 2 or 4 bits, packed with the first in the lowest bits.
Tensor unpack_bits(const TensorType& type, std::span<const std::byte> packed, int bits);

}  // namespace gannet
