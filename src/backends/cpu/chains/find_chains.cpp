#include <limits>
#include <set>
#include <utility>

#include "backends/cpu/chains/chain.h"
#include "backends/cpu/chains/tails.h"
#include "backends/cpu/matrices/few_rows.h"

namespace gannet::cpu {
namespace {

/// Each window adds rows that neighbouring threads both compute.
constexpr int most_depthwise_layers = 1;

bool can_follow(const Isa& isa, const Layer& previous, const Layer& next) {
  const auto is_plain_conv = [](const Layer& layer) {
    return std::holds_alternative<Conv>(layer.node->op) && !layer.ends_in_sums() && !has_few_rows(layer);
  };
  // A depthwise layer asks for rows in numbers that would leave tiles half empty.
  return is_plain_conv(previous) && is_plain_conv(next) && previous.rounding == next.rounding &&
         (next.is_pointwise() || (next.is_depthwise() && !suits_winograd(previous, {isa, previous})));
}

/// Cuts a path of layers into chains so that the tensors written in full are as small as can be.
void cut(const std::vector<Layer>& layers, const std::vector<std::size_t>& positions,
         std::vector<std::vector<std::size_t>>& chains) {
  // The best way to cut the first `i` layers: its cost, and where its last chain starts.
  std::vector<double> costs(layers.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> starts(layers.size() + 1);
  costs[0] = 0;
  double area = 1;
  for (std::size_t end = 1; end <= layers.size(); ++end) {
    const Layer& last = layers[end - 1];
    area /= static_cast<double>(last.rows.stride * last.columns.stride);
    starts[end] = end - 1;
    int depthwise_layers = 0;
    for (std::size_t length = 1; length <= std::min(end, Chain::most_layers); ++length) {
      const std::size_t start = end - length;
      if (layers[start].is_depthwise() && ++depthwise_layers > most_depthwise_layers) break;
      // Starting on a depthwise layer costs a transposition.
      const double entry =
          layers[start].is_depthwise() ? area * static_cast<double>(layers[start].inputs) / 4 : 0;
      const double cost = costs[start] + entry + area * static_cast<double>(last.outputs);
      if (cost < costs[end]) {
        costs[end] = cost;
        starts[end] = start;
      }
    }
  }
  for (std::size_t end = layers.size(); end > 0; end = starts[end]) {
    chains.emplace_back(positions.data() + starts[end], positions.data() + end);
  }
}

/// The position of the one node that reads the result of another, if it is in the partition.
std::optional<std::size_t> sole_reader(const Partition& partition, std::size_t position) {
  const Value result = partition.graph.nodes[position].outputs[0];
  const auto reader = static_cast<std::size_t>(partition.uses.last_reader(result));
  return partition.uses.has_one_reader(result) && reader < partition.last ? std::optional{reader}
                                                                          : std::nullopt;
}

}  // namespace

std::vector<std::vector<std::size_t>> find_chains(const Isa& isa, const Partition& partition) {
  const Graph& graph = partition.graph;
  std::vector<std::vector<std::size_t>> chains;
  std::set<std::size_t> taken;
  for (std::size_t head = partition.first; head < partition.last; ++head) {
    if (taken.contains(head) || !is_layer(graph, graph.nodes[head])) continue;
    std::vector<Layer> layers{{graph, graph.nodes[head]}};
    if (has_few_rows(layers[0])) continue;
    std::vector<std::size_t> positions{head};
    while (const auto next = sole_reader(partition, positions.back())) {
      if (!is_layer(graph, graph.nodes[*next])) break;
      const Layer layer{graph, graph.nodes[*next]};
      if (!can_follow(isa, layers.back(), layer)) break;
      layers.push_back(layer);
      positions.push_back(*next);
      taken.insert(*next);
    }
    cut(layers, positions, chains);
  }
  // Where two chains meet, the later one takes the node.
  std::ranges::sort(chains, std::greater{}, [](const auto& chain) { return chain.back(); });
  for (std::vector<std::size_t>& chain : chains) {
    while (const auto next = sole_reader(partition, chain.back())) {
      if (!can_be_tail(graph, graph.nodes[*next], graph.nodes[chain.back()].outputs[0]) ||
          !taken.insert(*next).second)
        break;
      for (const Value input : graph.nodes[*next].inputs) {
        const int pad = partition.uses.producer(input);
        if (std::cmp_greater_equal(pad, partition.first) && partition.uses.has_one_reader(input) &&
            can_skip_padding(graph, graph.nodes[*next], graph.nodes[pad]))
          chain.push_back(pad);
      }
      chain.push_back(*next);
    }
  }
  return chains;
}

}  // namespace gannet::cpu
