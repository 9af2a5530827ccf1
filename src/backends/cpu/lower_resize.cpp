#include <cstring>

#include "backends/cpu/nodes.h"

namespace gannet::cpu {
namespace {

/// Calls `row(call, image, y, output, follows, thread)` for each output row, with the start of its input
/// image. `follows` tells whether the row above is already written.
template <class Row>
Task rows_task(const TensorType& input, const TensorType& result, Row row) {
  const Index images = result.shape[0];
  const Index height = result.shape[1];
  const Index image_bytes = static_cast<Index>(input.bytes()) / images;
  const Index row_bytes = static_cast<Index>(result.bytes()) / (images * height);
  return {[=](const Call& call) {
    in_parts(call.threads, images * height, row_bytes, [&](Index first, Index last, int thread) {
      for (Index at = first; at < last; ++at) {
        const Index y = at % height;
        row(call, call.inputs[0] + at / height * image_bytes, y, call.outputs[0] + at * row_bytes,
            at > first && y > 0, thread);
      }
    });
  }};
}

Task nearest_task(const Resize& op, const TensorType& input, const TensorType& result) {
  const Index pixel_bytes = input.shape[3] * static_cast<Index>(size_of(input.data_type));
  return rows_task(
      input, result,
      [pixel_bytes, width = input.shape[2], rows = nearest_samples(op, input.shape[1], result.shape[1]),
       columns = nearest_samples(op, input.shape[2], result.shape[2])](
          const Call&, const std::byte* image, Index y, std::byte* out, bool follows, int /*thread*/) {
        if (follows && rows[y] == rows[y - 1]) {
          const Index row_bytes = std::ssize(columns) * pixel_bytes;
          std::memcpy(out, out - row_bytes, row_bytes);
          return;
        }
        const std::byte* line = image + rows[y] * width * pixel_bytes;
        for (const Index x : columns) out = std::copy_n(line + x * pixel_bytes, pixel_bytes, out);
      });
}

template <class Weight>
Task bilinear_task(const Resize& op, const Site& site,
                   std::vector<Sample<Weight>> (*samples)(const Resize&, Index, Index),
                   void (*kernel)(const ResizeRow<Weight>&)) {
  const TensorType& input = site.in[0];
  const Index width = input.shape[2];
  const Index channels = input.shape[3];
  const Index line_bytes = width * channels * element_bytes(input);
  Task task = rows_task(
      input, site.result,
      [=, input_bytes = input.bytes(), rows = samples(op, input.shape[1], site.result.shape[1]),
       columns = samples(op, width, site.result.shape[2])](const Call& call, const std::byte* image, Index y,
                                                           std::byte* out, bool /*follows*/, int thread) {
        kernel({image + rows[y].low * line_bytes, image + rows[y].high * line_bytes,
                call.inputs[0] + input_bytes, out, rows[y].weight, columns.data(), std::ssize(columns),
                channels, width, call.scratch_of(thread)});
      });
  task.thread_scratch_bytes =
      2 * (round_up(width * channels * word_bytes, buffer_alignment) + buffer_alignment);
  return task;
}

}  // namespace

Task task_for(const Resize& op, const Site& site) {
  const TensorKernels& kernels = site.isa.tensors;
  if (op.kind == Resize::Kind::Nearest) return nearest_task(op, site.in[0], site.result);
  switch (site.result.data_type) {
    case DataType::Int8: return bilinear_task(op, site, fixed_point_samples, kernels.int8_resize);
    case DataType::Int16: return bilinear_task(op, site, fixed_point_samples, kernels.int16_resize);
    case DataType::UInt8: return bilinear_task(op, site, float_samples, kernels.uint8_resize);
    default: return bilinear_task(op, site, float_samples, kernels.real_resize);
  }
}

}  // namespace gannet::cpu
