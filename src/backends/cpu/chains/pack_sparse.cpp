#include "backends/cpu/chains/packed_layer.h"

namespace gannet::cpu {
namespace {

class PackedSparse final : public PackedLayer {
 public:
  PackedSparse(const Workshop& shop, const Layer& layer, const Target& target, bool is_first)
      : kernel_(target.kernels.sparse),
        packed_(shop.cache.get([&] { return packing_key(shop.isa, layer, 4); },
                               [&] { return pack(layer, target); })) {
    constexpr Index nearest_cache_bytes = 32 << 10;
    job_.weights = part_of<SparseLayer::Pair>(packed_, 0).data();
    job_.inputs = layer.inputs;
    job_.input_step = is_first ? layer.inputs : round_up(layer.inputs, target.lanes);
    const Index column_bytes = (layer.inputs + SparseLayer::batch) * target.vector_bytes();
    job_.tile_vectors = std::clamp<Index>(nearest_cache_bytes / column_bytes, 3, SparseLayer::most_vectors);
    job_.output = output_of(layer, target, {});
    scratch_bytes = job_.tile_vectors * column_bytes;
    least_pixels = job_.tile_vectors * target.lanes;
  }

  void run(const Rows& rows, Index /*left_padding*/) const override { kernel_(job_, rows); }

  std::size_t weight_bytes() const override { return packed_.parts[0].size(); }

 private:
  static PackCache::Entry pack(const Layer& layer, const Target& target) {
    std::vector<SparseLayer::Pair> pairs;
    std::vector<float> weights(layer.inputs);
    std::size_t head = 0;
    for (Index channel = 0; channel < round_up(layer.outputs, target.lanes); ++channel) {
      const Index side = channel % 2;
      if (side == 0) {
        head = pairs.size();
        pairs.emplace_back();
      }
      if (channel >= layer.outputs) continue;
      if (layer.bias != nullptr) pairs[head].values[side] = layer.bias->as<float>()[channel];
      layer.read_weights(channel, weights);
      std::size_t next = head + 1;
      for (std::int32_t input = 0; input < layer.inputs; ++input) {
        if (weights[input] == 0) continue;
        if (next == pairs.size()) pairs.emplace_back();
        pairs[next].values[side] = weights[input];
        pairs[next++].inputs[side] = input;
      }
      pairs[head].inputs[0] = static_cast<std::int32_t>(pairs.size() - head - 1);
    }
    pairs.shrink_to_fit();
    return entry_of(std::move(pairs));
  }

  void (*kernel_)(const SparseLayer&, const Rows&);
  PackCache::Entry packed_;
  SparseLayer job_{};
};

}  // namespace

bool suits_sparse(const Layer& layer, const Target& target) {
  if (target.kernels.sparse == nullptr || !layer.is_pointwise() || layer.is_transposed()) return false;
  // Costs, in dense multiply-adds: of one that is looked up, and of transposing one element.
  constexpr double lookup = 1.7;
  const Index transposing = (layer.inputs + layer.outputs) * target.lanes / 2;
  const auto most =
      static_cast<Index>(static_cast<double>(layer.inputs * layer.outputs - transposing) / lookup);
  Index used = 0;
  for (Index channel = 0; channel < layer.outputs && used < most; ++channel)
    used +=
        layer.inputs -
        std::ranges::count(layer.weights->as<float>().subspan(channel * layer.inputs, layer.inputs), 0.0F);
  return used < most;
}

std::unique_ptr<PackedLayer> pack_sparse(const Workshop& shop, const Layer& layer, const Target& target,
                                         bool is_first) {
  return std::make_unique<PackedSparse>(shop, layer, target, is_first);
}

}  // namespace gannet::cpu
