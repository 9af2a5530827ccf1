// Every convolution that is not depthwise, and every fully connected layer, in float and in integers.
// A tile keeps the sums of a few pixels and a few blocks in registers while it walks a panel's weights.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/tile.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Computes `count` tiles of one output row, starting at group `group`.
template <class Sums, Rounding Mode, int Pixels, int Blocks>
HWY_NOINLINE void tiles(const DenseLayer& layer, const Panel& panel, const std::byte* const* rows,
                        std::byte* out, Index group, Index count) {
  constexpr int pack = Sums::pack;
  constexpr int groups = (Pixels + pack - 1) / pack;
  const Index group_step = layer.group_step;
  const Index pixel_step = layer.pixel_step;
  const Index word_step = layer.word_step;
  const Index out_step = layer.output.blocks * group_bytes<Mode>;
  const std::byte* constants = layer.output.constants + panel.first_block * block_constant_bytes;
  out += group * out_step + panel.first_block * vector_bytes;

  for (Index position = group * group_step; count > 0; --count) {
    typename Sums::Vector sums[Pixels][Blocks];
    start_tile(
        sums, [&](int block) GANNET_INLINE { return Sums::start(constants + block * block_constant_bytes); });
    const std::byte* weights = panel.weights;
    const Run* run = panel.runs;
    const Run* const last_run = run + panel.run_count;
    do {
      const std::byte* input = rows[run->row] + position + run->offset;
      const std::byte* const last_weights = weights + run->words * (Blocks * vector_bytes);
      do {
        add_products<Sums>(
            sums,
            [&](int pixel)
                GANNET_INLINE { return input + pixel / pack * group_step + pixel % pack * pixel_step; },
            [&](int block) GANNET_INLINE { return load(i32, weights + block * vector_bytes); });
        input += word_step;
        weights += Blocks * vector_bytes;
      } while (weights != last_weights);
    } while (++run != last_run);

    const LayerOutput output = layer.output;
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) {
      const Finisher<Mode> finish{output, constants + block * block_constant_bytes};
      GANNET_UNROLL for (int i = 0; i < groups; ++i) {
        // Pixels past the row's end repeat the last one.
        finish([&](int pixel) GANNET_INLINE { return sums[smaller(i * pack + pixel, Pixels - 1)][block]; },
               out + i * out_step + block * vector_bytes);
      }
    }
    position += groups * group_step;
    out += groups * out_step;
  }
}

template <class Sums, Rounding Mode, int Blocks>
void panel_rows(const DenseLayer& layer, const Panel& panel, const Rows& rows) {
  constexpr int pack = Sums::pack;
  constexpr int half = 4;
  Index whole = rows.width / tile_pixels;
  Index rest = rows.width % tile_pixels;
  // A tile of one or two pixels leaves the processor idle. Two middling tiles do better.
  const bool rebalance = whole > 0 && rest > 0 && rest <= 2;
  if (rebalance) {
    --whole;
    rest += tile_pixels - half;
  }
  for (Index row = 0; row < rows.count; ++row) {
    const std::byte* const* inputs = rows.inputs + row * rows.window_rows;
    std::byte* out = rows.outputs[row];
    if (whole > 0) tiles<Sums, Mode, tile_pixels, Blocks>(layer, panel, inputs, out, 0, whole);
    if (rebalance) tiles<Sums, Mode, half, Blocks>(layer, panel, inputs, out, whole * tile_pixels / pack, 1);
    if (rest == 0) continue;
    with_constant<1, tile_pixels - 1>(rest, [&]<int Pixels>() {
      tiles<Sums, Mode, Pixels, Blocks>(layer, panel, inputs, out, (rows.width - rest) / pack, 1);
    });
  }
}

}  // namespace

template <class Sums>
void dense(const DenseLayer& layer, const Rows& rows) {
  for (const Panel* panel = layer.panels; panel != layer.panels + layer.panel_count; ++panel) {
    with_rounding<Sums>(panel->rounding, [&]<Rounding Mode>() {
      with_constant<1, tile_blocks>(
          panel->blocks, [&]<int Blocks>() { panel_rows<Sums, Mode, Blocks>(layer, *panel, rows); });
    });
  }
}

template void dense<RealSums>(const DenseLayer&, const Rows&);
template void dense<IntegerSums>(const DenseLayer&, const Rows&);

}  // namespace gannet::cpu::GANNET_TARGET
