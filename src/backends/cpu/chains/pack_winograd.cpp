// kernels/winograd.cpp explains the method.
#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/chains/weight_vectors.h"

namespace gannet::cpu {
namespace {

/// What each of a filter's three taps adds to each of the six transformed ones.
using TapFactors = std::array<std::array<float, 3>, WinogradLayer::span>;

/// Row `i` evaluates the filter at a point, and divides by that point's distances from the others.
constexpr TapFactors tap_factors(WinogradLayer::Points points, float gain, float last_gain) {
  const float a = points.near;
  const float b = points.far;
  const auto at = [&](float x, float divisor) {
    return std::array{gain / divisor, gain * x / divisor, gain * x * x / divisor};
  };
  const float near = 2 * a * a * (a * a - b * b);
  const float far = 2 * b * b * (b * b - a * a);
  return {{at(0, a * a * b * b), at(a, near), at(-a, near), at(b, far), at(-b, far), {0, 0, last_gain}}};
}

template <class Weight>
constexpr TapFactors factors_of =
    std::is_same_v<Weight, float> ? tap_factors(WinogradLayer::real_points, 1, 1)
                                  : tap_factors(WinogradLayer::integer_points, WinogradLayer::gain,
                                                float{WinogradLayer::gain} / WinogradLayer::infinity_gain);

/// Transforms one axis of `count` filters: three lists, `from_step` apart, to six, `to_step` apart.
template <class Weight>
void transform_taps(const Weight* from, Index from_step, Weight* to, Index to_step, Index count) {
  for (const auto& factors : factors_of<Weight>) {
    const std::array weights{static_cast<Weight>(factors[0]), static_cast<Weight>(factors[1]),
                             static_cast<Weight>(factors[2])};
    for (Index i = 0; i < count; ++i) {
      to[i] = static_cast<Weight>(weights[0] * from[i] + weights[1] * from[from_step + i] +
                                  weights[2] * from[2 * from_step + i]);
    }
    to += to_step;
  }
}

Index words_per_pixel(const Layer& layer) {
  return divide_up(layer.inputs, layer.has_integer_weights() ? 2 : 1);
}

template <class Weight>
void pack_winograd_panel(const Layer& layer, Index first, Index width, Weight* to) {
  constexpr Index per_word = word_bytes / sizeof(Weight);
  constexpr Index span = WinogradLayer::span;
  const Index size = words_per_pixel(layer) * width * per_word;
  std::vector<Weight> taps(9 * size);
  std::vector<Weight> source(layer.weights_per_channel());
  for (Index channel = first; channel < std::min(first + width, layer.outputs); ++channel) {
    layer.read_weights(channel, std::span{source});
    for (Index tap = 0; tap < 9; ++tap) {
      Weight* column = &taps[tap * size + (channel - first) * per_word];
      for (Index i = 0; i < layer.inputs; ++i)
        column[i / per_word * width * per_word + i % per_word] = source[tap * layer.inputs + i];
    }
  }
  std::vector<Weight> middle(span * 3 * size);
  transform_taps(taps.data(), 3 * size, middle.data(), 3 * size, 3 * size);
  for (Index row = 0; row < span; ++row)
    transform_taps(&middle[row * 3 * size], size, to + row * span * size, size, size);
}

class PackedWinograd final : public PackedLayer {
 public:
  PackedWinograd(const Workshop& shop, const Layer& layer, const Target& target, Arrangement output)
      : kernel_(target.kernels.winograd),
        packed_(shop.cache.get([&] { return packing_key(shop.isa, layer, 3); },
                               [&] { return pack(shop.graph, layer, target); })) {
    const Index vector_bytes = target.vector_bytes();
    const Index widest = target.kernels.tile_blocks;
    job_.output = output_of(layer, target, output);
    job_.output.constants = packed_.parts[constants].data();
    job_.channels = layer.inputs;
    job_.words = words_per_pixel(layer);
    job_.tile_bytes = round_up(job_.words * word_bytes, vector_bytes);
    // The extra cache line keeps the products from falling into the same sets.
    job_.product_bytes = WinogradLayer::batch * job_.tile_bytes + buffer_alignment;
    Index first = 0;
    for (const Rounding rounding : part_of<Rounding>(packed_, roundings)) {
      panels_.push_back({&packed_.parts[weights][first * block_bytes(layer, target)], nullptr, 0, first,
                         std::min(widest, job_.output.blocks - first), rounding});
      first += widest;
    }
    job_.panels = panels_.data();
    job_.panel_count = std::ssize(panels_);
    tile = WinogradLayer::tile;
    scratch_bytes = WinogradLayer::products * job_.product_bytes +
                    WinogradLayer::batch * (WinogradLayer::products * widest + 1) * vector_bytes;
  }

  static Index block_bytes(const Layer& layer, const Target& target) {
    return WinogradLayer::products * words_per_pixel(layer) * target.vector_bytes();
  }

  void run(const Rows& rows, Index /*left_padding*/) const override { kernel_(job_, rows); }

  std::size_t weight_bytes() const override { return packed_.parts[weights].size(); }

 private:
  enum Part : std::uint8_t { weights, constants, roundings };

  static PackCache::Entry pack(const Graph& graph, const Layer& layer, const Target& target) {
    OutputConstants output{graph, layer, target};
    const Index blocks = target.blocks(layer.outputs);
    Buffer packed(blocks * block_bytes(layer, target));
    std::vector<Rounding> modes;
    for (Index first = 0; first < blocks; first += target.kernels.tile_blocks) {
      const Index count = std::min(target.kernels.tile_blocks, blocks - first);
      const auto put = [&](auto* to) {
        pack_winograd_panel(layer, first * target.lanes, count * target.lanes, to);
      };
      std::byte* to = &packed[first * block_bytes(layer, target)];
      layer.has_integer_weights() ? put(reinterpret_cast<std::int16_t*>(to))
                                  : put(reinterpret_cast<float*>(to));
      modes.push_back(output.settle(first, count));
    }
    return entry_of(std::move(packed), std::move(output).take(), std::move(modes));
  }

  void (*kernel_)(const WinogradLayer&, const Rows&);
  PackCache::Entry packed_;
  std::vector<Panel> panels_;
  WinogradLayer job_{};
};

/// A transformed weight must fit int16, and a sum 26 bits.
bool is_exact_in_winograd(const Layer& layer, const Target& target) {
  constexpr Index largest_weight = INT16_MAX / 144;
  // An input lies within 255/2 of the middle of its range. This is twice the distance from there to zero.
  const std::int64_t skew =
      layer.is_hybrid() || target.pack == 4 ? 255 : std::abs(255 - 2 * unsigned_zero_point(*layer.input));
  std::vector<std::int16_t> weights(layer.weights_per_channel());
  for (Index channel = 0; channel < layer.outputs; ++channel) {
    layer.read_weights(channel, weights);
    const Tally sizes = tally(weights);
    if (sizes.largest > largest_weight || sizes.magnitude * 255 + std::abs(sizes.total) * skew >= 1 << 26)
      return false;
  }
  return true;
}

}  // namespace

bool suits_winograd(const Layer& layer, const Target& target) {
  // The weights grow fourfold, or eightfold from bytes. Past this, reading them costs more than is saved.
  const Index most_bytes = target.pack == 4 ? 3 << 20 : 10 << 20;
  constexpr Index fewest_pixels = 64;
  const auto is_plain = [](const Slide& slide) {
    return slide.filter == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  if (target.kernels.winograd == nullptr || !is_plain(layer.rows) || !is_plain(layer.columns) ||
      layer.inputs_per_group != layer.inputs) {
    return false;
  }
  const Shape& image = layer.input->shape;
  const bool is_small =
      image.count(1, 3) != unknown && (image.count(1, 3) < fewest_pixels || std::min(image[1], image[2]) < 4);
  return !is_small && layer.inputs >= (target.pack == 4 ? 32 : 8 * target.pack) &&
         target.blocks(layer.outputs) * PackedWinograd::block_bytes(layer, target) <= most_bytes &&
         (!layer.has_integer_weights() || is_exact_in_winograd(layer, target));
}

std::unique_ptr<PackedLayer> pack_winograd(const Workshop& shop, const Layer& layer, const Target& target,
                                           Arrangement output) {
  return std::make_unique<PackedWinograd>(shop, layer, target, output);
}

}  // namespace gannet::cpu
