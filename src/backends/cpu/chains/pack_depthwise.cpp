#include <map>

#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/chains/weight_vectors.h"

namespace gannet::cpu {
namespace {

/// A `DepthwiseBlock`, with offsets in place of pointers. An unrolled one has no taps.
struct PackedBlock {
  Index first_weight = 0, first_tap = 0, rounding = 0;
  std::array<std::int32_t, 4> tap_counts{};
};

/// The parts of a packed layer's entry. It has all the blocks for each amount of padding in turn.
enum DepthwisePart : std::uint8_t { filters_part, channel_constants_part, taps_part, blocks_part };

/// Packs one block's filters.
template <class Weight>
class BlockPacker {
 public:
  BlockPacker(const Layer& layer, const Target& target, Index block, Buffer& packed, std::vector<Tap>& taps)
      : layer_(layer),
        target_(target),
        channels_(std::min(target.lanes, layer.outputs - block * target.lanes)),
        source_(read_channels<Weight>(layer, block * target.lanes, block * target.lanes + channels_)),
        packed_(packed),
        taps_(taps) {}

  PackedBlock pack(Index left_padding) {
    PackedBlock block{std::ssize(packed_), std::ssize(taps_)};
    if (can_unroll()) {
      pack_unrolled();
    } else {
      for (Index pixel = 0; pixel < target_.pack; ++pixel) pack_taps(block, pixel, left_padding);
    }
    return block;
  }

 private:
  using Vector = std::vector<Weight>;

  bool can_unroll() const {
    const Slide& columns = layer_.columns;
    const auto fits = [&](Weight weight) { return target_.pack != 4 || (weight >= -128 && weight <= 127); };
    return is_unrolled_width(columns.filter) && layer_.rows.filter == columns.filter && columns.stride <= 2 &&
           columns.dilation == 1 && std::ranges::all_of(source_, fits);
  }

  /// Puts tap (row, column) of each channel at `place` in that channel's word.
  void put(Weight* vector, Index place, Index row, Index column) const {
    for (Index lane = 0; lane < channels_; ++lane) {
      vector[lane * target_.pack + place] =
          source_[(lane * layer_.rows.filter + row) * layer_.columns.filter + column];
    }
  }

  void pack_unrolled() {
    const Index pack = target_.pack;
    const Index width = layer_.columns.filter;
    const Index words = words_per_filter_row(width, pack);
    const Index size = target_.lanes * pack;
    Vector vectors(width * pack * words * size);
    for (Index row = 0; row < width; ++row) {
      for (Index start = 0; start < pack; ++start) {
        for (Index column = 0; column < width; ++column) {
          const Index word = (start + column) / pack % words;
          put(&vectors[((row * pack + start) * words + word) * size], (start + column) % pack, row, column);
        }
      }
    }
    append_weights(target_, std::span{vectors}, packed_);
  }

  void pack_taps(PackedBlock& block, Index pixel, Index left_padding) {
    const Index pack = target_.pack;
    // Whole groups added to keep positions from going negative.
    const Index lead = divide_up(left_padding, pack);
    for (Index row = 0; row < layer_.rows.filter; ++row) {
      std::map<Index, Vector> by_group;
      for (Index column = 0; column < layer_.columns.filter; ++column) {
        const Index position =
            pixel * layer_.columns.stride + column * layer_.columns.dilation - left_padding + lead * pack;
        Vector& vector = by_group.try_emplace(position / pack - lead, target_.lanes * pack).first->second;
        put(vector.data(), position % pack, row, column);
      }
      for (auto& [group, vector] : by_group) {
        do {
          taps_.push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(group)});
          ++block.tap_counts[pixel];
        } while (append_weights(target_, std::span{vector}, packed_));
      }
    }
  }

  const Layer& layer_;
  const Target& target_;
  Index channels_;
  Vector source_;
  Buffer& packed_;
  std::vector<Tap>& taps_;
};

PackCache::Entry pack_blocks(const Graph& graph, const Layer& layer, const Target& target) {
  OutputConstants constants{graph, layer, target};
  Buffer weights;
  std::vector<Tap> taps;
  std::vector<PackedBlock> blocks;
  for (const Index padding : layer.left_paddings) {
    for (Index block = 0; block < target.blocks(layer.outputs); ++block) {
      blocks.push_back(layer.has_integer_weights()
                           ? BlockPacker<std::int16_t>{layer, target, block, weights, taps}.pack(padding)
                           : BlockPacker<float>{layer, target, block, weights, taps}.pack(padding));
      blocks.back().rounding = static_cast<Index>(constants.settle(block, 1));
    }
  }
  weights.shrink_to_fit();
  return entry_of(std::move(weights), std::move(constants).take(), std::move(taps), std::move(blocks));
}

class PackedDepthwise final : public PackedLayer {
 public:
  PackedDepthwise(const Workshop& shop, const Layer& layer, const Target& target, Arrangement arrangement)
      : target_(target),
        packed_(shop.cache.get([&] { return packing_key(shop.isa, layer, 0); },
                               [&] { return pack_blocks(shop.graph, layer, target); })) {
    for (const PackedBlock& block : part_of<PackedBlock>(packed_, blocks_part)) {
      const Tap* taps =
          block.tap_counts[0] > 0 ? &part_of<Tap>(packed_, taps_part)[block.first_tap] : nullptr;
      blocks_.push_back({&packed_.parts[filters_part][block.first_weight],
                         taps,
                         {},
                         static_cast<Rounding>(block.rounding)});
      std::ranges::copy(block.tap_counts, blocks_.back().tap_counts);
    }
    pads_columns = target.pack == 1 && layer.inputs % target.lanes == 0 && blocks_[0].taps == nullptr;
    LayerOutput output = output_of(layer, target, arrangement);
    output.constants = packed_.parts[channel_constants_part].data();
    for (const Index padding : layer.left_paddings) {
      jobs_.push_back({&blocks_[std::ssize(jobs_) * output.blocks], layer.columns.filter,
                       layer.columns.stride, padding, output});
    }
  }

  void run(const Rows& rows, Index left_padding) const override {
    target_.kernels.depthwise(*std::ranges::find(jobs_, left_padding, &DepthwiseLayer::left_padding), rows);
  }

  std::size_t weight_bytes() const override { return packed_.parts[filters_part].size() / jobs_.size(); }

 private:
  Target target_;
  PackCache::Entry packed_;
  std::vector<DepthwiseBlock> blocks_;
  /// One for each amount of padding.
  std::vector<DepthwiseLayer> jobs_;
};

}  // namespace

std::unique_ptr<PackedLayer> pack_depthwise(const Workshop& shop, const Layer& layer, const Target& target,
                                            Arrangement output) {
  return std::make_unique<PackedDepthwise>(shop, layer, target, output);
}

}  // namespace gannet::cpu
