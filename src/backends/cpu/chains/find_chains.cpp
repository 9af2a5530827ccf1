#include <limits>

#include "backends/cpu/chains/chain.h"
#include "backends/cpu/matrices/few_rows.h"
#include "graph/uses.h"

namespace gannet::cpu {
namespace {

/// Each window adds rows that neighbouring threads both compute.
constexpr int most_depthwise_layers = 1;

bool can_follow(const Layer& previous, const Layer& next) {
  const auto is_plain_conv = [](const Layer& layer) {
    return std::holds_alternative<Conv>(layer.node->op) && !layer.is_hybrid() && !has_few_rows(layer);
  };
  return is_plain_conv(previous) && is_plain_conv(next) && previous.rounding == next.rounding &&
         (next.is_pointwise() || next.is_depthwise());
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

}  // namespace

std::vector<std::vector<std::size_t>> find_chains(const Graph& graph, std::size_t first, std::size_t last) {
  const Uses uses{graph};
  std::vector<std::vector<std::size_t>> chains;
  std::vector<bool> is_taken(graph.nodes.size());
  for (std::size_t head = first; head < last; ++head) {
    if (is_taken[head] || !is_layer(graph.nodes[head])) continue;
    std::vector<Layer> layers{{graph, graph.nodes[head]}};
    std::vector<std::size_t> positions{head};
    while (uses.has_one_reader(layers.back().node->outputs[0])) {
      const auto next = static_cast<std::size_t>(uses.last_reader(layers.back().node->outputs[0]));
      if (next >= last || !is_layer(graph.nodes[next])) break;
      const Layer layer{graph, graph.nodes[next]};
      if (!can_follow(layers.back(), layer)) break;
      layers.push_back(layer);
      positions.push_back(next);
      is_taken[next] = true;
    }
    cut(layers, positions, chains);
  }
  return chains;
}

}  // namespace gannet::cpu
