// Binary and Compare.
#include "backends/cpu/broadcast.h"
#include "core/type_switch.h"

namespace gannet::cpu {
namespace {

using Kind = Binary::Kind;

/// Sets the float estimate of a quantized sum, and the band around a tie in which it may be wrong.
void estimate_sum(QuantizedBinary& job, const Operands& in, const TensorType& result) {
  constexpr double one = 1 << 16;
  const double a_ratio = double{in[0].quantization.scale()} / result.quantization.scale();
  const double b_ratio = double{in[1].quantization.scale()} / result.quantization.scale();
  const double ratio = std::max(a_ratio, b_ratio);
  if (ratio > 32) return;
  const double b_signed = job.kind == Kind::Sub ? -b_ratio : b_ratio;
  const double offset = 0.5 - job.a_zero * a_ratio - job.b_zero * b_signed;
  // Five floats are rounded, in a chain downward: the factors, the offset, the inner sum, and the whole,
  // which is clamped if it is past 256. The last is also rounded to an integer. The reference strays from the
  // real sum by less than 2^-17 * ratio.
  const double inner = std::max(std::abs(offset), std::abs(offset + 255 * b_signed));
  const double terms = 255 * (a_ratio + b_ratio) + std::abs(offset) + inner + 260;
  const double error = std::ceil(one * (terms * 0x1p-23 + ratio * 0x1p-17)) + 1;
  job.a_factor = static_cast<float>(one * a_ratio);
  job.b_factor = static_cast<float>(one * b_signed);
  job.offset = static_cast<float>(one * offset + error);
  job.doubt = static_cast<std::int32_t>(2 * error) + 1;
}

QuantizedBinary quantized_job(const Binary& op, const Operands& in, const TensorType& result) {
  QuantizedBinary job{};
  job.kind = op.kind;
  job.is_wide = !is_byte(result.data_type);
  job.a_zero = flipped_zero_point(in[0]);
  job.b_zero = flipped_zero_point(in[1]);
  job.result = byte_result(result, activation_bounds(op.activation, result));
  const BinaryScalings scalings{op, in, result};
  job.spare_bits = scalings.spare_bits;
  job.a_scaling = scaling_of(scalings.first);
  job.b_scaling = scaling_of(scalings.second);
  job.scaling = scaling_of(scalings.result);
  job.doubt = 1 << 16;
  if (!job.is_wide && (op.kind == Kind::Add || op.kind == Kind::Sub)) estimate_sum(job, in, result);
  return job;
}

bool is_among(Kind kind, std::initializer_list<Kind> kinds) { return std::ranges::count(kinds, kind) != 0; }

}  // namespace

Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& /*result*/) {
  const DataType type = in[0].data_type;
  if (!fits_a_word(type)) return type_refusal(in[0]);
  const bool is_sum_or_product = is_among(op.kind, {Kind::Add, Kind::Sub, Kind::Mul});
  const bool is_taken =
      is_among(op.kind, {Kind::Max, Kind::Min}) ||
      (type_refusal(in[0])
           ? is_sum_or_product && type == DataType::Int32 && !in[0].is_quantized()
           : is_sum_or_product || is_among(op.kind, {Kind::Prelu, Kind::SquaredDifference})) ||
      (type == DataType::Float32 && is_among(op.kind, {Kind::Div, Kind::FloorDiv, Kind::Pow}));
  return is_taken ? Refusal{} : fmt::format("it has no kernel for {} of {}", to_string(op.kind), type);
}

RunFunction run_function(const Binary& op, const Site& site) {
  const TensorKernels& kernels = site.isa.tensors;
  const TensorType& result = site.result;
  if (result.data_type == DataType::Float32) return std::bind_front(kernels.real_binary, op);
  if (result.is_quantized() && op.kind != Kind::Max && op.kind != Kind::Min)
    return std::bind_front(kernels.quantized_binary, quantized_job(op, site.in, result));
  const Bounds bounds = activation_bounds(op.activation, result);
  return std::bind_front(kernels.plain_binary,
                         PlainBinary{op.kind, result.data_type, bounds.min, bounds.max});
}

Task task_for(const Binary& op, const Site& site) { return broadcast_task(site, run_function(op, site)); }

Refusal refusal_of(const Compare& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return fits_a_word(in[0].data_type) ? Refusal{} : type_refusal(in[0]);
}

Task task_for(const Compare& op, const Site& site) {
  const Operands& in = site.in;
  const Comparison job{op.kind,
                       in[0].data_type,
                       in[0].is_quantized(),
                       in[0].quantization.zero_point(),
                       in[1].quantization.zero_point(),
                       scaling_of(comparison_multiplier(in, 0)),
                       scaling_of(comparison_multiplier(in, 1))};
  return broadcast_task(site, std::bind_front(site.isa.tensors.compare, job));
}

}  // namespace gannet::cpu
