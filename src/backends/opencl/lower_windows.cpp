// Pool, Reduce, Resize and Softmax.
#include "backends/common/normalizing.h"
#include "backends/common/resampling.h"
#include "backends/opencl/steps.h"

namespace gannet::opencl {
namespace {

void record_pool(const Site& site, const PoolJob& job) {
  site.recording.add({"windows", site.is_real(), "pool", job.count, job, site.inputs[0], site.outputs[0]});
}

cl::Buffer upload_blends(const Resize& op, DataType type, Index input, Index output) {
  std::vector<Blend> blends;
  const auto add = [&](const auto& samples) {
    for (const auto& [low, high, weight] : samples)
      blends.push_back({wrap(low), wrap(high), static_cast<float>(weight)});
  };
  if (op.kind == Resize::Kind::Nearest) {
    for (const Index nearest : nearest_samples(op, input, output))
      blends.push_back({wrap(nearest), wrap(nearest), 0});
  } else {
    type == DataType::Int8 ? add(fixed_point_samples(op, input, output))
                           : add(float_samples(op, input, output));
  }
  return Device::get().upload(blends);
}

}  // namespace

Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& /*result*/) {
  constexpr Index largest_window = 1 << 22;
  if (!in[0].shape.has_rank() || in[0].shape.rank() > 4 || op.kind == Pool::Kind::ArgMax ||
      op.counts_padding || op.window.dilations != Window{}.dilations ||
      Index{op.size[0]} * op.size[1] > largest_window) {
    return "it has no kernel for this form";
  }
  return type_refusal(in[0]);
}

void record(const Pool& op, const Site& site) {
  const Slides slides = op.slides(site.in[0].shape);
  record_pool(site, {axis_of(slides[1]),
                     axis_of(slides[2]),
                     wrap(site.count()),
                     wrap(site.in[0].shape.back()),
                     op.kind == Pool::Kind::Max ? pool_max : pool_average,
                     coding_of(site.in[0], {}, false),
                     coding_of(site.out[0], op.activation, false),
                     {}});
}

Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& /*result*/) {
  if (op.kind != Reduce::Kind::Mean && op.kind != Reduce::Kind::Sum)
    return fmt::format("it has no kernel for {}", to_string(op.kind));
  if (!in[0].shape.has_rank() || !reduced_range(in)) return "the axes are not neighbours";
  return type_refusal(in[0]);
}

void record(const Reduce& op, const Site& site) {
  const TensorType& input = site.in[0];
  const auto [first, last] = reduced_range(site.in).value_or(std::pair{0, 0});
  const Index count = input.shape.count(first, last);
  record_pool(
      site, {axis_of({}), axis_of({.input = count, .filter = count}), wrap(site.count()),
             wrap(input.shape.count(last, input.shape.rank())),
             site.is_real() && op.kind == Reduce::Kind::Mean ? pool_average : pool_sum, coding_of(input),
             coding_of(site.out[0]),
             site.is_real() ? Scaling{}
                            : scaling_of(reduction_rescale(op.kind, count, input, site.out[0]).multiplier)});
}

Refusal refusal_of(const Resize& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return type_refusal(in[0]);
}

void record(const Resize& op, const Site& site) {
  const Shape& from = site.in[0].shape;
  const Shape& to = site.out[0].shape;
  const DataType type = site.in[0].data_type;
  const ResizeJob job{wrap(site.count()),
                      wrap(from[1]),
                      wrap(from[2]),
                      wrap(to[1]),
                      wrap(to[2]),
                      wrap(to[3]),
                      op.kind == Resize::Kind::Nearest ? 1 : 0,
                      coding_of(site.in[0]).flip};
  site.recording.add({"windows", site.is_real(), "resize", job.count, job, site.inputs[0],
                      upload_blends(op, type, from[1], to[1]), upload_blends(op, type, from[2], to[2]),
                      site.outputs[0]});
}

Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& /*result*/) {
  return op.logarithm ? "it has no kernel for the logarithm" : type_refusal(in[0]);
}

void record(const Softmax& op, const Site& site) {
  using Constants = SeriesConstants<std::int32_t>;
  std::vector<std::int32_t> exponentials;
  if (!site.is_real()) {
    const SoftmaxArithmetic arithmetic{op, site.in[0]};
    for (int distance = 0; distance < 256; ++distance)
      exponentials.push_back(arithmetic.exponential(distance));
  }
  // Only distances matter in the input, and a result counts from the lowest byte.
  Coding coding = coding_of(site.in[0]);
  coding.zero = 0;
  const int depth = wrap(site.in[0].shape.back());
  site.recording.add({"softmax", site.is_real(), "softmax", site.count() / depth * group_size, depth, op.beta,
                      coding, cl_int2{{Constants::intercept, Constants::slope}},
                      Device::get().upload(exponentials), site.inputs[0], site.outputs[0]});
}

}  // namespace gannet::opencl
