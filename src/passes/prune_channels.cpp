// Weight decay and structured pruning leave channels that the next layer multiplies by zero. The layers that
// make such a channel need not compute it.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/type_switch.h"
#include "gannet/uses.h"
#include "passes/passes.h"

namespace gannet {
namespace {

/// Decay takes a float weight toward zero without ever reaching it.
constexpr double decayed_weight = 0x1p-60;
/// Beside the largest term of a sum, one this small is far below any rounding error.
constexpr double negligible_share = 0x1p-70;

/// With one channel, a layer's scales would no longer be per channel, which changes its rounding.
constexpr Index fewest_channels = 2;

Tensor with_channels(const Tensor& tensor, int axis, const std::vector<Index>& kept) {
  TensorType type = tensor.type();
  const Index channels = std::exchange(type.shape[axis], std::ssize(kept));
  const Index piece =
      type.shape.count(axis + 1, type.shape.rank()) * static_cast<Index>(size_of(type.data_type));
  std::vector<std::byte> bytes(type.bytes());
  std::byte* out = bytes.data();
  for (Index outer = 0, rows = type.shape.count(0, axis); outer < rows; ++outer) {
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

  /// The size of the largest weight that reads each channel; or nothing, if none is as small as a decayed
  /// one. Most layers show that in a row or two.
  static std::vector<float> strengths_of(const Tensor& filter) {
    const Shape& shape = filter.type().shape;
    const Index channels = shape.back();
    // As bits, which keep their order and put NaN on top.
    std::vector<std::int32_t> largest(channels);
    bool has_weak = true;
    with_type(TypeList<float, std::int8_t, std::uint8_t>{}, filter.type().data_type, [&]<class T>() {
      const std::span<const T> all = filter.as<T>();
      for (Index first = 0; first < std::ssize(all) && has_weak; first += channels) {
        const auto zero =
            static_cast<float>(filter.type().quantization.zero_point(first / (std::ssize(all) / shape[0])));
        std::int32_t least = INT32_MAX;
        for (Index i = 0; i < channels; ++i) {
          largest[i] = std::max(largest[i], std::bit_cast<std::int32_t>(std::abs(all[first + i] - zero)));
          least = std::min(least, largest[i]);
        }
        has_weak = std::bit_cast<float>(least) <= decayed_weight;
      }
    });
    std::vector<float> strengths(has_weak ? channels : 0);
    for (Index i = 0; i < std::ssize(strengths); ++i) strengths[i] = std::bit_cast<float>(largest[i]);
    return strengths;
  }

  std::vector<double> bias_sizes(const Node& layer) const {
    std::vector<double> sizes(weights(layer).type().shape[0]);
    if (layer.input(2))
      std::ranges::transform(graph_[layer.inputs[2]].constant.value().as<float>(), sizes.begin(),
                             [](float bias) { return std::abs(bias); });
    return sizes;
  }

  /// About how large each float channel is after `path`, for inputs of size 1.
  std::vector<double> sizes_after(const std::vector<Node*>& path) const {
    std::vector<double> sizes(channels(path.back()->outputs[0]), 1);
    for (const Node* node : path) {
      if (is_layer(*node)) {
        const std::span<const float> all = weights(*node).as<float>();
        const std::size_t depth = all.size() / sizes.size();
        const std::vector<double> biases = bias_sizes(*node);
        for (std::size_t channel = 0; channel < sizes.size(); ++channel) {
          const std::span<const float> own = all.subspan(channel * depth, depth);
          const float gain = std::transform_reduce(own.begin(), own.end(), 0.0F, std::plus{},
                                                   [](float weight) { return std::abs(weight); });
          sizes[channel] = sizes[channel] * gain + biases[channel];
        }
      }
      const Activation& clamp = *activation_of(node->op);
      for (double& size : sizes) size += std::max({0.0F, clamp.min, -clamp.max});
    }
    return sizes;
  }

  /// Leaves in `weak` the float channels that add nothing to any of the reader's sums.
  void keep_negligible(std::vector<Index>& weak, std::span<const float> strengths,
                       const std::vector<Node*>& path, const Node& reader) const {
    const Shape& shape = weights(reader).type().shape;
    const std::vector<double> sizes = sizes_after(path);
    const std::vector<double> biases = bias_sizes(reader);
    double weak_ceiling = 0;
    for (const Index channel : weak)
      weak_ceiling = std::max(weak_ceiling, strengths[channel] * sizes[channel]);
    const Index depth = shape.count(1, shape.rank());
    const std::span<const float> all = weights(reader).as<float>();
    for (Index output = 0; output < shape[0]; ++output) {
      const std::span<const float> row = all.subspan(output * depth, depth);
      const auto largest_term = [&](Index channel) {
        double largest = 0;
        for (Index at = channel; at < depth; at += shape.back())
          largest = std::max(largest, std::abs(row[at]) * sizes[channel]);
        return largest;
      };
      double largest = biases[output];
      const auto counts = [&](Index channel) {
        return !std::isfinite(largest) || largest_term(channel) > largest * negligible_share;
      };
      // The bias alone mostly settles it.
      if ((std::isfinite(largest) && weak_ceiling <= largest * negligible_share) ||
          std::ranges::none_of(weak, counts))
        continue;
      for (Index channel = 0; channel < shape.back(); ++channel)
        largest = std::max(largest, largest_term(channel));
      std::erase_if(weak, counts);
    }
  }

  std::vector<Index> needed_channels(const std::vector<Node*>& path, const Node& reader) const {
    const TensorType& filter = weights(reader).type();
    const std::vector<float> strengths = strengths_of(weights(reader));
    std::vector<Index> weak;
    for (Index channel = 0; channel < std::ssize(strengths); ++channel) {
      if (strengths[channel] <= decayed_weight) weak.push_back(channel);
    }
    if (!weak.empty() && filter.data_type == DataType::Float32)
      keep_negligible(weak, strengths, path, reader);
    weak.resize(std::clamp<Index>(filter.shape.back() - fewest_channels, 0, std::ssize(weak)));
    std::vector<Index> needed;
    std::ranges::set_difference(std::views::iota(Index{0}, filter.shape.back()), weak,
                                std::back_inserter(needed));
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
