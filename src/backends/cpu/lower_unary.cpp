// Operators that map each element of one input.
#include "backends/common/movement.h"
#include "backends/cpu/nodes.h"

namespace gannet::cpu {
namespace {

constexpr const char* needs_table = "quantized functions run as tables, which only the optimizer makes";

Task map_task(const Site& site, RunFunction kernel) {
  return {[kernel = std::move(kernel), count = site.result.shape.count(), size = element_bytes(site.in[0]),
           result_size = element_bytes(site.result)](const Call& call) {
    in_parts(call.threads, count, std::max(size, result_size), [&](Index first, Index last) {
      kernel({call.inputs[0] + first * size, call.in<std::byte>(1), call.outputs[0] + first * result_size,
              last - first, false, false});
    });
  }};
}

/// From a kernel that takes its constants, the input, the output and their count.
template <class Constants, class From, class To>
RunFunction mapping(void (*kernel)(const Constants&, const From*, To*, Index), const Constants& constants) {
  return [=](const Pairs& run) {
    kernel(constants, reinterpret_cast<const From*>(run.a), reinterpret_cast<To*>(run.out), run.count);
  };
}

bool maps_bytes(const Operands& in) { return is_byte(in[0].data_type) && is_byte(in[1].data_type); }

/// Whether the table maps each byte to itself, exclusive-or `mask`.
bool is_exclusive_or(const Operands& in, std::byte mask) {
  if (!maps_bytes(in) || in.data(1) == nullptr) return false;
  for (int i = 0; i < 256; ++i) {
    if (in.data(1)[i] != (static_cast<std::byte>(i) ^ mask)) return false;
  }
  return true;
}

}  // namespace

Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& /*result*/) {
  using enum Unary::Kind;
  if (in[0].is_quantized()) return needs_table;
  if (in[0].data_type != DataType::Float32) return type_refusal(in[0]);
  constexpr std::array taken{Abs,      Ceil,      Cos,       Elu,  Erf,      Exp, Floor, Gelu,
                             GeluTanh, HardSwish, LeakyRelu, Log,  Logistic, Neg, Round, Rsqrt,
                             Sign,     Sin,       Softplus,  Sqrt, Swish,    Tanh};
  if (std::ranges::count(taken, op.kind) == 0)
    return fmt::format("it has no kernel for {}", to_string(op.kind));
  return {};
}

RunFunction run_function(const Unary& op, const Site& site) {
  return mapping(site.isa.tensors.real_unary, op);
}

Task task_for(const Unary& op, const Site& site) { return map_task(site, run_function(op, site)); }

Refusal refusal_of(const Clamp& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return in[0].is_quantized() ? Refusal{needs_table} : Refusal{};
}

RunFunction run_function(const Clamp& op, const Site& site) {
  return mapping(site.isa.tensors.real_clamp, op.activation);
}

Task task_for(const Clamp& op, const Site& site) { return map_task(site, run_function(op, site)); }

RunFunction run_function(const Lookup& /*op*/, const Site& site) {
  // The change between uint8 and int8, with which many models begin and end.
  if (is_exclusive_or(site.in, std::byte{0x80}))
    return [flip = site.isa.tensors.flip_bytes](const Pairs& run) { flip(run.a, run.out, run.count); };
  return [look_up = maps_bytes(site.in) ? site.isa.tensors.lookup : lookup_function(site.in)](
             const Pairs& run) { look_up(run.b, run.a, run.out, run.count); };
}

Task task_for(const Lookup& op, const Site& site) {
  return is_exclusive_or(site.in, std::byte{0}) ? view_task(site.in[0])
                                                : map_task(site, run_function(op, site));
}

Refusal refusal_of(const Convert& /*op*/, const Operands& in, const TensorType& result) {
  if (in[0].is_quantized() == result.is_quantized()) return "it converts only to and from float";
  const TensorType& quantized = result.is_quantized() ? result : in[0];
  return quantized.quantization.is_per_channel() ? "it converts with one scale only"
                                                 : type_refusal(quantized);
}

RunFunction run_function(const Convert& op, const Site& site) {
  const bool quantizes = site.result.is_quantized();
  const TensorType& type = quantizes ? site.result : site.in[0];
  const Affine affine{type.data_type, type.quantization.scale(), type.quantization.zero_point(), op.rounding};
  return quantizes ? mapping(site.isa.tensors.quantize, affine)
                   : mapping(site.isa.tensors.dequantize, affine);
}

Task task_for(const Convert& op, const Site& site) { return map_task(site, run_function(op, site)); }

Refusal refusal_of(const Cast& op, const Operands& in, const TensorType& /*result*/) {
  if (op.to == in[0].data_type || (fits_a_word(op.to) && fits_a_word(in[0].data_type))) return {};
  return fmt::format("it does not cast {} to {}", in[0].data_type, op.to);
}

RunFunction run_function(const Cast& op, const Site& site) {
  return [cast = site.isa.tensors.cast, from = site.in[0].data_type, op](const Pairs& run) {
    cast(from, op.to, run.a, run.out, run.count);
  };
}

Task task_for(const Cast& op, const Site& site) {
  return op.to == site.in[0].data_type ? view_task(site.in[0]) : map_task(site, run_function(op, site));
}

}  // namespace gannet::cpu
