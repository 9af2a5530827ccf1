// CpuAcc's kernels for single nodes. For each operator that it takes, `refusal_of` says why it cannot run a
// node, and `task_for` plans one that it can.
#pragma once

#include "backends/cpu/lowering.h"

namespace gannet::cpu {

/// What a node is planned with.
struct Site {
  const Isa& isa;
  const Operands& in;
  const TensorType& result;
  int threads = 1;
};

/// Computes a run of an elementwise node's results, which may take the place of an input of their size.
/// The second input of a `Lookup` is its table.
using RunFunction = std::function<void(const Pairs&)>;

RunFunction run_function(const Unary& op, const Site& site);
RunFunction run_function(const Clamp& op, const Site& site);
RunFunction run_function(const Lookup& op, const Site& site);
RunFunction run_function(const Binary& op, const Site& site);
RunFunction run_function(const Cast& op, const Site& site);
RunFunction run_function(const Convert& op, const Site& site);

bool has_run_function(const Op& op);
RunFunction node_function(const Isa& isa, const Node& node, const PlanContext& context);

Refusal refusal_of(const ArgReduce& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Binary& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Cast& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Clamp& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Compare& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Convert& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const FullyConnected& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const MatMul& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Pool& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Reduce& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Softmax& op, const Operands& in, const TensorType& result);
Refusal refusal_of(const Unary& op, const Operands& in, const TensorType& result);

Task task_for(const ArgReduce& op, const Site& site);
Task task_for(const Binary& op, const Site& site);
Task task_for(const Cast& op, const Site& site);
Task task_for(const Clamp& op, const Site& site);
Task task_for(const Compare& op, const Site& site);
Task task_for(const Convert& op, const Site& site);
Task task_for(const FullyConnected& op, const Site& site);
Task task_for(const L2Normalize& op, const Site& site);
Task task_for(const LayerNorm& op, const Site& site);
Task task_for(const Lookup& op, const Site& site);
Task task_for(const MatMul& op, const Site& site);
Task task_for(const Pad& op, const Site& site);
Task task_for(const Pool& op, const Site& site);
Task task_for(const Reduce& op, const Site& site);
Task task_for(const Resize& op, const Site& site);
Task task_for(const Softmax& op, const Site& site);
Task task_for(const Transpose& op, const Site& site);
Task task_for(const Unary& op, const Site& site);

/// For any of these operators, or one that only moves memory.
Refusal node_refusal(const Graph& graph, const Node& node);
Task node_task(const Isa& isa, const Node& node, const PlanContext& context);

}  // namespace gannet::cpu
