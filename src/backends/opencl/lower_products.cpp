// Conv, FullyConnected and MatMul.
#include <cstring>

#include "backends/opencl/steps.h"
#include "core/buffer.h"
#include "core/type_switch.h"

namespace gannet::opencl {
namespace {

Refusal weights_refusal(const Operands& in) {
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (in.data(1) == nullptr || (in.has(2) && in.data(2) == nullptr)) return "the weights are not constant";
  if (size_of(in[1].data_type) != size_of(in[0].data_type))
    return fmt::format("it has no kernel for {} weights", in[1].data_type);
  const Shape& shape = in[1].shape;
  if (shape.rank() < 2 || shape.rank() > 4 || shape.count() == 0 ||
      (in.has(2) && in[2].shape.count() != shape[0]))
    return "it has no kernel for weights of this shape";
  return {};
}

/// The rows of the matrix at input `index` become columns from `first` on.
template <class Weight>
void put_columns(const Operands& in, std::size_t index, Index first, Index width, std::vector<Weight>& all) {
  const TensorType& type = in[index];
  const Index depth = type.shape.count(1, type.shape.rank());
  all.resize(depth * width);
  using Types = std::conditional_t<std::is_same_v<Weight, float>, TypeList<float>, ByteTypes>;
  with_type(Types{}, type.data_type, [&]<class T>() {
    const auto* stored = reinterpret_cast<const T*>(in.data(index));
    for (Index row = 0; row < type.shape[0]; ++row) {
      const auto zero = static_cast<Weight>(type.quantization.zero_point(row));
      for (Index k = 0; k < depth; ++k) all[k * width + first + row] = static_cast<Weight>(*stored++ - zero);
    }
  });
}

/// `job_of(site, outputs)` gives the geometry.
template <class Job>
Step layer_step(const Op& op, const Operands& in, const TensorType& result, Job job_of) {
  DeviceWeights weights{in, {{1, 2}}};
  if (result.is_quantized()) {
    std::vector<Scaling> scalings;
    for (const Rescale& rescale : channel_rescales(op, in, result))
      scalings.push_back(scaling_of(rescale.multiplier, rescale.factor));
    weights.scalings = Device::get().upload(scalings);
  }
  return [=, coding = coding_of(result, *activation_of(op))](const Site& site) {
    ConvJob job = job_of(site, weights.outputs);
    job.result = coding;
    job.gives_sums = site.out[0].data_type == DataType::Int32 ? 1 : 0;
    site.recording.add(weights.product(job, site.inputs[0], site.outputs[0]));
  };
}

}  // namespace

DeviceWeights::DeviceWeights(const Operands& in,
                             const std::vector<std::pair<std::size_t, std::size_t>>& parts)
    : is_real(in[parts[0].first].data_type == DataType::Float32) {
  const Index rows = in[parts[0].first].shape[0];
  outputs = wrap(rows * std::ssize(parts));
  std::vector<float> reals;
  std::vector<std::int16_t> integers;
  std::vector<std::uint32_t> bias_bits(outputs);
  for (Index part = 0; part < std::ssize(parts); ++part) {
    const auto [matrix, bias] = parts[part];
    is_real ? put_columns(in, matrix, part * rows, outputs, reals)
            : put_columns(in, matrix, part * rows, outputs, integers);
    if (in.has(bias)) std::memcpy(&bias_bits[part * rows], in.data(bias), rows * sizeof(float));
  }
  const Device& device = Device::get();
  weights = is_real ? device.upload(reals) : device.upload(integers);
  biases = device.upload(bias_bits);
  scalings = device.upload(std::vector<Scaling>(outputs));
}

Launch DeviceWeights::product(const ConvJob& job, const cl::Buffer& input, const cl::Buffer& result) const {
  constexpr Index fewest_tiled = 8;
  const Index lines = Index{job.images} * job.rows.output;
  const Index pixels = lines * job.columns.output;
  const bool is_tiled = pixels >= fewest_tiled && job.group_outputs >= fewest_tiled;
  const Index tiles =
      divide_up(pixels, tile_side) * divide_up(job.group_outputs, tile_side) * (outputs / job.group_outputs);
  return {"products",
          is_real,
          is_tiled ? "tiled_conv" : "direct_conv",
          is_tiled ? tiles * group_size : lines * divide_up(job.columns.output, direct_pixels) * outputs,
          job,
          input,
          weights,
          biases,
          scalings,
          result};
}

ConvJob matrix_job(Index rows, Index depth, int outputs, const TensorType& input) {
  return {axis_of({}), axis_of({}), wrap(rows),       wrap(depth), outputs,
          wrap(depth), outputs,     coding_of(input), {},          1};
}

Refusal refusal_of(const Conv& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return weights_refusal(in);
}

Step prepare(const Conv& op, const Operands& in, const TensorType& result) {
  return layer_step(op, in, result, [op](const Site& site, int outputs) {
    const Shape& image = site.in[0].shape;
    const Shape& filter = site.in[1].shape;
    const Slides slides = op.slides(image, filter);
    ConvJob job = matrix_job(image[0], image.back(), outputs, site.in[0]);
    job.rows = axis_of(slides[1]);
    job.columns = axis_of(slides[2]);
    job.group_inputs = wrap(filter.back());
    job.group_outputs = outputs / (job.channels / job.group_inputs);
    return job;
  });
}

Refusal refusal_of(const FullyConnected& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return weights_refusal(in);
}

Step prepare(const FullyConnected& op, const Operands& in, const TensorType& result) {
  return layer_step(op, in, result, [](const Site& site, int outputs) {
    return matrix_job(site.count() / outputs, site.in[1].shape[1], outputs, site.in[0]);
  });
}

Refusal refusal_of(const MatMul& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return type_refusal(in[0]);
}

void record(const MatMul& op, const Site& site) {
  const Operands& in = site.in;
  const TensorType& result = site.out[0];
  const int rank = result.shape.rank();
  const int rows = wrap(result.shape[rank - 2]);
  const int columns = wrap(result.shape.back());
  const int depth = wrap(in[0].shape[in[0].shape.rank() - (op.transpose_a ? 2 : 1)]);
  const Rescale rescale = result.is_quantized() ? matrix_rescale(op, in, result) : Rescale{};
  const MatMulJob job{rows,
                      depth,
                      columns,
                      op.transpose_a ? 1 : depth,
                      op.transpose_a ? rows : 1,
                      op.transpose_b ? 1 : columns,
                      op.transpose_b ? depth : 1,
                      coding_of(in[0]),
                      coding_of(in[1]),
                      coding_of(result),
                      scaling_of(rescale.multiplier, rescale.factor),
                      result.data_type == DataType::Int32 ? 1 : 0};
  std::vector<cl_int2> starts;
  matrix_pairs(in[0].shape, in[1].shape, result.shape).for_each([&](const auto& at) {
    starts.push_back({{wrap(at[0]), wrap(at[1])}});
  });
  site.recording.add(
      {"products", site.is_real(), "matmul",
       std::ssize(starts) * divide_up(rows, tile_side) * divide_up(columns, tile_side) * group_size, job,
       site.inputs[0], site.inputs[1], Device::get().upload(starts), site.outputs[0]});
}

}  // namespace gannet::opencl
