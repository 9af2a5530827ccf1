// CpuAcc's kernels for single nodes. For each operator it takes, `refusal_of` says why it cannot run a node,
// and `task_for` plans one that it can.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "backends/common/arithmetic.h"
#include "backends/common/node_kernel.h"
#include "backends/cpu/isa/isa.h"
#include "core/buffer.h"

namespace gannet::cpu {

/// What kernels with weights are compiled with.
struct Workshop {
  const Isa& isa;
  const Graph& graph;
  PackCache& cache;
};

using Refusal = std::optional<std::string>;

/// Nothing for float32, and for 8 bits with a scale.
Refusal type_refusal(const TensorType& type);

Refusal refusal_of(const Resize& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Clamp& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Convert& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Cast& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& result);

Task task_for(const Isa& isa, const Unary& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Clamp& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Lookup& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Binary& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Convert& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Cast& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Pool& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Reduce& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Resize& op, const Operands& in, const ResultTypes& out);
Task task_for(const Isa& isa, const Softmax& op, const Operands& in, const ResultTypes& out);

/// What turns a stored element of `type` into an unsigned byte, by exclusive or or by addition.
inline std::uint8_t flip_of(const TensorType& type) { return type.data_type == DataType::Int8 ? 0x80 : 0; }

inline std::uint8_t unsigned_zero_point(const TensorType& type) {
  return static_cast<std::uint8_t>(type.quantization.zero_point() + flip_of(type));
}

inline ByteResult byte_result(const TensorType& type, Bounds bounds) {
  const std::uint8_t flip = flip_of(type);
  return {flip, unsigned_zero_point(type), static_cast<std::int16_t>(bounds.min + flip),
          static_cast<std::int16_t>(bounds.max + flip)};
}

inline Scaling scaling_of(const Multiplier& multiplier) {
  return {multiplier.mantissa, multiplier.left_shift(), multiplier.right_shift()};
}

/// Calls `body(first, last)` on parts of [0, count), in parallel if there is enough to do. `cost` is about
/// the number of bytes that one item moves.
template <class Body>
void in_parts(ThreadPool& threads, Index count, Index cost, const Body& body) {
  constexpr Index worthwhile_cost = 1 << 16;
  if (threads.size() == 1 || count * cost < 2 * worthwhile_cost) return body(Index{0}, count);
  const Index parts = std::min({Index{threads.size()}, count, count * cost / worthwhile_cost});
  threads.parallel_for(
      parts, [&](Index part, int /*thread*/) { body(count * part / parts, count * (part + 1) / parts); });
}

}  // namespace gannet::cpu
