#include "backends/cpu/cpu_backend.h"

#include <map>
#include <set>

#include "backends/cpu/chains/chain.h"
#include "backends/cpu/isa/dispatch.h"
#include "backends/cpu/maps/groups.h"
#include "backends/cpu/matrices/few_rows.h"
#include "backends/cpu/matrices/recurrent.h"
#include "backends/cpu/nodes.h"

namespace gannet::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  Refusal refusal(const Graph& graph, const Node& node) const override {
    if (is_layer(graph, node)) return layer_refusal(graph, node);
    return is_recurrent(node) ? recurrent_refusal(graph, node) : node_refusal(graph, node);
  }

  void compile(const Partition& partition) const override {
    const Graph& graph = partition.graph;
    const Workshop shop{isa_, graph, partition.cache};
    // A kernel of several nodes runs in the place of the last, when all that it reads is ready.
    std::set<std::size_t> taken;
    const auto by_last_node = [&](const std::vector<std::vector<std::size_t>>& found) {
      std::map<std::size_t, std::vector<std::size_t>> lists;
      for (const std::vector<std::size_t>& nodes : found) {
        lists[nodes.back()] = nodes;
        taken.insert(nodes.begin(), nodes.end());
      }
      return lists;
    };
    const auto chains = by_last_node(find_chains(isa_, partition));
    const auto groups = by_last_node(find_groups(partition, taken));
    for (std::size_t position = partition.first; position < partition.last; ++position) {
      if (chains.contains(position)) partition.deliver(chain_kernel(shop, chains.at(position)));
      if (groups.contains(position)) partition.deliver(group_kernel(shop, groups.at(position)));
      if (!taken.contains(position)) partition.deliver(single_kernel(shop, position));
    }
  }

 private:
  static Kernel single_kernel(const Workshop& shop, std::size_t position) {
    const Node& node = shop.graph.nodes[position];
    if (is_layer(shop.graph, node)) return few_rows_kernel(shop, position);
    if (is_recurrent(node)) return recurrent_kernel(shop, position);
    return {{position}, node.inputs, node.outputs, [&isa = shop.isa, &node](const PlanContext& context) {
              return node_task(isa, node, context);
            }};
  }

  const Isa& isa_ = chosen_isa();
};

}  // namespace
}  // namespace gannet::cpu

std::unique_ptr<gannet::Backend> gannet::make_cpu_backend() { return std::make_unique<cpu::CpuBackend>(); }
