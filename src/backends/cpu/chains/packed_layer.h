#pragma once

#include <memory>

#include "backends/cpu/chains/requantization.h"
#include "backends/cpu/packing.h"

namespace gannet::cpu {

/// A layer with its weights in the order that its kernel reads them.
class PackedLayer {
 public:
  virtual ~PackedLayer() = default;

  /// A dense layer's input pointers are to the start of the left padding, and a depthwise one's to its end.
  virtual void run(const Rows& rows, Index left_padding) const = 0;

  virtual std::size_t weight_bytes() const = 0;
};

/// All that the packing of a layer depends on. `variant` tells apart the ways to pack it.
PackCache::Key packing_key(const Isa& isa, const Layer& layer, int variant);

/// Its input is plain rows if it `is_first` in its chain. Otherwise it is pointwise, on interleaved rows.
std::unique_ptr<PackedLayer> pack_dense(const Workshop& shop, const Layer& layer, const Target& target,
                                        bool is_first, Arrangement output);

/// Its input is stacked rows.
std::unique_ptr<PackedLayer> pack_depthwise(const Workshop& shop, const Layer& layer, const Target& target,
                                            Arrangement output);

}  // namespace gannet::cpu
