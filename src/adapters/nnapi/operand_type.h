#pragma once

#include <span>

#include "adapters/nnapi/status.h"

namespace gannet::nnapi {

/// An operand's declared type, and what it is to Gannet.
struct OperandType {
  /// Throws unless the declaration is valid.
  explicit OperandType(const ANeuralNetworksOperandType& declared);

  bool is_tensor() const;

  /// Whether they differ in their dimensions at most.
  bool has_elements_of(const OperandType& other) const {
    return code == other.code && scale == other.scale && zero_point == other.zero_point;
  }

  OperandCode code;
  float scale;
  std::int32_t zero_point;
  /// An int32 tensor's scale, which only a bias has, is left out.
  TensorType tensor;
};

/// Zeros become unknown sizes, and an empty list an unknown rank.
Shape open_shape(std::span<const std::uint32_t> dimensions);

}  // namespace gannet::nnapi
