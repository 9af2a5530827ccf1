// A chain is a few layers that run depth first, a strip of rows at a time, so that the tensors between them
// exist only as small rings of rows that stay in cache. The first layer may be of any kind; the rest are
// pointwise or depthwise.
#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/chains/row_export.h"

namespace gannet::cpu {

struct Chain {
  /// Each layer adds its weights to what must stay in cache.
  static constexpr std::size_t most_layers = 4;

  Chain(const Workshop& shop, std::vector<Layer> source);

  std::vector<Layer> layers;
  Target target;
  std::vector<std::unique_ptr<PackedLayer>> packed;
  /// For the input of the first layer.
  Target entry;
  RowExport export_row;
};

/// Divides the layers of a partition, but for those with few rows, into chains. Each is a list of node
/// positions: its layers, then its tails. The cuts fall on the smallest tensors.
std::vector<std::vector<std::size_t>> find_chains(const Isa& isa, const Partition& partition);

Kernel chain_kernel(const Workshop& shop, const std::vector<std::size_t>& nodes);

}  // namespace gannet::cpu
