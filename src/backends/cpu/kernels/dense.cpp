// Every convolution that is not depthwise, and every fully connected layer, in float and in integers.
// A tile keeps the sums of a few pixels and a few blocks in registers while it walks a panel's weights.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/tile.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Pixels in a middling tile.
constexpr int middling = 4;

constexpr int pixels_for(int blocks) { return blocks > tile_blocks ? middling : tile_pixels; }

/// Calls `step(input, weights)` for each step of a panel, on the pixel at `position`.
template <class Sums, int Blocks, class Step>
HWY_INLINE void walk_panel(const Panel& panel, const std::byte* const* rows, Index position, Index word_step,
                           const Step& step) {
  const std::byte* weights = panel.weights;
  const Run* run = panel.runs;
  const Run* const last_run = run + panel.run_count;
  do {
    const std::byte* input = rows[run->row] + position + run->offset;
    const std::byte* const last_weights = weights + run->words * (Blocks * vector_bytes);
    do {
      step(input, weights);
      input += dense_words<Sums> * word_step;
      weights += dense_words<Sums> * Blocks * vector_bytes;
    } while (weights != last_weights);
  } while (++run != last_run);
}

/// Adds a panel's products to a tile.
template <class Sums, int Pixels, int Rows, int Blocks, class Walk>
HWY_INLINE void add_panel(typename Sums::Vector (&sums)[Rows][Blocks], Index group_step, Index pixel_step,
                          [[maybe_unused]] Index word_step, const Walk& walk) {
  const auto offset = [=](int pixel) GANNET_INLINE {
    return pixel / Sums::pack * group_step + pixel % Sums::pack * pixel_step;
  };
  if constexpr (dense_words<Sums> == 1) {
    walk([&](const std::byte* input, const std::byte* weights) GANNET_INLINE {
      add_products<Sums>(
          sums, [&](int pixel) GANNET_INLINE { return input + offset(pixel); },
          [&](int block) GANNET_INLINE { return load(i32, weights + block * vector_bytes); });
    });
  } else {
#ifdef GANNET_HAS_SQUARE_DOT
    const auto walk_pairs = [&](const auto& pair) GANNET_INLINE {
      walk([&](const std::byte* input, const std::byte* weights) GANNET_INLINE {
        add_square_products(sums, [&](int pixel) GANNET_INLINE { return pair(input, pixel); }, weights);
      });
    };
    fold_tile(sums);
    if (word_step == word_bytes) {
      walk_pairs([&](const std::byte* input, int pixel) GANNET_INLINE {
        return hn::ConcatLowerLower(i32, load(i32, input + offset(smaller(pixel + 1, Pixels - 1))),
                                    load(i32, input + offset(pixel)));
      });
    } else {
      walk_pairs([&](const std::byte* input, int pixel) GANNET_INLINE {
        const I32 first = load(i32, input + pixel / 4 * group_step);
        const I32 second = load(i32, input + pixel / 4 * group_step + vector_bytes);
        return pixel % 4 == 0 ? hn::InterleaveLower(i32, first, second)
                              : hn::InterleaveUpper(i32, first, second);
      });
    }
    fold_tile(sums);
#endif
  }
}

/// Computes `count` tiles of one output row, starting at group `group`.
template <class Sums, Rounding Mode, int Pixels, int Blocks>
HWY_NOINLINE void tiles(const DenseLayer& layer, const Panel& panel, const std::byte* const* rows,
                        std::byte* out, Index group, Index count, Lookahead& shared) {
  Lookahead ahead = shared;
  constexpr int pack = Sums::pack;
  constexpr int groups = (Pixels + pack - 1) / pack;
  const Index group_step = layer.group_step;
  const Index pixel_step = layer.pixel_step;
  const Index word_step = layer.word_step;
  const Index out_step = layer.output.blocks * group_bytes(Mode, pack);
  const std::byte* constants = layer.output.constants + panel.first_block * block_constant_bytes;
  out += group * out_step + panel.first_block * vector_bytes;

  for (Index position = group * group_step; count > 0; --count) {
    typename Sums::Vector sums[Pixels + Pixels % dense_words<Sums>][Blocks];
    start_tile(
        sums, [&](int block) GANNET_INLINE { return Sums::start(constants + block * block_constant_bytes); });
    add_panel<Sums, Pixels>(sums, group_step, pixel_step, word_step, [&](const auto& step) GANNET_INLINE {
      walk_panel<Sums, Blocks>(panel, rows, position, word_step,
                               [&](const std::byte* input, const std::byte* weights) GANNET_INLINE {
                                 ahead.advance();
                                 step(input, weights);
                               });
    });

    const LayerOutput output = layer.output;
    GANNET_UNROLL for (int block = 0; block < Blocks; ++block) {
      const Finisher<Mode, pack> finish{output, constants + block * block_constant_bytes};
      GANNET_UNROLL for (int i = 0; i < groups; ++i) {
        // Pixels past the row's end repeat the last one.
        finish([&](int pixel) GANNET_INLINE { return sums[smaller(i * pack + pixel, Pixels - 1)][block]; },
               out + i * out_step + block * vector_bytes);
      }
    }
    position += groups * group_step;
    out += groups * out_step;
  }
  shared = ahead;
}

/// Computes one output row.
template <class Sums, Rounding Mode, int Blocks>
HWY_INLINE void panel_row(const DenseLayer& layer, const Panel& panel, const std::byte* const* inputs,
                          std::byte* out, Index width, Lookahead& ahead) {
  constexpr int pack = Sums::pack;
  constexpr int pixels = pixels_for(Blocks);
  Index whole = width / pixels;
  Index rest = width % pixels;
  // A tile of one or two pixels leaves the processor idle. Two middling tiles do better.
  const bool rebalance = pixels > middling && whole > 0 && rest > 0 && rest <= 2;
  if (rebalance) {
    --whole;
    rest += pixels - middling;
  }
  if (whole > 0) tiles<Sums, Mode, pixels, Blocks>(layer, panel, inputs, out, 0, whole, ahead);
  if (rebalance)
    tiles<Sums, Mode, middling, Blocks>(layer, panel, inputs, out, whole * pixels / pack, 1, ahead);
  if (rest == 0) return;
  with_constant<1, pixels - 1>(rest, [&]<int Pixels>() {
    tiles<Sums, Mode, Pixels, Blocks>(layer, panel, inputs, out, (width - rest) / pack, 1, ahead);
  });
}

/// Drops the runs at either end that read a row of zeros. One always stays.
HWY_INLINE Panel without_zeros(Panel panel, const std::byte* const* inputs, const std::byte* zeros) {
  for (; panel.run_count > 1 && inputs[panel.runs->row] == zeros; ++panel.runs, --panel.run_count)
    panel.weights += panel.runs->words * panel.blocks * vector_bytes;
  while (panel.run_count > 1 && inputs[panel.runs[panel.run_count - 1].row] == zeros) --panel.run_count;
  return panel;
}

template <class Sums, Rounding Mode, int Blocks>
void panel_rows(const DenseLayer& layer, const Panel& panel, const Rows& rows) {
  const Index passes = rows.count * ((rows.width + pixels_for(Blocks) - 1) / pixels_for(Blocks));
  const Panel& next = &panel + 1 != layer.panels + layer.panel_count ? (&panel)[1] : panel;
  Lookahead ahead{next.weights, Blocks * vector_bytes, passes};
  Panel part = panel;
  for (Index row = 0; row < rows.count; ++row) {
    const std::byte* const* inputs = rows.inputs + row * rows.window_rows;
    if (rows.zeros != nullptr) part = without_zeros(panel, inputs, rows.zeros);
    panel_row<Sums, Mode, Blocks>(layer, part, inputs, rows.outputs[row], rows.width, ahead);
  }
}

}  // namespace

template <class Sums>
void dense(const DenseLayer& layer, const Rows& rows) {
  for (const Panel* panel = layer.panels; panel != layer.panels + layer.panel_count; ++panel) {
    with_rounding<Sums>(panel->rounding, [&]<Rounding Mode>() {
      with_constant<1, last_panel_blocks<Sums>>(
          panel->blocks, [&]<int Blocks>() { panel_rows<Sums, Mode, Blocks>(layer, *panel, rows); });
    });
  }
}

template void dense<RealSums>(const DenseLayer&, const Rows&);
template void dense<IntegerSums>(const DenseLayer&, const Rows&);
#if GANNET_HAS_BYTE_DOT
template void dense<WideSums>(const DenseLayer&, const Rows&);
#endif

}  // namespace gannet::cpu::GANNET_TARGET
