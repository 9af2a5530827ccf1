// Operators that map each element of one input.
#include "backends/common/movement.h"
#include "backends/cpu/lowering.h"
#include "core/type_switch.h"

namespace gannet::cpu {
namespace {

constexpr const char* needs_table = "8-bit functions run as tables, which only the optimizer makes";

/// Calls `kernel(in, out, count)` on parts of the first input.
template <class From, class To, class Function>
Task map_task(const TensorType& input, Function kernel) {
  return {[kernel, count = input.shape.count()](const Call& call) {
    in_parts(call.threads, count, sizeof(To), [&](Index first, Index last) {
      kernel(call, call.in<From>(0) + first, call.out<To>() + first, last - first);
    });
  }};
}

Task dequantize_task(const Isa& isa, const TensorType& input) {
  const Affine affine{input.quantization.scale(), byte_result(input, {})};
  return map_task<std::byte, float>(
      input, [&isa, affine](const Call&, auto... span) { isa.tensors.dequantize(affine, span...); });
}

/// Whether the table maps each byte to itself, exclusive-or `mask`.
bool is_exclusive_or(const std::byte* table, std::byte mask) {
  for (int i = 0; table != nullptr && i < 256; ++i) {
    if (table[i] != (static_cast<std::byte>(i) ^ mask)) return false;
  }
  return table != nullptr;
}

}  // namespace

Refusal type_refusal(const TensorType& type) {
  if (type.data_type == DataType::Float32 || (is_byte(type.data_type) && type.is_quantized())) return {};
  return fmt::format("it has no {} arithmetic", type.data_type);
}

Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& /*result*/) {
  if (in[0].is_quantized()) return needs_table;
  if (in[0].data_type != DataType::Float32) return fmt::format("it has no {} arithmetic", in[0].data_type);
  if (op.kind == Unary::Kind::Log || op.kind >= Unary::Kind::Sin)
    return fmt::format("it has no kernel for {}", to_string(op.kind));
  return {};
}

Task task_for(const Isa& isa, const Unary& op, const Operands& in, const ResultTypes& /*out*/) {
  return map_task<float, float>(
      in[0], [&isa, op](const Call&, auto... span) { isa.tensors.real_unary(op, span...); });
}

Refusal refusal_of(const Clamp& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return in[0].is_quantized() ? Refusal{needs_table} : Refusal{};
}

Task task_for(const Isa& isa, const Clamp& op, const Operands& in, const ResultTypes& /*out*/) {
  return map_task<float, float>(
      in[0], [&isa, op](const Call&, auto... span) { isa.tensors.real_clamp(op.activation, span...); });
}

Task task_for(const Isa& isa, const Lookup& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  if (is_exclusive_or(in.data(1), std::byte{0})) return view_task(in[0]);
  // The change between uint8 and int8, with which many models begin and end.
  if (is_exclusive_or(in.data(1), std::byte{0x80})) {
    return map_task<std::byte, std::byte>(
        in[0], [&isa](const Call&, auto... span) { isa.tensors.flip_bytes(span...); });
  }
  return map_task<std::byte, std::byte>(
      in[0], [&isa](const Call& call, auto... span) { isa.tensors.lookup(call.inputs[1], span...); });
}

Refusal refusal_of(const Convert& /*op*/, const Operands& in, const TensorType& result) {
  if (in[0].is_quantized() == result.is_quantized()) return "it converts only between float and 8 bits";
  const TensorType& quantized = result.is_quantized() ? result : in[0];
  if (!is_byte(quantized.data_type)) return "it converts only between float and 8 bits";
  if (quantized.quantization.is_per_channel()) return "it converts with one scale only";
  return {};
}

Task task_for(const Isa& isa, const Convert& op, const Operands& in, const ResultTypes& out) {
  if (in[0].is_quantized()) return dequantize_task(isa, in[0]);
  const Affine affine{out[0].quantization.scale(), byte_result(out[0], {}), op.rounding};
  return map_task<float, std::byte>(
      in[0], [&isa, affine](const Call&, auto... span) { isa.tensors.quantize(affine, span...); });
}

Refusal refusal_of(const Cast& op, const Operands& in, const TensorType& /*result*/) {
  if (op.to == in[0].data_type || (op.to == DataType::Float32 && is_byte(in[0].data_type))) return {};
  return "it casts only from 8 bits to float32";
}

Task task_for(const Isa& isa, const Cast& op, const Operands& in, const ResultTypes& /*out*/) {
  return op.to == in[0].data_type ? view_task(in[0]) : dequantize_task(isa, {in[0].data_type, in[0].shape});
}

}  // namespace gannet::cpu
