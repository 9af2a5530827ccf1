#include "core/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gannet {

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  const XXH128_hash_t part = XXH3_128bits(bytes.data(), bytes.size());
  const std::array<std::uint64_t, 4> both{words[0], words[1], part.low64, part.high64};
  const XXH128_hash_t whole = XXH3_128bits(both.data(), sizeof both);
  words = {whole.low64, whole.high64};
  return *this;
}

}  // namespace gannet
