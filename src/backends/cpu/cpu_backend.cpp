#include "backends/cpu/cpu_backend.h"

#include <map>

#include "backends/common/detection.h"
#include "backends/common/movement.h"
#include "backends/cpu/chains/chain.h"
#include "backends/cpu/isa/dispatch.h"
#include "backends/cpu/matrices/few_rows.h"
#include "backends/cpu/matrices/recurrent.h"
#include "core/require.h"

namespace gannet::cpu {
namespace {

template <class T>
concept HasVectorKernel = requires(const Isa& isa, const T& op, const Operands& in, const ResultTypes& out) {
  cpu::task_for(isa, op, in, out);
};

/// Operators with nothing to vectorize, whose tasks both CPU backends share.
template <class T>
concept HasCommonTask = Movement<T> || std::is_same_v<T, DetectionPostProcess>;

template <class T>
Task plan_node(const Isa& isa, const T& op, const Operands& in, const ResultTypes& out) {
  if constexpr (HasVectorKernel<T>) {
    return cpu::task_for(isa, op, in, out);
  } else if constexpr (Movement<T>) {
    return movement_task(op, in, out);
  } else if constexpr (HasCommonTask<T>) {
    return detection_task(op, in, out);
  } else {
    fail("CpuAcc has no kernel for {}", T::name);
  }
}

class CpuBackend final : public Backend {
 public:
  Refusal refusal(const Graph& graph, const Node& node) const override {
    if (is_layer(node)) return layer_refusal(graph, node);
    if (is_recurrent(node)) return recurrent_refusal(graph, node);
    const Operands in = graph.operands(node);
    const TensorType& result = graph[node.outputs[0]].type;
    return std::visit(
        [&]<class T>(const T& op) -> Refusal {
          if constexpr (requires { refusal_of(op, in, result); }) {
            return refusal_of(op, in, result);
          } else if constexpr (HasVectorKernel<T> || HasCommonTask<T>) {
            return {};
          } else {
            return fmt::format("it has no kernel for {}", name_of(op));
          }
        },
        node.op);
  }

  std::vector<Kernel> compile(const Graph& graph, std::size_t first, std::size_t last,
                              PackCache& cache) const override {
    const Workshop shop{isa_, graph, cache};
    // A chain reads only the input of its first node, so it can run in that node's place.
    std::map<std::size_t, std::vector<std::size_t>> chains;
    for (const std::vector<std::size_t>& nodes : find_chains(graph, first, last))
      chains[nodes.front()] = nodes;
    std::vector<Kernel> kernels;
    for (std::size_t position = first; position < last; ++position) {
      const Node& node = graph.nodes[position];
      if (chains.contains(position)) {
        kernels.push_back(has_few_rows({graph, node}) ? few_rows_kernel(shop, position)
                                                      : chain_kernel(shop, chains[position]));
      }
      if (is_recurrent(node)) kernels.push_back(recurrent_kernel(shop, position));
      if (is_layer(node) || is_recurrent(node)) continue;
      kernels.push_back(
          node_kernel(graph, position, [&isa = isa_, &node](const Operands& in, const ResultTypes& out) {
            return std::visit([&](const auto& op) { return plan_node(isa, op, in, out); }, node.op);
          }));
    }
    return kernels;
  }

 private:
  const Isa& isa_ = chosen_isa();
};

}  // namespace
}  // namespace gannet::cpu

std::unique_ptr<gannet::Backend> gannet::make_cpu_backend() { return std::make_unique<cpu::CpuBackend>(); }
