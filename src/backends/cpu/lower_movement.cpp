// Operators that only copy memory, where vectors or threads beat the tasks in backends/common.
#include "backends/common/movement.h"
#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// Row by row, so that each thread keeps to the rows that it has in cache.
Task task_for(const Pad& op, const Site& site) {
  constexpr Index shortest_row = 256;
  const Shape& input = site.in[0].shape;
  const Shape& result = site.result.shape;
  const auto axis =
      static_cast<int>(std::ranges::find_if(result, [](Index size) { return size > 1; }) - result.begin());
  if (op.mode != Pad::Mode::Constant || input.count() == 0 || axis == result.rank() ||
      result.count() / result[axis] < shortest_row)
    return movement_task(op, site.in, {site.result});
  const Index length = result.count() / result[axis];
  StridedCopy::Side to = inside_padding(site.in, result);
  const Index top = to.offset / length;
  to.offset %= length;
  Shape row = input;
  row[axis] = 1;
  return with_size(site.result.data_type, [&]<class T>() -> Task {
    return {[=, copy = StridedCopy{row, sizeof(T), {dense_strides(input)}, to}, rows = result[axis],
             bottom = top + input[axis], input_length = row.count(),
             zero = static_cast<T>(site.result.quantization.zero_point())](const Call& call) {
      const T fill = call.in<T>(2) != nullptr ? *call.in<T>(2) : zero;
      in_parts(call.threads, rows, length * sizeof(T), [&](Index first, Index last) {
        for (Index y = first; y < last; ++y) {
          std::fill_n(call.out<T>() + y * length, length, fill);
          if (y >= top && y < bottom)
            copy(call.inputs[0] + (y - top) * input_length * sizeof(T),
                 call.outputs[0] + y * length * sizeof(T));
        }
      });
    }};
  });
}

Task task_for(const Transpose& op, const Site& site) {
  struct Axis {
    Index size, from_step, to_step;
  };

  // In the order of the result, with neighbours that stay neighbours merged.
  const Strides from = dense_strides(site.in[0].shape);
  const Strides to = dense_strides(site.result.shape);
  const auto order = Transpose::order(site.in);
  std::vector<Axis> axes;
  for (int i = 0; i < site.result.shape.rank(); ++i) {
    Axis next{site.result.shape[i], from[order[i]], to[i]};
    if (next.size == 1) continue;
    if (!axes.empty() && axes.back().from_step == next.size * next.from_step) {
      next.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(next);
  }
  if (axes.size() < 2) return view_task(site.in[0]);
  const Index size = element_bytes(site.result);
  if (axes.back().from_step == 1 || size > word_bytes) return movement_task(op, site.in, {site.result});

  // The innermost axes of the input and of the result make a matrix. The others count the matrices.
  const Axis rows = axes.back();
  const Axis columns = *std::ranges::find(axes, 1, &Axis::from_step);
  Shape outer;
  std::array<Strides, 2> steps{};
  for (const Axis& axis : axes) {
    if (axis.from_step == 1 || axis.to_step == 1) continue;
    steps[0][outer.rank()] = axis.from_step * size;
    steps[1][outer.rank()] = axis.to_step * size;
    outer.push_back(axis.size);
  }
  return {[=, transpose = site.isa.tensors.transpose, walk = Walk<2>{outer, steps}](const Call& call) {
    walk.for_each([&](const auto& at) {
      transpose({call.inputs[0] + at[0], call.outputs[0] + at[1], size, rows.size, columns.size,
                 rows.from_step, columns.to_step});
    });
  }};
}

}  // namespace gannet::cpu
