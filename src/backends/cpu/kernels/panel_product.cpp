// Products of many rows with weights that are not packed for one layer alone.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/tile.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

template <class Sums, int Rows, int Blocks>
HWY_NOINLINE void panel_tiles(const PanelProduct& shared, Index first, Index last, Lookahead& progress) {
  const PanelProduct job = shared;
  Lookahead ahead = progress;
  const std::byte* const last_weights = job.weights + job.words * job.weight_step;
  for (Index row = first; row < last; row += Rows) {
    typename Sums::Vector sums[Rows][Blocks];
    start_tile(sums, [](int /*block*/) GANNET_INLINE { return Sums::zero(); });
    const std::byte* input = job.rows + row * job.row_bytes;
    const std::byte* weights = job.weights;
    do {
      ahead.advance();
      add_products<Sums>(
          sums, [&](int i) GANNET_INLINE { return input + i * job.row_bytes; },
          [&](int block) GANNET_INLINE { return load(i32, weights + block * vector_bytes); });
      input += word_bytes;
      weights += job.weight_step;
    } while (weights != last_weights);
    store_tile<Sums>(sums, job.sums + row * job.sum_step, job.sum_step);
  }
  progress = ahead;
}

}  // namespace

template <class Sums>
void panel_product(const PanelProduct& shared) {
  const Index whole = shared.count / tile_pixels * tile_pixels;
  with_constant<1, tile_blocks>(shared.blocks, [&]<int Blocks>() GANNET_INLINE {
    Lookahead ahead{shared.weights + shared.words * shared.weight_step, Blocks * vector_bytes,
                    (shared.count + tile_pixels - 1) / tile_pixels};
    if (whole > 0) panel_tiles<Sums, tile_pixels, Blocks>(shared, 0, whole, ahead);
    if (whole == shared.count) return;
    with_constant<1, tile_pixels - 1>(shared.count - whole, [&]<int Rows>() GANNET_INLINE {
      panel_tiles<Sums, Rows, Blocks>(shared, whole, shared.count, ahead);
    });
  });
}

template <class Sums>
Index peak(Index turns) {
  alignas(64) std::byte memory[Index{tile_pixels} * tile_blocks * vector_bytes] = {};
  typename Sums::Vector sums[tile_pixels][tile_blocks];
  start_tile(sums, [](int /*block*/) GANNET_INLINE { return Sums::zero(); });
  for (Index turn = 0; turn < turns; ++turn) {
    // The compiler must not know the operands.
    asm volatile("" : : "r"(memory) : "memory");
#ifdef GANNET_HAS_SQUARE_DOT
    if constexpr (dense_words<Sums> == 2) {
      add_square_products(
          sums, [&](int pixel) GANNET_INLINE { return load(i32, memory + pixel * vector_bytes); }, memory);
      continue;
    }
#endif
    add_products<Sums>(
        sums, [&](int pixel) GANNET_INLINE { return memory + pixel * word_bytes; },
        [&](int block) GANNET_INLINE { return load(i32, memory + block * vector_bytes); });
  }
  store_tile<Sums>(sums, memory, tile_blocks * vector_bytes);
  asm volatile("" : : "r"(memory) : "memory");
  return turns * tile_pixels * tile_blocks * lanes * Sums::pack * dense_words<Sums>;
}

template void panel_product<RealSums>(const PanelProduct&);
template void panel_product<WideSums>(const PanelProduct&);
template Index peak<RealSums>(Index);
template Index peak<IntegerSums>(Index);

}  // namespace gannet::cpu::GANNET_TARGET
