#include "backends/opencl/steps.h"
#include "core/type_switch.h"

namespace gannet::opencl {
namespace {

std::optional<int> code_of(Unary::Kind kind) {
  using enum Unary::Kind;
  static const std::map<Unary::Kind, int> codes{{Abs, do_abs},
                                                {Exp, do_exp},
                                                {HardSwish, do_hard_swish},
                                                {LeakyRelu, do_leaky_relu},
                                                {Log, do_log},
                                                {Logistic, do_logistic},
                                                {Neg, do_neg},
                                                {Rsqrt, do_rsqrt},
                                                {Sqrt, do_sqrt},
                                                {Swish, do_swish},
                                                {Tanh, do_tanh}};
  return codes.contains(kind) ? std::optional{codes.at(kind)} : std::nullopt;
}

std::optional<int> code_of(Binary::Kind kind) {
  using enum Binary::Kind;
  static const std::map<Binary::Kind, int> codes{{Add, do_add},    {Sub, do_sub}, {Mul, do_mul},
                                                 {Div, do_div},    {Max, do_max}, {Min, do_min},
                                                 {Prelu, do_prelu}};
  return codes.contains(kind) ? std::optional{codes.at(kind)} : std::nullopt;
}

Refusal real_refusal(const TensorType& type) {
  return type.is_quantized() ? "quantized functions run as tables, which only the optimizer makes"
                             : type_refusal(type);
}

void record_unary(const Site& site, int code, float alpha, const Activation& activation) {
  site.recording.add({"elementwise", true, "unary", site.count(), wrap(site.count()), code, alpha,
                      coding_of(site.out[0], activation), site.inputs[0], site.outputs[0]});
}

}  // namespace

Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& /*result*/) {
  return code_of(op.kind) ? real_refusal(in[0]) : fmt::format("it has no kernel for {}", to_string(op.kind));
}

void record(const Unary& op, const Site& site) { record_unary(site, code_of(op.kind).value(), op.alpha, {}); }

Refusal refusal_of(const Clamp& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return real_refusal(in[0]);
}

void record(const Clamp& op, const Site& site) { record_unary(site, do_clamp, 0, op.activation); }

Refusal refusal_of(const Lookup& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return is_byte(in[0].data_type) && is_byte(in[1].data_type) ? Refusal{} : "it looks up only bytes";
}

void record(const Lookup& /*op*/, const Site& site) {
  site.recording.add(copy_launch(DataType::UInt8, course_of({site.count()}, {{1}}, {{1}}), site.inputs[0],
                                 site.outputs[0], site.inputs[1]));
}

Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& /*result*/) {
  if (!code_of(op.kind) || (op.kind == Binary::Kind::Div && in[0].is_quantized()))
    return fmt::format("it has no kernel for {} of {}", to_string(op.kind), in[0].data_type);
  return type_refusal(in[0]);
}

void record(const Binary& op, const Site& site) {
  const Operands& in = site.in;
  const TensorType& result = site.out[0];
  const int rank = result.shape.rank();
  const int kind = code_of(op.kind).value();
  const bool scales = kind != do_max && kind != do_min;
  BinaryJob job{
      course_of(result.shape, {broadcast_strides(in[0].shape, rank)}, {broadcast_strides(in[1].shape, rank)}),
      kind,
      0,
      coding_of(in[0], {}, scales),
      coding_of(in[1], {}, scales),
      coding_of(result, op.activation, scales),
      {},
      {},
      {}};
  if (result.is_quantized() && scales) {
    const BinaryScalings scalings{op, in, result};
    job.spare_bits = scalings.spare_bits;
    job.a_scaling = scaling_of(scalings.first);
    job.b_scaling = scaling_of(scalings.second);
    job.scaling = scaling_of(scalings.result);
  }
  site.recording.add({"elementwise", site.is_real(), "binary", site.count(), job, site.inputs[0],
                      site.inputs[1], site.outputs[0]});
}

Refusal refusal_of(const Convert& /*op*/, const Operands& in, const TensorType& result) {
  if (in[0].is_quantized() == result.is_quantized()) return "it converts only to and from float";
  if (result.is_quantized() && !Device::get().divides_exactly())
    return "the device does not round a division correctly";
  return type_refusal(result.is_quantized() ? result : in[0]);
}

void record(const Convert& op, const Site& site) {
  const int count = wrap(site.count());
  if (site.is_real()) {
    return site.recording.add({"elementwise", false, "quantize", count, count,
                               site.out[0].quantization.scale(),
                               op.rounding == RoundingRule::TiesToEven ? 1 : 0, coding_of(site.out[0]),
                               site.inputs[0], site.outputs[0]});
  }
  site.recording.add({"elementwise", false, "dequantize", count, count, site.in[0].quantization.scale(),
                      coding_of(site.in[0]), site.inputs[0], site.outputs[0]});
}

}  // namespace gannet::opencl
