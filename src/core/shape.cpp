#include "gannet/shape.h"

#include <algorithm>

#include "core/require.h"

namespace gannet {

Shape::Shape(std::span<const Index> sizes) {
  for (const Index size : sizes) push_back(size);
}

Shape Shape::any() {
  Shape shape;
  shape.has_rank_ = false;
  return shape;
}

bool Shape::is_known() const { return has_rank_ && std::ranges::find(*this, unknown) == end(); }

void Shape::push_back(Index size) {
  require(rank_ < max_rank, "a tensor may have at most {} axes", max_rank);
  require(size >= unknown && size <= max_elements, "an axis cannot have size {}", size);
  sizes_[rank_++] = size;
}

Index Shape::count(int first, int last) const {
  // Empty and unknown axes count as 1 here, so that the limit bounds every stride too.
  Index product = 1;
  bool any_unknown = false;
  bool any_empty = false;
  for (int axis = first; axis < last; ++axis) {
    const Index size = sizes_[axis];
    any_unknown |= size == unknown;
    any_empty |= size == 0;
    product *= std::clamp<Index>(size, 1, max_elements + 1);
    require(product <= max_elements, "shape {} is over the limit of {} elements", *this, max_elements);
  }
  if (any_unknown) return unknown;
  return any_empty ? 0 : product;
}

bool Shape::agrees_with(const Shape& other) const {
  return !has_rank_ || !other.has_rank_ || std::ranges::equal(*this, other, [](Index a, Index b) {
    return a == b || a == unknown || b == unknown;
  });
}

std::string to_string(const Shape& shape) {
  if (!shape.has_rank()) return "[...]";
  std::vector<std::string> sizes;
  for (const Index size : shape) sizes.push_back(size == unknown ? "?" : std::to_string(size));
  return fmt::format("[{}]", fmt::join(sizes, ","));
}

}  // namespace gannet
