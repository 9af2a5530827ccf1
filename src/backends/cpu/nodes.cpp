#include "backends/cpu/nodes.h"

#include "backends/common/detection.h"
#include "backends/common/movement.h"
#include "core/type_switch.h"

namespace gannet::cpu {
namespace {

template <class T>
concept HasVectorKernel = requires(const T& op, const Site& site) { cpu::task_for(op, site); };

template <class T>
concept HasRunFunction = requires(const T& op, const Site& site) { run_function(op, site); };

/// Operators with nothing to vectorize, whose tasks both CPU backends share.
template <class T>
concept HasCommonTask = Movement<T> || std::is_same_v<T, DetectionPostProcess>;

}  // namespace

Refusal type_refusal(const TensorType& type) {
  const bool is_small = is_byte(type.data_type) || type.data_type == DataType::Int16;
  if (type.data_type == DataType::Float32 || (is_small && type.is_quantized())) return {};
  return fmt::format("it has no {} arithmetic", type.data_type);
}

Refusal node_refusal(const Graph& graph, const Node& node) {
  const Operands in = graph.operands(node);
  const TensorType& result = graph[node.outputs[0]].type;
  return std::visit(
      [&]<class T>(const T& op) -> Refusal {
        if constexpr (requires { refusal_of(op, in, result); }) {
          return refusal_of(op, in, result);
        } else if constexpr (HasVectorKernel<T> || HasCommonTask<T>) {
          return {};
        } else {
          return fmt::format("it has no kernel for {}", name_of(node.op));
        }
      },
      node.op);
}

bool has_run_function(const Op& op) {
  return std::visit([]<class T>(const T& /*op*/) { return HasRunFunction<T>; }, op);
}

RunFunction node_function(const Isa& isa, const Node& node, const PlanContext& context) {
  const Operands in = context.operands(node);
  return std::visit(
      [&]<class T>(const T& op) -> RunFunction {
        if constexpr (HasRunFunction<T>) return run_function(op, {isa, in, context.type(node.outputs[0])});
        return {};
      },
      node.op);
}

Task node_task(const Isa& isa, const Node& node, const PlanContext& context) {
  const Operands in = context.operands(node);
  const ResultTypes out = result_types(node, context);
  return std::visit(
      [&]<class T>(const T& op) -> Task {
        if constexpr (HasVectorKernel<T>) {
          return cpu::task_for(op, {isa, in, out[0], context.threads()});
        } else if constexpr (Movement<T>) {
          return movement_task(op, in, out);
        } else if constexpr (HasCommonTask<T>) {
          return detection_task(op, in, out);
        } else {
          fail("CpuAcc has no kernel for {}", T::name);
        }
      },
      node.op);
}

}  // namespace gannet::cpu
