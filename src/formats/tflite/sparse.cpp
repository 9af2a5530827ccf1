// A sparse tensor is a tree. Each level fixes one coordinate: an axis of the tensor, counted in blocks, or an
// axis within a block. A dense level has every coordinate. A compressed one lists, for each node of the
// level above, a segment of its coordinates. The leaves are the stored elements, in order.
#include "formats/tflite/sparse.h"

#include <algorithm>
#include <numeric>

#include "core/buffer.h"
#include "formats/lists.h"

namespace gannet::tflite {
namespace {

struct Level {
  Index size = 0;
  Index stride = 0;
  bool is_compressed = false;
  std::vector<Index> segments, coordinates;
};

std::vector<Index> indices_of(file::IndexList kind, const void* list) {
  require(list != nullptr, "a compressed level has no indices");
  switch (kind) {
    case file::IndexList::IntList:
      return numbers_of<Index>(static_cast<const file::IntList*>(list)->values());
    case file::IndexList::ShortList:
      return numbers_of<Index>(static_cast<const file::ShortList*>(list)->values());
    case file::IndexList::ByteList:
      return numbers_of<Index>(static_cast<const file::ByteList*>(list)->values());
    default: fail("a compressed level has no indices");
  }
}

std::vector<Level> levels_of(const Shape& shape, const file::Sparsity& sparsity) {
  const auto order = numbers_of<Index>(sparsity.order());
  const auto blocked_axes = numbers_of<Index>(sparsity.blocked_axes());
  std::vector<Index> coordinates(shape.rank() + blocked_axes.size());
  std::iota(coordinates.begin(), coordinates.end(), 0);
  require(std::ssize(blocked_axes) <= shape.rank() && std::ranges::is_permutation(order, coordinates),
          "the sparse levels do not cover shape {}", shape);

  std::vector<Level> levels(order.size());
  const auto depth_of = [&](Index coordinate) {
    return std::ranges::find(order, coordinate) - order.begin();
  };
  for (int axis = 0; axis < shape.rank(); ++axis) {
    levels[depth_of(axis)] = {shape[axis], shape.count(axis + 1, shape.rank()), false, {}, {}};
  }
  for (Index block = 0; block < std::ssize(blocked_axes); ++block) {
    const Index depth = depth_of(shape.rank() + block);
    const Index size = entry_of(sparsity.levels(), depth, "sparse level").size();
    const Index axis = blocked_axes[block];
    require(axis >= 0 && axis < shape.rank() && size > 0 && levels[depth_of(axis)].size % size == 0,
            "blocks of {} along axis {} do not tile shape {}", size, axis, shape);
    Level& outer = levels[depth_of(axis)];
    levels[depth] = {size, outer.stride, false, {}, {}};
    outer.size /= size;
    outer.stride *= size;
  }
  for (Index depth = 0; depth < std::ssize(levels); ++depth) {
    const file::SparseLevel& stored = entry_of(sparsity.levels(), depth, "sparse level");
    if (!stored.is_compressed()) continue;
    levels[depth].is_compressed = true;
    levels[depth].segments = indices_of(stored.segments_type(), stored.segments());
    levels[depth].coordinates = indices_of(stored.indices_type(), stored.indices());
  }
  return levels;
}

/// The offsets of the nodes of `level`, from those of the level above.
std::vector<Index> descend(const std::vector<Index>& parents, const Level& level, Index stored_elements) {
  std::vector<Index> offsets;
  if (!level.is_compressed) {
    require(std::ssize(parents) * level.size <= stored_elements, "a sparse tensor has too few elements");
    for (const Index parent : parents) {
      for (Index at = 0; at < level.size; ++at) offsets.push_back(parent + at * level.stride);
    }
    return offsets;
  }
  const std::vector<Index>& segments = level.segments;
  require(segments.size() > parents.size() && std::ranges::is_sorted(segments) && segments.front() >= 0 &&
              segments.back() <= std::ssize(level.coordinates),
          "the segments of a sparse tensor are corrupt");
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    for (Index i = segments[parent]; i < segments[parent + 1]; ++i) {
      const Index at = level.coordinates[i];
      require(at >= 0 && at < level.size, "sparse index {} is outside an axis of size {}", at, level.size);
      offsets.push_back(parents[parent] + at * level.stride);
    }
  }
  return offsets;
}

}  // namespace

Tensor densify(const TensorType& type, const file::Sparsity& sparsity, std::span<const std::byte> elements) {
  require(type.shape.count() > 0 && type.data_type != DataType::Bool, "{} cannot be sparse", type);
  const auto size = static_cast<Index>(size_of(type.data_type));
  const std::vector<Level> levels = levels_of(type.shape, sparsity);
  // No level has more nodes than the file has elements or segments, which bounds the work.
  Index most_nodes = std::ssize(elements) / size;
  for (const Level& level : levels) most_nodes = std::max(most_nodes, std::ssize(level.segments));
  std::vector<Index> offsets{0};
  for (const Level& level : levels) offsets = descend(offsets, level, most_nodes);
  require(std::ssize(offsets) * size == std::ssize(elements),
          "a sparse tensor has {} positions for {} elements", offsets.size(), std::ssize(elements) / size);
  const auto dense = std::make_shared<Buffer>(type.bytes());
  for (Index i = 0; i < std::ssize(offsets); ++i) {
    std::copy_n(elements.begin() + i * size, size, dense->begin() + offsets[i] * size);
  }
  return {type, *dense, dense};
}

}  // namespace gannet::tflite
