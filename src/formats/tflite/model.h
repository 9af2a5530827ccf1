#pragma once

#include <memory>
#include <string>

#include "core/buffer.h"
#include "formats/tflite/model_generated.h"
#include "gannet/tensor.h"

namespace gannet::tflite {

/// A verified .tflite file in memory.
class Model {
 public:
  explicit Model(std::shared_ptr<const Buffer> bytes);

  const file::Model& root() const { return *root_; }

  /// The tensor's elements, if the file holds any. They are dense even if they are stored sparse.
  std::optional<Tensor> constant(const file::Tensor& tensor) const;

 private:
  std::span<const std::byte> buffer(std::uint32_t index) const;

  std::shared_ptr<const Buffer> bytes_;
  const file::Model* root_;
};

DataType data_type_of(file::ElementType type);

/// The type of a tensor, with the shape that the converter saw.
TensorType type_of(const file::Tensor& tensor);

/// The tensor's shape, with the sizes that may vary unknown.
Shape open_shape_of(const file::Tensor& tensor);

/// The quantization that a tensor of this type would have.
Quantization quantization_of(const file::Tensor& tensor, DataType type);

std::string name_of(const file::Tensor& tensor);

}  // namespace gannet::tflite
