#include <map>

#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/chains/weight_vectors.h"

namespace gannet::cpu {
namespace {

/// The weights and taps of one block.
struct PackedBlock {
  std::size_t first_weight = 0;
  std::vector<Tap> taps;
  std::array<std::int32_t, 4> tap_counts{};
  bool is_unrolled = false;
};

/// Packs one block's filters.
template <class Weight>
class BlockPacker {
 public:
  BlockPacker(const Layer& layer, const Target& target, Index block, Buffer& packed)
      : layer_(layer),
        target_(target),
        channels_(std::min(target.lanes, layer.outputs - block * target.lanes)),
        source_(read_channels<Weight>(layer, block * target.lanes, block * target.lanes + channels_)),
        packed_(packed) {}

  PackedBlock pack(Index left_padding) {
    PackedBlock block;
    block.first_weight = packed_.size();
    block.is_unrolled = can_unroll();
    if (block.is_unrolled) {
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
          block.taps.push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(group)});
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
};

class PackedDepthwise final : public PackedLayer {
 public:
  PackedDepthwise(const Graph& graph, const Layer& layer, const Target& target, Arrangement output)
      : target_(target), constants_(graph, layer, target, output) {
    const Index blocks = constants_.output().blocks;
    for (const Index padding : layer.left_paddings) {
      for (Index block = 0; block < blocks; ++block) {
        packed_.push_back(layer.is_quantized()
                              ? BlockPacker<std::int16_t>{layer, target, block, weights_}.pack(padding)
                              : BlockPacker<float>{layer, target, block, weights_}.pack(padding));
      }
    }
    weights_.shrink_to_fit();
    for (const PackedBlock& block : packed_) {
      blocks_.push_back({&weights_[block.first_weight],
                         block.is_unrolled ? nullptr : block.taps.data(),
                         {},
                         constants_.settle(std::ssize(blocks_) % blocks, 1)});
      std::ranges::copy(block.tap_counts, blocks_.back().tap_counts);
    }
    for (const Index padding : layer.left_paddings) {
      jobs_.push_back({&blocks_[std::ssize(jobs_) * blocks], layer.columns.filter, layer.columns.stride,
                       padding, constants_.output()});
    }
  }

  void run(const Rows& rows, Index left_padding) const override {
    target_.kernels.depthwise(*std::ranges::find(jobs_, left_padding, &DepthwiseLayer::left_padding), rows);
  }

  std::size_t weight_bytes() const override { return weights_.size() / jobs_.size(); }

 private:
  Target target_;
  OutputConstants constants_;
  Buffer weights_;
  std::vector<PackedBlock> packed_;
  std::vector<DepthwiseBlock> blocks_;
  /// One for each amount of padding.
  std::vector<DepthwiseLayer> jobs_;
};

}  // namespace

std::unique_ptr<PackedLayer> pack_depthwise(const Graph& graph, const Layer& layer, const Target& target,
                                            Arrangement output) {
  return std::make_unique<PackedDepthwise>(graph, layer, target, output);
}

}  // namespace gannet::cpu
