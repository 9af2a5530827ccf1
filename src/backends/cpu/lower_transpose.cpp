#include "backends/common/movement.h"
#include "backends/cpu/nodes.h"

namespace gannet::cpu {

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
