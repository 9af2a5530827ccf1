#include "backends/cpu/chains/row_export.h"

#include "backends/cpu/weights.h"

namespace gannet::cpu {

RowExport::RowExport(const Workshop& shop, const Layer& layer, const Target& target, Index sum_parts)
    : isa_(shop.isa),
      target_(target),
      export_((layer.ends_in_sums() ? isa_.real_layers : target.kernels).export_interleaved),
      vectors_(layer.ends_in_sums() ? target.pack * sum_parts : 1),
      blocks_(target.blocks(layer.outputs)),
      sum_parts_(sum_parts),
      activation_(layer.activation) {
  if (layer.is_hybrid()) prepare_hybrid(layer);
  if (layer.is_wide()) prepare_wide(shop.graph, layer);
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

void RowExport::prepare_wide(const Graph& graph, const Layer& layer) {
  const Index lanes = target_.lanes;
  mantissas_.resize(blocks_ * lanes);
  offsets_.resize(mantissas_.size());
  shifts_.resize(mantissas_.size());
  const std::vector<Rescale> rescales =
      channel_rescales(layer.node->op, graph.operands(*layer.node), *layer.result);
  bounds_ = rescales[0].bounds;
  for (Index channel = 0; channel < layer.outputs; ++channel) {
    const Index source = layer.node_channel(channel);
    const Multiplier& multiplier = rescales[source].multiplier;
    const std::uint64_t bias =
        layer.bias != nullptr ? reinterpret_cast<const std::uint64_t*>(layer.bias->data())[source] : 0;
    const Index place = channel / lanes * lanes + channel % 2 * (lanes / 2) + channel % lanes / 2;
    mantissas_[channel] = multiplier.wide_mantissa();
    shifts_[place] = multiplier.wide_shift();
    offsets_[place] =
        static_cast<std::int64_t>(bias * mantissas_[channel] + (std::uint64_t{1} << (shifts_[place] - 1)));
  }
}

Index RowExport::row_bytes(Index width) const {
  return divide_up(width, target_.pack) * vectors_ * blocks_ * target_.vector_bytes();
}

void RowExport::operator()(const RowFormat& format, ImageGrid grid, std::byte* from, std::byte* to) const {
  if (!mantissas_.empty()) {
    return target_.kernels.export_wide(
        format, {mantissas_.data(), offsets_.data(), shifts_.data(), sum_parts_, bounds_.min, bounds_.max},
        from, to);
  }
  if (!scales_.empty()) {
    isa_.matrices.scale_sums({weight_totals_.data(), scales_.data(), biases_.data(),
                              zero_element(target_.kernels, grid.zero_point), grid.scale, activation_},
                             from, std::ssize(scales_), format.width);
  }
  export_(format, from, to);
}

}  // namespace gannet::cpu
