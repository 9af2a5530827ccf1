#include "formats/tflite/model.h"

#include <algorithm>

#include "core/bits.h"
#include "core/type_switch.h"
#include "formats/lists.h"
#include "formats/tflite/sparse.h"

namespace gannet::tflite {

Quantization quantization_of(const file::Tensor& tensor, DataType type) {
  // The scales of an int32 bias follow from those of the input and weights. Old files get them wrong.
  const file::Scales* stored = tensor.quantization();
  if (stored == nullptr || (!is_byte(type) && type != DataType::Int16)) return {};
  require(stored->details_kind() == 0, "custom and blockwise quantization are not supported");
  const auto scales = numbers_of<float>(stored->scales());
  if (scales.empty() || scales == std::vector<float>{0}) return {};
  std::vector<std::int32_t> zero_points;
  for (const std::int64_t zero_point : numbers_of<std::int64_t>(stored->zero_points())) {
    // The widest quantized type bounds it before any converter computes with it.
    require(std::in_range<std::int16_t>(zero_point), "zero point {} does not fit {}", zero_point, type);
    zero_points.push_back(static_cast<std::int32_t>(zero_point));
  }
  if (zero_points.size() == 1) zero_points.assign(scales.size(), std::int32_t{zero_points[0]});
  return Quantization::per_channel(scales, stored->axis(), zero_points);
}

bool is_tflite(std::span<const std::byte> bytes) {
  return bytes.size() >= 8 && file::ModelBufferHasIdentifier(bytes.data());
}

Model::Model(SharedBytes bytes, std::vector<std::span<const std::byte>> outside)
    : file_(std::move(bytes)), outside_(std::move(outside)) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(file_.bytes.data());
  const std::size_t size = std::min<std::size_t>(file_.bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  // By default the verifier stops at a million tables, which a model within the limit on operators can have.
  flatbuffers::Verifier verifier{data, size, 64, static_cast<flatbuffers::uoffset_t>(size)};
  require(file::VerifyModelBuffer(verifier), "the model is truncated or corrupt");
  root_ = file::GetModel(data);
  require(root_->version() == 3, "the model has schema version {}, and only version 3 is supported",
          root_->version());
}

std::span<const std::byte> Model::range(std::uint64_t offset, std::uint64_t size) const {
  require(offset <= file_.bytes.size() && size <= file_.bytes.size() - offset,
          "a buffer ends past the end of the model, which is truncated or corrupt");
  return file_.bytes.subspan(offset, size);
}

std::span<const std::byte> Model::buffer(std::uint32_t index) const {
  if (index < outside_.size()) return outside_[index];
  if (index == 0 && length_of(root_->buffers()) == 0) return {};
  const file::Buffer& buffer = entry_of(root_->buffers(), index, "buffer");
  if (buffer.offset() > 1) return range(buffer.offset(), buffer.size());
  if (buffer.data() == nullptr) return {};
  return std::as_bytes(std::span{buffer.data()->data(), buffer.data()->size()});
}

std::optional<Tensor> Model::constant(const file::Tensor& tensor) const {
  const std::span<const std::byte> bytes = buffer(tensor.buffer());
  const TensorType type = type_of(tensor);
  if (tensor.sparsity() != nullptr) return densify(type, *tensor.sparsity(), bytes);
  if (bytes.empty() && type.shape.count() != 0) return {};
  if (tensor.type() == file::ElementType::Int4) return unpack_bits(type, bytes, 4);
  if (type.data_type == DataType::Bool) {
    require(std::ranges::all_of(bytes, [](std::byte flag) { return flag <= std::byte{1}; }),
            "a bool must be stored as 0 or 1");
  }
  return Tensor{type, bytes, file_.owner_of(bytes)};
}

DataType data_type_of(file::ElementType type) {
  switch (type) {
    case file::ElementType::Float32: return DataType::Float32;
    case file::ElementType::Float16: return DataType::Float16;
    case file::ElementType::Float64: return DataType::Float64;
    case file::ElementType::UInt32: return DataType::UInt32;
    case file::ElementType::UInt64: return DataType::UInt64;
    case file::ElementType::Int4:
    case file::ElementType::Int8: return DataType::Int8;
    case file::ElementType::UInt8: return DataType::UInt8;
    case file::ElementType::Int16: return DataType::Int16;
    case file::ElementType::UInt16: return DataType::UInt16;
    case file::ElementType::Int32: return DataType::Int32;
    case file::ElementType::Int64: return DataType::Int64;
    case file::ElementType::Bool: return DataType::Bool;
    default: fail("element type {} ({}) is not supported", static_cast<int>(type), EnumNameElementType(type));
  }
}

TensorType type_of(const file::Tensor& tensor) {
  const DataType type = data_type_of(tensor.type());
  return {type, Shape{numbers_of<Index>(tensor.shape())}, quantization_of(tensor, type)};
}

TensorType variable_type_of(const file::Tensor& tensor) {
  require(tensor.type() != file::ElementType::Int4, "only a constant can be int4, and '{}' is not one",
          name_of(tensor));
  return type_of(tensor);
}

Shape open_shape_of(const file::Tensor& tensor) {
  return Shape{numbers_of<Index>(length_of(tensor.open_shape()) > 0 ? tensor.open_shape() : tensor.shape())};
}

std::string name_of(const file::Tensor& tensor) { return flatbuffers::GetString(tensor.name()); }

}  // namespace gannet::tflite
