#pragma once

#include "formats/tflite/model_generated.h"
#include "gannet/tensor.h"

namespace gannet::tflite {

/// The dense tensor whose stored elements are `elements`.
Tensor densify(const TensorType& type, const file::Sparsity& sparsity, std::span<const std::byte> elements);

}  // namespace gannet::tflite
