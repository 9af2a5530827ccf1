// Integer tensors of any width, so that a kernel is written, and compiled, once for all of them.
#pragma once

#include <cstring>

#include "core/type_switch.h"

namespace gannet::reference {

/// Writes the elements of a tensor of `type`, less their zero points, to `to`. Channels run along axis 0.
inline const std::int32_t* centered(const TensorType& type, const std::byte* from, std::int32_t* to) {
  const Index count = type.shape.count();
  const Index run = type.quantization.is_per_channel() ? type.shape.count(1, type.shape.rank()) : count;
  with_type(QuantizedTypes{}, type.data_type, [&]<class T>() {
    for (Index first = 0; first < count; first += run) {
      const std::int64_t zero = type.quantization.zero_point(first / run);
      for (Index i = first; i < first + run; ++i)
        to[i] = static_cast<std::int32_t>(reinterpret_cast<const T*>(from)[i] - zero);
    }
  });
  return to;
}

/// Keeps the low bytes of `value`.
inline void store_integer(DataType type, std::byte* elements, Index at, std::int64_t value) {
  std::memcpy(elements + at * size_of(type), &value, size_of(type));
}

}  // namespace gannet::reference
