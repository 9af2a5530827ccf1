#include <algorithm>
#include <bit>

#include "core/buffer.h"
#include "gannet/ops/movement.h"
#include "ops/rules.h"

namespace gannet {
namespace {

/// Far enough to be past either end of any axis, and near enough for sums not to overflow.
constexpr Index far = Index{1} << 40;

Index from_front(Index position, Index size) { return position < 0 ? position + size : position; }

Slice::Range single_index(Index position, Index size) {
  require(size == unknown || (position >= -size && position < size), "index {} is outside an axis of size {}",
          position, size);
  return {from_front(position, size), 1, 1};
}

/// What expression `i`, a range, takes from an axis of `size`.
Slice::Range range_of(const Slice& op, std::size_t i, Index written_begin, Index written_end, Index step,
                      Index size) {
  if (size == unknown) return {0, step, unknown};
  const auto inside = [&](Index position) {
    return step > 0 ? std::clamp<Index>(position, 0, size) : std::clamp<Index>(position, -1, size - 1);
  };
  const Index towards = step > 0 ? far : -far;
  const Index begin = inside((op.open_begin_mask >> i & 1) != 0 ? -towards : from_front(written_begin, size));
  written_end = std::clamp(written_end, -far, far);
  const Index closed_end = op.end_is_offset ? begin + written_end : from_front(written_end, size);
  const Index end = inside((op.open_end_mask >> i & 1) != 0 ? towards : closed_end);
  const Index count = divide_up(std::max<Index>(step > 0 ? end - begin : begin - end, 0), std::abs(step));
  return {begin, count > 1 ? step : 1, count};
}

}  // namespace

void Slice::types(const Operands& in, Results out) const {
  require_indices(in[1], "the begins");
  require_indices(in[2], "the ends");
  require_indices(in[3], "the steps");
  keep_elements(in, out);
}

Slice::Selection Slice::select(const Operands& in) const {
  const Shape& shape = in[0].shape;
  const std::vector<Index> begins = in.integers(1);
  const std::vector<Index> ends = in.integers(2);
  const std::vector<Index> steps = in.integers(3);
  require(begins.size() == ends.size() && begins.size() == steps.size() && begins.size() < 32,
          "got {} begins, {} ends and {} steps", begins.size(), ends.size(), steps.size());
  const std::uint32_t used = (1U << begins.size()) - 1;
  require(std::popcount(ellipsis_mask & used) <= 1, "only one index may be an ellipsis");
  const int addressed = std::popcount(used & ~ellipsis_mask & ~new_axis_mask);
  require(addressed <= shape.rank(), "{} indices cannot address shape {}", addressed, shape);

  Selection selection;
  const auto next_size = [&] { return shape[static_cast<int>(selection.ranges.size())]; };
  const auto take = [&](Range range) {
    selection.ranges.push_back(range);
    selection.shape.push_back(range.count);
  };
  for (std::size_t i = 0; i < begins.size(); ++i) {
    const auto in_mask = [i](std::uint32_t mask) { return (mask >> i & 1) != 0; };
    if (in_mask(ellipsis_mask)) {
      for (int skipped = addressed; skipped < shape.rank(); ++skipped) take({0, 1, next_size()});
      continue;
    }
    if (in_mask(new_axis_mask)) {
      selection.shape.push_back(1);
      continue;
    }
    const Index size = next_size();
    const Index step = std::clamp(steps[i], -far, far);
    require(step != 0, "a step cannot be zero");
    if (in_mask(index_mask)) {
      selection.ranges.push_back(single_index(in_mask(open_begin_mask) ? 0 : begins[i], size));
      continue;
    }
    take(range_of(*this, i, begins[i], ends[i], step, size));
  }
  while (std::ssize(selection.ranges) < shape.rank()) take({0, 1, next_size()});
  return selection;
}

Shapes Slice::shapes(const Operands& in) const { return {select(in).shape}; }

void SliceAxes::types(const Operands& in, Results out) const {
  require_indices(in[4], "the axes");
  Slice{}.types(in, out);
}

Slice::Selection SliceAxes::select(const Operands& in) {
  Slice::Selection selection{{}, in[0].shape};
  for (const Index size : in[0].shape) selection.ranges.push_back({0, 1, size});
  const std::vector<Index> axes = in.integers(4);
  for (const std::size_t input : {1, 2, 3}) require_count(in, input, "each list", std::ssize(axes));
  const std::vector<Index> begins = in.integers(1);
  const std::vector<Index> ends = in.integers(2);
  const std::vector<Index> steps = in.integers(3);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalize_axis(axes[i], in[0].shape.rank());
    require(steps[i] != 0, "a step cannot be zero");
    selection.ranges[axis] = range_of({}, 0, std::max(begins[i], -in[0].shape[axis]), ends[i],
                                      std::clamp(steps[i], -far, far), in[0].shape[axis]);
    selection.shape[axis] = selection.ranges[axis].count;
  }
  return selection;
}

Shapes SliceAxes::shapes(const Operands& in) const { return {select(in).shape}; }

Shape SliceAxes::outline(const Operands& in) const {
  Shape shape = in[0].shape;
  if (!shape.has_rank()) return shape;
  if (in.data(4) == nullptr) return shape_of_rank(shape.rank());
  for (const Index axis : in.integers(4)) shape[normalize_axis(axis, shape.rank())] = unknown;
  return shape;
}

}  // namespace gannet
