#include "backends/common/strided.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gannet {
namespace {

/// With the size known at compile time, each copy is one load and one store.
template <Index Size>
void copy_elements(const Walk<2>& walk, const std::byte* from, std::byte* to) {
  walk.for_each([=](const auto& at) { std::memcpy(to + at[1] * Size, from + at[0] * Size, Size); });
}

/// Copies runs of `Size` to twice `Size` bytes, as two pieces that may overlap, without calling a function.
template <Index Size>
void copy_short_runs(const Walk<2>& walk, Index element_size, const std::byte* from, std::byte* to) {
  walk.for_each_run([=, rest = walk.run_length() * element_size - Size](const auto& at) {
    std::memcpy(to + at[1] * element_size, from + at[0] * element_size, Size);
    std::memcpy(to + at[1] * element_size + rest, from + at[0] * element_size + rest, Size);
  });
}

template <class T>
void repeat_elements(const Walk<2>& walk, const std::byte* from, std::byte* to) {
  walk.for_each_run([=, length = walk.run_length()](const auto& at) {
    std::fill_n(reinterpret_cast<T*>(to) + at[1], length, T{reinterpret_cast<const T*>(from)[at[0]]});
  });
}

}  // namespace

Strides dense_strides(const Shape& shape) {
  Strides strides{};
  for (int axis = 0; axis < shape.rank(); ++axis) strides[axis] = shape.count(axis + 1, shape.rank());
  return strides;
}

Strides broadcast_strides(const Shape& shape, int rank) {
  const Strides dense = dense_strides(shape);
  Strides strides{};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    strides[rank - shape.rank() + axis] = shape[axis] == 1 ? 0 : dense[axis];
  }
  return strides;
}

Walk<3> broadcast_walk(const Shape& a, const Shape& b, const Shape& result) {
  return {result,
          {broadcast_strides(a, result.rank()), broadcast_strides(b, result.rank()), dense_strides(result)}};
}

Walk<2> matrix_pairs(const Shape& a, const Shape& b, const Shape& result) {
  return {Shape{std::span{result.begin(), result.end() - 2}},
          {broadcast_strides(a, result.rank()), broadcast_strides(b, result.rank())}};
}

StridedCopy::StridedCopy(const Shape& block, std::size_t element_size, const Side& from, const Side& to)
    : walk_(block, {from.strides, to.strides}),
      element_size_(static_cast<Index>(element_size)),
      from_offset_(from.offset * element_size_),
      to_offset_(to.offset * element_size_),
      is_empty_(block.count() == 0) {}

void StridedCopy::operator()(const std::byte* from, std::byte* to) const {
  if (is_empty_) return;
  from += from_offset_;
  to += to_offset_;
  if (walk_.run_steps() == Walk<2>::Offsets{1, 1}) {
    const Index size = element_size_;
    const auto bytes = static_cast<std::size_t>(walk_.run_length() * size);
    switch (std::bit_floor(bytes)) {
      case 2: return copy_short_runs<2>(walk_, size, from, to);
      case 4: return copy_short_runs<4>(walk_, size, from, to);
      case 8: return copy_short_runs<8>(walk_, size, from, to);
      case 16: return copy_short_runs<16>(walk_, size, from, to);
      case 32: return copy_short_runs<32>(walk_, size, from, to);
      default:
        return walk_.for_each_run(
            [=](const auto& at) { std::memcpy(to + at[1] * size, from + at[0] * size, bytes); });
    }
  }
  if (walk_.run_steps() == Walk<2>::Offsets{0, 1}) {
    if (element_size_ == 1) return repeat_elements<std::uint8_t>(walk_, from, to);
    if (element_size_ == 4) return repeat_elements<std::uint32_t>(walk_, from, to);
  }
  switch (element_size_) {
    case 1: return copy_elements<1>(walk_, from, to);
    case 2: return copy_elements<2>(walk_, from, to);
    case 4: return copy_elements<4>(walk_, from, to);
    default: return copy_elements<8>(walk_, from, to);
  }
}

}  // namespace gannet
