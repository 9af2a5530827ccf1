// What the kernels' use of the pack cache has in common.
#pragma once

#include <memory>
#include <tuple>

#include "core/buffer.h"
#include "core/digest.h"
#include "gannet/pack_cache.h"
#include "gannet/tensor.h"

namespace gannet::cpu {

inline Digest& add_elements(Digest& digest, const TensorType& type) {
  const Quantization& quantization = type.quantization;
  return digest.add(type.data_type)
      .add_bytes(std::as_bytes(std::span{quantization.scales}))
      .add_bytes(std::as_bytes(std::span{quantization.zero_points}));
}

/// `tensor` may be null.
inline Digest& add_tensor(Digest& digest, const Tensor* tensor) {
  if (tensor == nullptr) return digest.add(false);
  const Shape& shape = tensor->type().shape;
  return add_elements(digest, tensor->type())
      .add_bytes(std::as_bytes(std::span{shape.begin(), shape.end()}))
      .add_bytes(tensor->view().bytes);
}

/// An entry that owns these vectors.
template <class... Vectors>
PackCache::Entry entry_of(Vectors... vectors) {
  const auto owner = std::make_shared<std::tuple<Vectors...>>(std::move(vectors)...);
  return std::apply(
      [&](const auto&... kept) { return PackCache::Entry{{std::as_bytes(std::span{kept})...}, owner}; },
      *owner);
}

template <class T>
std::span<const T> part_of(const PackCache::Entry& entry, std::size_t index) {
  return {reinterpret_cast<const T*>(entry.parts[index].data()), entry.parts[index].size() / sizeof(T)};
}

}  // namespace gannet::cpu
