// The function is frozen by its authors, and HashProjection's results are defined by it. It is spelled out
// here because its library is not header-only, and so would be missing from cross builds.
#include "backends/reference/fingerprint.h"

#include <bit>
#include <cstring>
#include <utility>

namespace gannet::reference {
namespace {

using Word = std::uint64_t;
using std::rotr;

constexpr Word prime0 = 0xc3a5c85c97cb3127;
constexpr Word prime1 = 0xb492b66fbe98f273;
constexpr Word prime2 = 0x9ae16a3b2f90404f;

template <class T = Word>
Word read(const std::byte* at) {
  T value = 0;
  std::memcpy(&value, at, sizeof value);
  return value;
}

Word stir(Word value) { return value ^ (value >> 47); }

Word combine(Word first, Word second, Word factor) {
  return stir((second ^ stir((first ^ second) * factor)) * factor) * factor;
}

Word of_at_most_64(const std::byte* start, std::size_t size) {
  const std::byte* end = start + size;
  const Word factor = prime2 + 2 * size;
  if (size < 8)
    return combine(size + (read<std::uint32_t>(start) << 3), read<std::uint32_t>(end - 4), factor);
  if (size <= 16) {
    const Word head = read(start) + prime2;
    const Word tail = read(end - 8);
    return combine(rotr(tail, 37) * factor + head, (rotr(head, 25) + tail) * factor, factor);
  }
  const Word head = read(start) * (size <= 32 ? prime1 : prime2);
  const Word second = read(start + 8);
  const Word tail = read(end - 8) * factor;
  const Word outer = rotr(head + second, 43) + rotr(tail, 30) + read(end - 16) * prime2;
  const Word ends = combine(outer, head + rotr(second + prime2, 18) + tail, factor);
  if (size <= 32) return ends;
  const Word third = read(start + 16) * factor;
  const Word fourth = read(start + 24);
  const Word inner = (outer + read(end - 32)) * factor;
  return combine(rotr(third + fourth, 43) + rotr(inner, 30) + (ends + read(end - 24)) * factor,
                 third + rotr(fourth + head, 18) + inner, factor);
}

/// The state for longer inputs, which takes 64 bytes at a time.
struct Mixer {
  struct Pair {
    Word first = 0, second = 0;
  };

  static Pair of_32(const std::byte* at, Word a, Word b) {
    a += read(at);
    const Word sum = a + read(at + 8) + read(at + 16);
    return {sum + read(at + 24), rotr(b + a + read(at + 24), 21) + rotr(sum, 44) + a};
  }

  void absorb(const std::byte* at, Word factor, Word weight) {
    x = (rotr(x + y + low.first + read(at + 8), 37) * factor) ^ (high.second * weight);
    y = rotr(y + low.second + read(at + 48), 42) * factor + low.first * weight + read(at + 40);
    z = rotr(z + high.first, 33) * factor;
    low = of_32(at, low.second * factor, x + high.first);
    high = of_32(at + 32, z + high.second, y + read(at + 16));
    std::swap(x, z);
  }

  Word x, y = 81 * prime1 + 113, z = stir(y * prime2 + 113) * prime2;
  Pair low{}, high{};
};

}  // namespace

std::uint64_t fingerprint(std::span<const std::byte> bytes) {
  const std::size_t size = bytes.size();
  if (size <= 64) return of_at_most_64(bytes.data(), size);
  Mixer state{81 * prime2 + read(bytes.data())};
  for (std::size_t at = 0; at + 64 < size; at += 64) state.absorb(&bytes[at], prime1, 1);
  const Word factor = prime1 + 2 * (state.z & 0xff);
  state.high.first += (size - 1) % 64;
  state.low.first += state.high.first;
  state.high.first += state.low.first;
  state.absorb(&bytes[size - 64], factor, 9);
  return combine(combine(state.low.first, state.high.first, factor) + stir(state.y) * prime0 + state.z,
                 combine(state.low.second, state.high.second, factor) + state.x, factor);
}

}  // namespace gannet::reference
