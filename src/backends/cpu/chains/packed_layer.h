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

  /// It computes squares of this many pixels a side, and reads the input of whole ones.
  Index tile = 1;
  /// It can read rows that have no padding, as a tensor has them.
  bool pads_columns = false;
  /// It uses `LayerKernels::on_bytes`.
  bool reads_bytes = false;
  /// A strip of fewer pixels leaves it idle in part.
  Index least_pixels = 24;
  /// What `Rows::scratch` must hold.
  Index scratch_bytes = 0;
  /// As in `WideScalings`.
  Index sum_parts = 1;
};

/// All that the packing of a layer depends on. `variant` tells apart the ways to pack it.
PackCache::Key packing_key(const Isa& isa, const Layer& layer, int variant);

/// Its input is plain rows if it `is_first` in its chain. Otherwise it is pointwise, on interleaved rows.
std::unique_ptr<PackedLayer> pack_dense(const Workshop& shop, const Layer& layer, const Target& target,
                                        bool is_first, Arrangement output);

/// Whether Winograd's method is exact for the layer, if it is in integers, and faster.
bool suits_winograd(const Layer& layer, const Target& target);

/// Its input is plain rows.
std::unique_ptr<PackedLayer> pack_winograd(const Workshop& shop, const Layer& layer, const Target& target,
                                           Arrangement output);

/// Whether a float layer is pointwise, and has so many zero weights that skipping them is faster.
bool suits_sparse(const Layer& layer, const Target& target);

std::unique_ptr<PackedLayer> pack_sparse(const Workshop& shop, const Layer& layer, const Target& target,
                                         bool is_first);

/// Its input is stacked rows.
std::unique_ptr<PackedLayer> pack_depthwise(const Workshop& shop, const Layer& layer, const Target& target,
                                            Arrangement output);

}  // namespace gannet::cpu
