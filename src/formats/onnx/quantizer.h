#pragma once

#include "formats/onnx/builder.h"

namespace gannet::onnx {

/// Quantizes `real` to `target`. Where float nodes compute it from dequantized values, it adds their integer
/// forms instead, which is how a QDQ group becomes one operator. The float nodes are left for dead.
Term quantize_fused(const Builder& builder, Term real, const TensorType& target);

/// The same stored numbers, with this meaning.
Term with_scales(const Builder& builder, Term stored, const Quantization& quantization);

}  // namespace gannet::onnx
