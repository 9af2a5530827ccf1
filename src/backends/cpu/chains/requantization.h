#pragma once

#include "backends/cpu/chains/layer.h"

namespace gannet::cpu {

/// The kernels for a layer's element type, and the shape of their vectors.
struct Target {
  Target(const LayerKernels& kernels, Index lanes) : kernels(kernels), lanes(lanes), pack(kernels.pack) {}

  Target(const Isa& isa, const Layer& layer) : Target(kernels_for(isa, layer), isa.lanes) {}

  /// The target that describes a layer's input.
  Target of_input(bool reads_bytes) const { return {reads_bytes ? *kernels.on_bytes : kernels, lanes}; }

  Index vector_bytes() const { return lanes * word_bytes; }

  Index element_bytes() const { return word_bytes / pack; }

  Index blocks(Index channels) const { return divide_up(channels, lanes); }

  /// The element that stands for zero in rows of this type, unless that is known only at run time.
  std::int32_t zero_element(const TensorType& type) const {
    return type.is_quantized() ? cpu::zero_element(kernels, unsigned_zero_point(type)) : 0;
  }

  static const LayerKernels& kernels_for(const Isa& isa, const Layer& layer) {
    if (layer.is_wide()) return isa.wide_layers;
    return layer.has_integer_weights() ? isa.integer_layers : isa.real_layers;
  }

  const LayerKernels& kernels;
  Index lanes;
  Index pack;
};

/// All of a layer's `LayerOutput` but its constants.
LayerOutput output_of(const Layer& layer, const Target& target, Arrangement arrangement);

/// The biases of a layer, and the constants that round its sums.
class OutputConstants {
 public:
  OutputConstants(const Graph& graph, const Layer& layer, const Target& target, bool reads_bytes = false);

  /// Writes the constants of some blocks, for the fastest rounding that is exact for all their channels.
  Rounding settle(Index first_block, Index blocks);

  Buffer take() && { return std::move(constants_); }

 private:
  struct Channel {
    std::int32_t bias = 0;
    Multiplier multiplier;
    /// The result less its zero point, if no input can change it.
    std::optional<std::int32_t> fixed_result;
    bool rounds_in_float = true;
    float factor = 0;
  };

  static Channel analyze(const Layer& layer, const Target& target, const Rescale& rescale, std::int64_t bias,
                         std::span<const std::int16_t> weights);

  template <class T>
  void put(Index channel, Constant slot, T value);

  Index lanes_;
  bool in_float_;
  Rounding fastest_ = Rounding::None;
  std::vector<Channel> channels_;
  Buffer constants_;
};

}  // namespace gannet::cpu
