#pragma once

#include <memory>
#include <string>

#include "core/files.h"
#include "formats/tflite/model_generated.h"
#include "gannet/tensor.h"

namespace gannet::tflite {

bool is_tflite(std::span<const std::byte> bytes);

/// A verified .tflite file in memory.
class Model {
 public:
  /// `outside`, if it is given, replaces the file's buffers. It must outlive every network that is read.
  explicit Model(SharedBytes bytes, std::vector<std::span<const std::byte>> outside = {});

  const file::Model& root() const { return *root_; }

  /// The tensor's elements, if the file holds any. They are dense even if they are stored sparse.
  std::optional<Tensor> constant(const file::Tensor& tensor) const;

  std::span<const std::byte> buffer(std::uint32_t index) const;

  /// Bytes that are stored past the FlatBuffer.
  std::span<const std::byte> range(std::uint64_t offset, std::uint64_t size) const;

 private:
  SharedBytes file_;
  std::vector<std::span<const std::byte>> outside_;
  const file::Model* root_;
};

/// Int4 becomes int8, which suits only a constant.
DataType data_type_of(file::ElementType type);

/// The type of a tensor, with the shape that the converter saw.
TensorType type_of(const file::Tensor& tensor);

/// The same for a tensor whose elements exist only at run time.
TensorType variable_type_of(const file::Tensor& tensor);

/// The tensor's shape, with the sizes that may vary unknown.
Shape open_shape_of(const file::Tensor& tensor);

/// The quantization that a tensor of this type would have.
Quantization quantization_of(const file::Tensor& tensor, DataType type);

std::string name_of(const file::Tensor& tensor);

}  // namespace gannet::tflite
