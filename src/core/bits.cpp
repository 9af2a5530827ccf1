#include "core/bits.h"

#include "core/buffer.h"
#include "core/require.h"

namespace gannet {

Tensor unpack_bits(const TensorType& type, std::span<const std::byte> packed, int bits) {
  const Index count = type.shape.count();
  require(count >= 0 && std::ssize(packed) == divide_up(count * bits, 8),
          "{} elements of {} bits cannot take {} bytes", count, bits, packed.size());
  const int sign = type.data_type == DataType::Int8 ? 1 << (bits - 1) : 0;
  const auto elements = std::make_shared<Buffer>(count);
  for (Index i = 0; i < count; ++i) {
    const int field = static_cast<int>(packed[i * bits / 8] >> (i * bits % 8)) & ((1 << bits) - 1);
    (*elements)[i] = static_cast<std::byte>((field ^ sign) - sign);
  }
  return {type, *elements, elements};
}

}  // namespace gannet
