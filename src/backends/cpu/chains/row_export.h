#pragma once

#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/wide_rounder.h"

namespace gannet::cpu {

/// The int8 grid of a hybrid layer's image, with its zero point as an unsigned byte.
struct ImageGrid {
  float scale = 1;
  std::uint8_t zero_point = 0;
};

/// Turns a row that the last layer of a chain wrote into a row of its result.
class RowExport {
 public:
  RowExport(const Workshop& shop, const Layer& layer, const Target& target, const PackedLayer& packed);

  /// The size of a row of `width` pixels as the layer writes it.
  Index row_bytes(Index width) const;

  void operator()(const RowFormat& format, ImageGrid grid, const std::byte* from, std::byte* to) const;

 private:
  void prepare_hybrid(const Layer& layer);
  void prepare_wide(const Graph& graph, const Layer& layer, Index sum_parts);

  const Isa& isa_;
  Target target_;
  const LayerKernels& input_kernels_;
  RowFunction export_;
  /// In a group, for each block.
  Index vectors_;
  Index blocks_;
  Activation activation_;
  // By channel, in whole blocks. Only hybrid layers have these.
  std::vector<std::int32_t> weight_totals_;
  std::vector<float> scales_, biases_;
  std::optional<WideRounder> round_wide_;
};

}  // namespace gannet::cpu
