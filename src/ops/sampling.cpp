#include "gannet/ops/sampling.h"

#include "gannet/ops/window.h"
#include "ops/rules.h"

namespace gannet {

void Interpolate::types(const Operands& in, Results out) const {
  keep_elements_by_indices(in, out, "the size");
  if (filter != Filter::Nearest) require_real(in[0], "the input");
  require(alignment != Alignment::Region || in.has(3), "the region is absent");
  for (const std::size_t input : {2, 3}) {
    if (in.has(input)) require_real(in[input], "the scale or region");
  }
}

Shapes Interpolate::shapes(const Operands& in) const {
  Shape shape = in[0].shape;
  Index& size = shape[normalize_axis(axis, shape.rank())];
  const std::vector<Index> wanted = in.integers(1);
  require(wanted.size() == 1 && wanted[0] >= 0 && wanted[0] <= Shape::max_elements &&
              (size != 0 || wanted[0] == 0),
          "cannot resample axis {} of {} to [{}]", axis, shape, fmt::join(wanted, ","));
  require_count(in, 2, "the scale", 1);
  require_count(in, 3, "the region", 2);
  size = wanted[0];
  return {shape};
}

void GridSample::types(const Operands& in, Results out) const {
  require_real(in[0], "the image");
  require_real(in[1], "the grid");
  require_like(out[0], "the result", in[0]);
}

Shapes GridSample::shapes(const Operands& in) const {
  const Shape& image = in[0].shape;
  Shape shape = in[1].shape;
  const int axes = image.rank() - 2;
  require(axes >= 1 && axes <= Window::max_axes && shape.rank() == image.rank() &&
              may_equal(shape[0], image[0]) && may_equal(shape.back(), axes) && image.count(1, axes + 1) != 0,
          "a grid {} cannot sample an image {}", shape, image);
  shape[axes + 1] = image.back();
  return {shape};
}

}  // namespace gannet
