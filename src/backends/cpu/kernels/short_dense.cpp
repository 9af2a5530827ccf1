// A dense layer on bytes, with 16-bit sums. `chains/short_runs.h` explains its runs.
//
// Runs have a few words each, and their lengths vary. So the registers hold the weights of one run, and the
// loop is over pixels, whose 32-bit sums wait in scratch memory.
#include "backends/cpu/kernels/kernels.h"

#ifdef GANNET_HAS_SHORT_DOT
namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Pixels in each turn of the loop.
constexpr int together = 2;

/// Some pixels of one output row.
struct Segment {
  Index row, first, count;
};

/// Up to `ShortDense::pixels` pixels of a strip, counted across its rows.
struct Chunk {
  Segment segments[ShortDense::pixels];
  Index segment_count = 0;
  Index pixels = 0;
  /// For each row of the window, where each pixel's input starts.
  const std::byte** inputs;
  /// For each pixel, a vector for each block of a panel.
  std::byte* sums;
};

/// Left free, GCC reorders the products, and spills them.
HWY_INLINE I16 in_order(I16 sums) {
  asm volatile("" : "+x"(sums.raw));
  return sums;
}

/// Adds the runs from `run` on that have `Words` words, and returns the first that has not. If it `Starts`
/// the panel, it adds one run to the biases.
template <int Words, int Blocks, bool Starts>
HWY_NOINLINE const Run* add_runs(const Chunk& chunk, const Panel& panel, const std::byte* constants,
                                 const Run* run) {
  const Run* const last_run = panel.runs + panel.run_count;
  const std::byte* weights = panel.weights + (run - panel.runs) * Blocks * vector_bytes;
  std::byte* const first_sums = chunk.sums;
  const Index turns = (chunk.pixels + together - 1) / together;
  const I32 ones = hn::BitCast(i32, hn::Set(i16, 1));
  do {
    I32 held[Words][Blocks];
    Index offsets[Words];
    GANNET_UNROLL for (int word = 0; word < Words; ++word) {
      __builtin_prefetch(weights + 1024);
      offsets[word] = run[word].offset;
      GANNET_UNROLL for (int block = 0; block < Blocks; ++block, weights += vector_bytes) held[word][block] =
          load(i32, weights);
    }
    const std::byte* const* inputs = chunk.inputs + run->row * ShortDense::pixels;
    const std::byte* const* const last_inputs = inputs + turns * together;
    std::byte* sums = first_sums;
    do {
      const std::byte* const pixels[together] = {inputs[0], inputs[1]};
      I16 parts[together][Blocks];
      GANNET_UNROLL for (int word = 0; word < Words; ++word) {
        GANNET_UNROLL for (int pixel = 0; pixel < together; ++pixel) {
          const Word input = load_word(pixels[pixel] + offsets[word]);
          GANNET_UNROLL for (int block = 0; block < Blocks; ++block) {
            const I16 products = short_dot(input, held[word][block]);
            parts[pixel][block] = in_order(word == 0 ? products : parts[pixel][block] + products);
          }
        }
      }
      GANNET_UNROLL for (const auto& pixel : parts) {
        GANNET_UNROLL for (int block = 0; block < Blocks; ++block, sums += vector_bytes) {
          const Totals before = IntegerSums::start(Starts ? constants + block * block_constant_bytes : sums);
          store(from_totals(IntegerSums::add(before, hn::BitCast(i32, pixel[block]), ones)), sums);
        }
      }
      inputs += together;
    } while (inputs != last_inputs);
    run += Words;
  } while (!Starts && run != last_run && run->words == Words);
  return run;
}

template <Rounding Mode>
HWY_NOINLINE void finish_block(const Chunk& chunk, const LayerOutput& output, const Rows& rows, Index block,
                               const std::byte* sums, Index step) {
  const Finisher<Mode, integer_pack> finish{output, output.constants + block * block_constant_bytes};
  const Index out_step = output.blocks * group_bytes(Mode, integer_pack);
  for (const Segment* segment = chunk.segments; segment != chunk.segments + chunk.segment_count; ++segment) {
    std::byte* out =
        rows.outputs[segment->row] + segment->first / integer_pack * out_step + block * vector_bytes;
    const std::byte* const last = sums + segment->count * step;
    // A pixel past the row's end gets the sums of whatever comes next.
    for (; sums < last; sums += integer_pack * step, out += out_step)
      finish([&](int pixel) GANNET_INLINE { return to_totals(load(i32, sums + pixel * step)); }, out);
    sums = last;
  }
}

template <int Blocks>
HWY_INLINE void compute_panel(const DenseLayer& layer, const Panel& panel, const Rows& rows,
                              const Chunk& chunk) {
  constexpr Index step = Blocks * vector_bytes;
  const std::byte* constants = layer.output.constants + panel.first_block * block_constant_bytes;
  for (const Run* run = panel.runs; run != panel.runs + panel.run_count;) {
    with_constant<1, ShortDense::most_words>(run->words, [&]<int Words>() GANNET_INLINE {
      run = (run == panel.runs ? add_runs<Words, Blocks, true>
                               : add_runs<Words, Blocks, false>)(chunk, panel, constants, run);
    });
  }
  with_rounding<IntegerSums>(panel.rounding, [&]<Rounding Mode>() GANNET_INLINE {
    for (Index block = 0; block < Blocks; ++block)
      finish_block<Mode>(chunk, layer.output, rows, panel.first_block + block,
                         chunk.sums + block * vector_bytes, step);
  });
}

void add_segment(const DenseLayer& layer, const Rows& rows, const Segment& segment, Chunk& chunk) {
  for (Index y = 0; y < rows.window_rows; ++y) {
    const std::byte* input = rows.inputs[segment.row * rows.window_rows + y];
    const std::byte** to = chunk.inputs + y * ShortDense::pixels + chunk.pixels;
    for (Index x = segment.first; x < segment.first + segment.count; ++x)
      *to++ = input + x / integer_pack * layer.group_step + x % integer_pack * layer.pixel_step;
    if ((chunk.pixels + segment.count) % together != 0) *to = to[-1];
  }
  chunk.segments[chunk.segment_count++] = segment;
  chunk.pixels += segment.count;
}

}  // namespace

void short_dense(const DenseLayer& layer, const Rows& rows) {
  Chunk chunk;
  chunk.sums = rows.scratch;
  chunk.inputs = reinterpret_cast<const std::byte**>(rows.scratch + ShortDense::sum_vectors * vector_bytes);
  Index left = rows.count * rows.width;
  for (Index row = 0, x = 0; left > 0; left -= chunk.pixels) {
    // The last two chunks share what is left.
    const Index size = left <= ShortDense::pixels ? left : smaller(left / 2, ShortDense::pixels - 1);
    chunk.segment_count = chunk.pixels = 0;
    while (chunk.pixels < size) {
      const Index groups = (size - chunk.pixels + integer_pack - 1) / integer_pack;
      const Index count = smaller(groups * integer_pack, rows.width - x);
      add_segment(layer, rows, {row, x, count}, chunk);
      x += count;
      if (x < rows.width) continue;
      x = 0;
      ++row;
    }
    for (const Panel* panel = layer.panels; panel != layer.panels + layer.panel_count; ++panel) {
      with_constant<1, tile_blocks>(panel->blocks, [&]<int Blocks>() GANNET_INLINE {
        compute_panel<Blocks>(layer, *panel, rows, chunk);
      });
    }
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
#endif
