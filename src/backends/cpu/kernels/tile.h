// The inner loop of every matrix product.
#pragma once

#include "backends/cpu/kernels/sums.h"

namespace gannet::cpu::GANNET_TARGET {

/// Fetches the next panel's weights, a little at each step, while the tiles of this one are computed.
struct Lookahead {
  /// The weights of each step have `bytes`, and are walked once for each of `passes` tiles.
  HWY_INLINE Lookahead(const std::byte* next, std::uint32_t bytes, Index passes)
      : address(reinterpret_cast<std::uintptr_t>(next)),
        step((bytes - 1) / static_cast<std::uint32_t>(passes) + 1) {}

  HWY_INLINE void advance() {
    if constexpr (!HWY_ARCH_X86) return;
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
    address += step;
  }

  std::uintptr_t address, step;
};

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
    const Word word = load_word(input(row));
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) sums[row][block] =
        Sums::add(sums[row][block], word, vectors[block]);
  }
}

#ifdef GANNET_HAS_SQUARE_DOT
/// Swaps the second half of each even row with the first half of the next: to and from the order of
/// `square_dot`.
template <int Rows, int Blocks>
HWY_INLINE void fold_tile(Totals (&sums)[Rows][Blocks]) {
  GANNET_UNROLL for (int row = 0; row < Rows; row += 2) {
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) {
      const I32 even = from_totals(sums[row][block]);
      const I32 odd = from_totals(sums[row + 1][block]);
      sums[row][block] = to_totals(hn::ConcatLowerLower(i32, odd, even));
      sums[row + 1][block] = to_totals(hn::ConcatUpperUpper(i32, odd, even));
    }
  }
}

/// Adds two words of each row to a folded tile. `input(row)` gives those of an even row and the next.
template <int Rows, int Blocks, class Input>
HWY_INLINE void add_square_products(Totals (&sums)[Rows][Blocks], const Input& input,
                                    const std::byte* weights) {
  I32 pairs[Rows / 2];
  GANNET_UNROLL for (int row = 0; row < Rows; row += 2) pairs[row / 2] = input(row);
  GANNET_UNROLL for (int half = 0; half < 2 * Blocks; ++half) {
    const I32 channels = load(i32, weights + half * vector_bytes);
    GANNET_UNROLL for (int row = 0; row < Rows; row += 2) {
      Totals& sum = sums[row + half % 2][half / 2];
      sum = square_dot(sum, pairs[row / 2], channels);
    }
  }
}
#endif

/// Stores the sums as they are, with `step` bytes between rows.
template <class Sums, int Rows, int Blocks>
HWY_INLINE void store_tile(const typename Sums::Vector (&sums)[Rows][Blocks], std::byte* out, Index step) {
  GANNET_UNROLL for (int row = 0; row < Rows; ++row) {
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block)
        store(Sums::total(sums[row][block]), out + row * step + block * vector_bytes);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
