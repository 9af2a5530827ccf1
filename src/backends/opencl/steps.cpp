#include "backends/opencl/steps.h"

#include "core/type_switch.h"

namespace gannet::opencl {

Refusal type_refusal(const TensorType& type) {
  if (type.data_type == DataType::Float32 ||
      (is_byte(type.data_type) && type.quantization.scales.size() == 1))
    return {};
  return fmt::format("it has no {} arithmetic", type.data_type);
}

Coding coding_of(const TensorType& type, const Activation& activation, bool centered) {
  if (!is_byte(type.data_type)) return {0, 0, 0, 0, activation.min, activation.max};
  const int flip = type.data_type == DataType::Int8 ? 0x80 : 0;
  const Bounds bounds = activation_bounds(activation, type);
  return {
      flip, flip + (centered ? type.quantization.zero_point() : 0), bounds.min + flip, bounds.max + flip, 0,
      0};
}

Scaling scaling_of(const Multiplier& multiplier, std::optional<float> factor) {
  if (factor) return {0, 0, 0, *factor};
  return {multiplier.mantissa, multiplier.left_shift(), std::min(multiplier.right_shift(), 62), 0};
}

Axis axis_of(const Slide& slide) {
  return {wrap(slide.input),    wrap(slide.filter), wrap(slide.stride),
          wrap(slide.dilation), wrap(slide.before), wrap(slide.output)};
}

Course course_of(const Shape& shape, const StridedCopy::Side& first, const StridedCopy::Side& second) {
  Course course{wrap(shape.count()), 0, {}, {}, {wrap(first.offset), wrap(second.offset)}};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    // Each axis costs a division, so those that continue the one before are merged with it.
    const Index size = shape[axis];
    const int last = course.rank - 1;
    if (size == 1) continue;
    if (last < 0 || course.steps[0][last] != size * first.strides[axis] ||
        course.steps[1][last] != size * second.strides[axis])
      course.sizes[course.rank++] = 1;
    course.sizes[course.rank - 1] = wrap(course.sizes[course.rank - 1] * size);
    course.steps[0][course.rank - 1] = wrap(first.strides[axis]);
    course.steps[1][course.rank - 1] = wrap(second.strides[axis]);
  }
  return course;
}

}  // namespace gannet::opencl
