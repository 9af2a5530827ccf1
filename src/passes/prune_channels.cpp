// Weight decay and structured pruning leave channels that the next layer multiplies by zero. The layers that
// make such a channel need not compute it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/type_switch.h"
#include "gannet/uses.h"
#include "passes/passes.h"

namespace gannet {
namespace {

/// Decay takes a float weight toward zero without ever reaching it.
constexpr double decayed_weight = 0x1p-60;
/// Beside the strongest channel, one this weak is far below any rounding error.
constexpr double negligible_share = 0x1p-70;

/// With one channel, a layer's scales would no longer be per channel, which changes its rounding.
constexpr std::size_t fewest_channels = 2;

/// The real value of a float weight, and the stored one less its zero point of an integer.
double weight_at(const Tensor& weights, Index channel, Index position) {
  return with_type(TypeList<float, std::int8_t, std::uint8_t>{}, weights.type().data_type, [&]<class T>() {
    return static_cast<double>(reinterpret_cast<const T*>(weights.data())[position]) -
           weights.type().quantization.zero_point(channel);
  });
}

Tensor with_channels(const Tensor& tensor, int axis, const std::vector<Index>& kept) {
  TensorType type = tensor.type();
  const Index channels = std::exchange(type.shape[axis], std::ssize(kept));
  const Index piece =
      type.shape.count(axis + 1, type.shape.rank()) * static_cast<Index>(size_of(type.data_type));
  std::vector<std::byte> bytes(type.bytes());
  std::byte* out = bytes.data();
  for (Index outer = 0; outer < type.shape.count(0, axis); ++outer) {
    for (const Index channel : kept)
      out = std::copy_n(tensor.data() + (outer * channels + channel) * piece, piece, out);
  }
  if (const Quantization& all = tensor.type().quantization; all.is_per_channel() && all.axis == axis) {
    type.quantization.scales.clear();
    type.quantization.zero_points.clear();
    for (const Index channel : kept) {
      type.quantization.scales.push_back(all.scale(channel));
      type.quantization.zero_points.push_back(all.zero_point(channel));
    }
  }
  return {type, bytes};
}

class ChannelPruner {
 public:
  ChannelPruner(Graph& graph, Budget& budget) : graph_(graph), budget_(budget), uses_(graph) {}

  void prune_input_of(Node& reader) {
    if (!mixes_channels(reader)) return;
    const std::vector<Node*> path = path_to(reader);
    if (path.empty()) return;
    // Layers may share their weights, and each would search them and get a copy.
    std::size_t bytes = weights(reader).type().bytes();
    for (const Node* node : path) bytes += is_layer(*node) ? weights(*node).type().bytes() : 0;
    if (!budget_.spend(bytes)) return;
    const std::vector<Index> kept = needed_channels(path, reader);
    if (std::ssize(kept) == weights(reader).type().shape.back()) return;
    narrow(reader.inputs[1], weights(reader).type().shape.rank() - 1, kept);
    for (Node* node : path) {
      if (is_layer(*node)) {
        if (node->input(2)) narrow(node->inputs[2], 0, kept);
        narrow(node->inputs[1], 0, kept);
      }
      Shape& shape = graph_[node->outputs[0]].type.shape;
      shape[shape.rank() - 1] = std::ssize(kept);
    }
  }

 private:
  const Tensor& weights(const Node& layer) const { return graph_[layer.inputs[1]].constant.value(); }

  Index channels(Value value) const {
    const Shape& shape = graph_[value].type.shape;
    return shape.has_rank() && shape.rank() > 0 ? shape.back() : unknown;
  }

  /// A hybrid layer does not count: each channel of its input has a say in how the others are rounded.
  bool is_layer(const Node& node) const {
    if (!std::holds_alternative<Conv>(node.op) && !std::holds_alternative<FullyConnected>(node.op))
      return false;
    const ValueInfo& filter = graph_[node.inputs[1]];
    const bool is_real = graph_[node.inputs[0]].type.data_type == DataType::Float32;
    return filter.constant && filter.type.shape.count() > 0 &&
           (is_real ? filter.type.data_type == DataType::Float32 : is_byte(filter.type.data_type)) &&
           (!node.input(2) || (graph_[node.inputs[2]].constant &&
                               graph_[node.inputs[2]].type.shape == Shape{filter.type.shape[0]}));
  }

  bool mixes_channels(const Node& node) const {
    return is_layer(node) && channels(node.inputs[0]) == weights(node).type().shape.back();
  }

  bool keeps_channels_apart(const Node& node) const {
    if (std::holds_alternative<Conv>(node.op) && is_layer(node))
      return weights(node).type().shape.back() == 1 && channels(node.inputs[0]) == channels(node.outputs[0]);
    const auto* pool = std::get_if<Pool>(&node.op);
    return (pool != nullptr && pool->kind != Pool::Kind::ArgMax) ||
           (std::holds_alternative<Lookup>(node.op) && graph_[node.outputs[0]].type.is_quantized());
  }

  /// From the layer that makes the input of `reader`, if nothing else reads any of it.
  std::vector<Node*> path_to(const Node& reader) const {
    std::vector<Node*> path;
    for (Value value = reader.inputs[0];; value = path.back()->inputs[0]) {
      if (!uses_.has_one_reader(value) || uses_.producer(value) == Uses::nobody ||
          channels(value) != channels(reader.inputs[0]))
        return {};
      path.push_back(&graph_.nodes[uses_.producer(value)]);
      if (mixes_channels(*path.back())) return {path.rbegin(), path.rend()};
      if (!keeps_channels_apart(*path.back())) return {};
    }
  }

  /// For each channel, the largest weight that reads it, or the first that has not decayed. Nothing if every
  /// channel has one.
  static std::vector<double> strengths_in(const Tensor& filter) {
    const Shape& shape = filter.type().shape;
    std::vector<double> strengths(shape.back());
    std::vector<Index> weak(shape.back());
    std::iota(weak.begin(), weak.end(), 0);
    for (Index first = 0; first < shape.count() && !weak.empty(); first += shape.back()) {
      const Index output = first / shape.count(1, shape.rank());
      std::erase_if(weak, [&](Index channel) {
        const double size = std::abs(weight_at(filter, output, first + channel));
        if (!(size <= strengths[channel])) strengths[channel] = size;
        return !(size <= decayed_weight);
      });
    }
    return weak.empty() ? std::vector<double>{} : strengths;
  }

  /// About how large a float channel is after `path`, for inputs of size 1.
  double size_after(const std::vector<Node*>& path, Index channel) const {
    double size = 1;
    for (const Node* node : path) {
      if (is_layer(*node)) {
        const std::span<const float> all = weights(*node).as<float>();
        const std::size_t depth = all.size() / weights(*node).type().shape[0];
        double gain = 0;
        for (const float weight : all.subspan(channel * depth, depth)) gain += std::abs(weight);
        size = size * gain +
               (node->input(2) ? std::abs(graph_[node->inputs[2]].constant.value().as<float>()[channel]) : 0);
      }
      const Activation& clamp = *activation_of(node->op);
      size += std::max({0.0F, clamp.min, -clamp.max});
    }
    return size;
  }

  std::vector<Index> needed_channels(const std::vector<Node*>& path, const Node& reader) const {
    const std::vector<double> strengths = strengths_in(weights(reader));
    std::vector<Index> kept(weights(reader).type().shape.back());
    std::iota(kept.begin(), kept.end(), 0);
    if (strengths.empty()) return kept;
    std::vector<double> effects = strengths;
    for (const Index channel : kept) {
      if (effects[channel] != 0 && weights(reader).type().data_type == DataType::Float32)
        effects[channel] *= size_after(path, channel);
    }
    const double bar = std::ranges::max(effects) * negligible_share;
    std::vector<Index> needed;
    for (const Index channel : kept) {
      const bool is_unread = strengths[channel] == 0 || (strengths[channel] <= decayed_weight &&
                                                         std::isfinite(bar) && effects[channel] < bar);
      if (!is_unread || needed.size() + kept.size() - channel <= fewest_channels) needed.push_back(channel);
    }
    return needed;
  }

  void narrow(Value& constant, int axis, const std::vector<Index>& kept) {
    constant = graph_.add_constant(with_channels(graph_[constant].constant.value(), axis, kept),
                                   graph_[constant].name);
  }

  Graph& graph_;
  Budget& budget_;
  Uses uses_;
};

}  // namespace

void prune_channels(Graph& graph, Budget& budget) {
  ChannelPruner pruner{graph, budget};
  // Backwards, so that weights which only a dropped channel has do not count.
  for (Node& node : graph.nodes | std::views::reverse) pruner.prune_input_of(node);
}

}  // namespace gannet
