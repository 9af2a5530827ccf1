#include "gannet/tensor.h"

#include <algorithm>

#include "core/buffer.h"
#include "core/quantization.h"
#include "core/require.h"

namespace gannet {
namespace {

void check_size(DataType data_type, const Shape& shape, std::size_t bytes) {
  require(shape.is_known(), "a tensor with elements needs a complete shape, but has {}", shape);
  const std::size_t needed = shape.count() * size_of(data_type);
  require(bytes == needed, "{}{} takes {} bytes, but has {}", data_type, shape, needed, bytes);
}

std::shared_ptr<const std::byte> copy_of(std::span<const std::byte> bytes) {
  const auto buffer = std::make_shared<Buffer>();
  std::ranges::copy(bytes, room_in(*buffer, bytes.size()));
  return {buffer, buffer->data()};
}

}  // namespace

TensorView::TensorView(DataType data_type, const Shape& shape, std::span<const std::byte> bytes)
    : data_type(data_type), shape(shape), bytes(bytes) {
  check_size(data_type, shape, bytes.size());
}

void TensorView::expect(DataType wanted) const {
  require(data_type == wanted, "the tensor holds {}, not {}", data_type, wanted);
}

Tensor::Tensor(TensorType type, std::span<const std::byte> bytes) : Tensor(std::move(type), bytes, nullptr) {}

Tensor::Tensor(TensorType type, std::span<const std::byte> bytes, const std::shared_ptr<const void>& owner)
    : type_(std::move(type)) {
  check_size(type_.data_type, type_.shape, bytes.size());
  check_type(type_);
  const bool aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(type_.data_type) == 0;
  data_ = owner && aligned && !bytes.empty() ? std::shared_ptr<const std::byte>{owner, bytes.data()}
                                             : copy_of(bytes);
}

Tensor Tensor::zeros(const TensorType& type) {
  require(type.shape.is_known(), "a tensor of zeros needs a complete shape, but has {}", type.shape);
  const auto buffer = std::make_shared<Buffer>(type.bytes());
  return {type, *buffer, buffer};
}

}  // namespace gannet
