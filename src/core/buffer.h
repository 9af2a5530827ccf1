#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "gannet/shape.h"

namespace gannet {

/// A cache line, and the widest vector.
inline constexpr Index buffer_alignment = 64;

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

/// Throws an `Error` past `largest_block`.
void check_block_size(std::size_t bytes);

/// Throws an `Error` past `largest_block`, and `std::bad_alloc` if the system refuses.
void* allocate_block(std::size_t bytes);

template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;

  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }

  void deallocate(T* memory, std::size_t /*count*/) {
    ::operator delete(memory, std::align_val_t{buffer_alignment});
  }

  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;
using Buffer = AlignedVector<std::byte>;

/// At least `bytes` of memory in `buffer`, never null. Growing loses the contents.
inline std::byte* room_in(Buffer& buffer, std::size_t bytes) {
  if (buffer.size() <= bytes) buffer = Buffer(bytes + 1);
  return buffer.data();
}

}  // namespace gannet
