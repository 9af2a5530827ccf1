#include "gannet/tensor.h"

#include "core/files.h"
#include "core/quantization.h"
#include "core/require.h"

namespace gannet {
namespace {

void check_size(DataType data_type, const Shape& shape, std::size_t bytes) {
  require(shape.is_known(), "a tensor with elements needs a complete shape, but has {}", shape);
  const std::size_t needed = shape.count() * size_of(data_type);
  require(bytes == needed, "{}{} takes {} bytes, but has {}", data_type, shape, needed, bytes);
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
  const SharedBytes kept = owner && aligned && !bytes.empty() ? SharedBytes{bytes, owner} : copy_of(bytes);
  data_ = {kept.owner, kept.bytes.data()};
}

Tensor Tensor::zeros(const TensorType& type) {
  require(type.shape.is_known(), "a tensor of zeros needs a complete shape, but has {}", type.shape);
  const auto buffer = std::make_shared<Buffer>(type.bytes());
  return {type, *buffer, buffer};
}

}  // namespace gannet
