// Operators that only copy memory.
#include "backends/common/movement.h"
#include "backends/opencl/steps.h"
#include "ops/rules.h"

namespace gannet::opencl {
namespace {

void record_gather(const Site& site, const Shape& block, const StridedCopy::Side& from) {
  site.recording.add(copy_launch(site.out[0].data_type, course_of(block, from, {dense_strides(block)}),
                                 site.inputs[0], site.outputs[0]));
}

}  // namespace

Launch copy_launch(DataType type, const Course& course, const cl::Buffer& from, const cl::Buffer& to,
                   const cl::Buffer& table) {
  return {"elementwise", size_of(type) == sizeof(float), "copy", course.count, course, from, table, to};
}

void record(const Transpose& /*op*/, const Site& site) {
  record_gather(site, site.out[0].shape, transposed(site.in));
}

void record(const Slice& op, const Site& site) {
  const auto [block, from] = selected(site.in[0].shape, op.select(site.in));
  record_gather(site, block, from);
}

void record(const Concat& op, const Site& site) {
  const TensorType& result = site.out[0];
  const int axis = normalize_axis(op.axis, result.shape.rank());
  StridedCopy::Side to{dense_strides(result.shape)};
  for (std::size_t i = 0; i < site.in.size(); ++i) {
    const Shape& shape = site.in[i].shape;
    const std::optional<ByteTable> table = rescaling(site.in[i], result);
    site.recording.add(copy_launch(result.data_type, course_of(shape, {dense_strides(shape)}, to),
                                   site.inputs[i], site.outputs[0],
                                   table ? Device::get().upload(*table) : cl::Buffer{}));
    to.offset += shape[axis] * to.strides[axis];
  }
}

Refusal refusal_of(const Pad& op, const Operands& in, const TensorType& /*result*/) {
  return op.mode == Pad::Mode::Constant ? type_refusal(in[0]) : "it pads only with a constant";
}

void record(const Pad& /*op*/, const Site& site) {
  const TensorType& result = site.out[0];
  const Shape& shape = site.in[0].shape;
  const cl::Buffer fill =
      site.in.has(2) ? site.inputs[2] : Device::get().upload(std::array{result.quantization.zero_point()});
  site.recording.add(
      copy_launch(result.data_type, course_of({site.count()}, {}, {{1}}), fill, site.outputs[0]));
  site.recording.add(copy_launch(
      result.data_type, course_of(shape, {dense_strides(shape)}, inside_padding(site.in, result.shape)),
      site.inputs[0], site.outputs[0]));
}

}  // namespace gannet::opencl
