// The inner loop of every matrix product.
#pragma once

#include "backends/cpu/kernels/sums.h"

namespace gannet::cpu::GANNET_TARGET {

/// Sets each row of a tile to `bias(block)`.
template <class Vector, int Rows, int Blocks, class Bias>
HWY_INLINE void start_tile(Vector (&sums)[Rows][Blocks], const Bias& bias) {
  GANNET_UNROLL for (int row = 0; row < Rows; ++row) {
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) sums[row][block] = bias(block);
  }
}

/// Adds the word at `input(row)` times `weights(block)` to each sum of a tile.
template <class Sums, int Rows, int Blocks, class Input, class Weights>
HWY_INLINE void add_products(typename Sums::Vector (&sums)[Rows][Blocks], const Input& input,
                             const Weights& weights) {
  I32 vectors[Blocks];
  GANNET_UNROLL for (int block = 0; block < Blocks; ++block) vectors[block] = weights(block);
  GANNET_UNROLL for (int row = 0; row < Rows; ++row) {
    const I32 word = broadcast_word(input(row));
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) sums[row][block] =
        Sums::add(sums[row][block], word, vectors[block]);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
