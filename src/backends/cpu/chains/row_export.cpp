#include "backends/cpu/chains/row_export.h"

#include "backends/cpu/weights.h"

namespace gannet::cpu {

RowExport::RowExport(const Workshop& shop, const Layer& layer, const Target& target,
                     const PackedLayer& packed)
    : isa_(shop.isa),
      target_(target),
      input_kernels_(target.of_input(packed.reads_bytes).kernels),
      export_((layer.ends_in_sums() ? isa_.real_layers : target.kernels).export_interleaved),
      vectors_(layer.ends_in_sums() ? target.pack * packed.sum_parts : 1),
      blocks_(target.blocks(layer.outputs)),
      activation_(layer.activation) {
  if (layer.is_hybrid()) prepare_hybrid(layer);
  if (layer.is_wide()) prepare_wide(shop.graph, layer, packed.sum_parts);
}

void RowExport::prepare_hybrid(const Layer& layer) {
  weight_totals_.resize(blocks_ * target_.lanes);
  scales_.resize(weight_totals_.size());
  biases_.resize(weight_totals_.size());
  std::vector<std::int16_t> weights(layer.weights_per_channel());
  for (Index channel = 0; channel < layer.outputs; ++channel) {
    layer.read_weights(channel, weights);
    weight_totals_[channel] = wrap(tally(weights).total);
    scales_[channel] = layer.filter->quantization.scale(layer.node_channel(channel));
    if (layer.bias != nullptr)
      biases_[channel] = reinterpret_cast<const float*>(layer.bias->data())[layer.node_channel(channel)];
  }
}

void RowExport::prepare_wide(const Graph& graph, const Layer& layer, Index sum_parts) {
  const std::vector<Rescale> of_node =
      channel_rescales(layer.node->op, graph.operands(*layer.node), *layer.result);
  std::vector<Rescale> rescales;
  std::vector<std::int64_t> biases;
  for (Index channel = 0; channel < layer.outputs; ++channel) {
    const Index source = layer.node_channel(channel);
    rescales.push_back(of_node[source]);
    biases.push_back(layer.bias != nullptr ? layer.bias->as<std::int64_t>()[source] : 0);
  }
  round_wide_.emplace(isa_, rescales, biases, sum_parts);
}

Index RowExport::row_bytes(Index width) const {
  return divide_up(width, target_.pack) * vectors_ * blocks_ * target_.vector_bytes();
}

void RowExport::operator()(const RowFormat& format, ImageGrid grid, const std::byte* from,
                           std::byte* to) const {
  if (round_wide_) return (*round_wide_)(format.width, from, to);
  if (scales_.empty()) return export_(format, from, to);
  isa_.matrices.scale_sums({weight_totals_.data(), scales_.data(), biases_.data(),
                            zero_element(input_kernels_, grid.zero_point), grid.scale, activation_},
                           from, reinterpret_cast<float*>(to), format.channels, format.width);
}

}  // namespace gannet::cpu
