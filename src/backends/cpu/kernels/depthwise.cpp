// Depthwise convolution on stacked rows. A word holds neighbouring pixels of one channel, so one dot product
// applies several taps of a filter row. The weights are packed once for each position in a word at which a
// window can start, so the input is never shifted.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// One block of a layer.
struct BlockJob {
  const DepthwiseLayer& layer;
  const Rows& rows;
  Index index;

  HWY_INLINE const std::byte* constants() const {
    return layer.output.constants + index * block_constant_bytes;
  }
};

/// Any filter, from a list of taps.
template <class Sums, Rounding Mode>
HWY_NOINLINE void listed(const BlockJob& job) {
  constexpr int pack = Sums::pack;
  constexpr int pixels = depthwise_overrun;
  const DepthwiseBlock block = job.layer.blocks[job.index];
  const Rows rows = job.rows;
  const Index step = job.layer.output.blocks * vector_bytes;
  const Index input_step = job.layer.stride * step;
  const Index out_step = job.layer.output.blocks * group_bytes(Mode, pack);
  const Finisher<Mode, pack> finish{job.layer.output, job.constants()};
  const auto bias = Sums::start(job.constants());
  for (Index row = 0; row < rows.count; ++row) {
    const std::byte* const* inputs = rows.inputs + row * rows.window_rows;
    for (Index x = 0; x < rows.width; x += pixels) {
      const Index position = x / pack * input_step + job.index * vector_bytes;
      const std::byte* weights = block.weights;
      const Tap* tap = block.taps;
      typename Sums::Vector sums[pixels];
      GANNET_UNROLL for (auto& sum : sums) sum = bias;
      GANNET_UNROLL for (int pixel = 0; pixel < pack; ++pixel) {
        for (const Tap* last = tap + block.tap_counts[pixel]; tap != last; ++tap, weights += vector_bytes) {
          const std::byte* input = inputs[tap->row] + position + tap->group * step;
          const I32 vector = load(i32, weights);
          GANNET_UNROLL for (int group = 0; group < pixels / pack; ++group) {
            auto& sum = sums[group * pack + pixel];
            sum = Sums::add(sum, load(i32, input + group * input_step), vector);
          }
        }
      }
      store_groups<pack>(finish, sums, rows.width - x,
                         rows.outputs[row] + x / pack * out_step + job.index * vector_bytes, out_step);
    }
  }
}

/// The last two pixels of one word and the first two of the next, each in its own place.
HWY_INLINE I32 straddle(const std::byte* word, Index step) {
  return hn::BitCast(i32, hn::OddEven(load(i16, word), load(i16, word + step)));
}

/// A square filter. `Skew` is the left padding modulo the pack; the rest of it is whole groups.
template <class Sums, Rounding Mode, int Width, int Stride, int Skew>
class Unrolled {
 public:
  HWY_INLINE explicit Unrolled(const BlockJob& job)
      : weights_(job.layer.blocks[job.index].weights), step_(job.layer.output.blocks * vector_bytes) {
    if constexpr (holds_weights) {
      GANNET_UNROLL for (int i = 0; i < weight_count; ++i) held_[i] = load(i32, weights_ + i * vector_bytes);
    }
  }

  template <bool IsBare>
  HWY_INLINE void run(const BlockJob& job) {
    const Rows rows = job.rows;
    const Finisher<Mode, pack> finish{job.layer.output, job.constants()};
    const auto bias = Sums::start(job.constants());
    const Index offset = job.index * vector_bytes;
    const Index out_step = step_ * (group_bytes(Mode, pack) / vector_bytes);
    const Index origin = offset - job.layer.left_padding / pack * step_;
    const Index padding = job.layer.left_padding;
    // The steps whose first column is below this one, taken as unsigned, stay inside a bare row.
    const Index inner = rows.bare_width - reach + 1;
    const std::size_t inner_limit = inner > 0 ? inner : 0;
    for (Index row = 0; row < rows.count; ++row) {
      const std::byte* inputs[Width];
      GANNET_UNROLL for (int y = 0; y < Width; ++y) {
        inputs[y] = rows.inputs[row * Width + y] + origin;
        if constexpr (carries) carried_[y] = straddle(inputs[y] - step_, step_);
      }
      std::byte* out = rows.outputs[row] + offset;
      for (Index left = rows.width; left > 0; left -= pixels, out += out_step * (pixels / pack)) {
        typename Sums::Vector sums[pixels];
        GANNET_UNROLL for (auto& sum : sums) sum = bias;
        const Index column = (rows.width - left) * Stride - padding;
        if (IsBare && static_cast<std::size_t>(column) >= inner_limit) {
          add_at_end(sums, inputs, column, rows.bare_width);
        } else {
          GANNET_UNROLL for (int y = 0; y < Width; ++y) add_filter_row(sums, inputs[y], y);
        }
        GANNET_UNROLL for (auto& input : inputs) input += step_ * (pixels / pack) * Stride;
        store_groups<pack>(finish, sums, left, out, out_step);
      }
    }
  }

 private:
  static constexpr int pack = Sums::pack;
  static constexpr int pixels = 4;
  /// The input columns under one step's pixels.
  static constexpr int reach = (pixels - 1) * Stride + Width;
  static constexpr int words = words_per_filter_row(Width, pack);
  static constexpr int weight_count = Width * pack * words;
  static constexpr bool holds_weights = weight_count <= vector_registers - (pack == 1 ? 7 : 16);
  static constexpr bool wraps = wraps_taps(Width, pack);
  /// The first window straddles the same two words as the previous step's last.
  static constexpr bool carries = wraps && (Skew == 1 || Skew == 2);

  HWY_INLINE I32 weight(int index) const {
    return holds_weights ? held_[index] : load(i32, weights_ + index * vector_bytes);
  }

  HWY_INLINE void add_filter_row(typename Sums::Vector (&sums)[pixels], const std::byte* input, int y) {
    GANNET_UNROLL for (int pixel = 0; pixel < pixels; ++pixel) {
      const int start = pixel * Stride - Skew + pack;
      const int group = start / pack - 1;
      const int place = start % pack;
      const int first_weight = (y * pack + place) * words;
      const std::byte* word = input + group * step_;
      if (wraps && place >= 2) {
        const I32 joined = carries && group < 0 ? carried_[y] : straddle(word, step_);
        sums[pixel] = Sums::add(sums[pixel], joined, weight(first_weight));
        continue;
      }
      GANNET_UNROLL for (int i = 0; i * pack < place + Width; ++i) {
        sums[pixel] = Sums::add(sums[pixel], load(i32, word + i * step_), weight(first_weight + i));
      }
    }
    if constexpr (carries) carried_[y] = straddle(input + (Stride - 1) * step_, step_);
  }

  /// For floats near an end of bare rows of `width`. The inputs point at `column`.
  HWY_INLINE void add_at_end(typename Sums::Vector (&sums)[pixels], const std::byte* const (&inputs)[Width],
                             Index column, Index width) const {
    GANNET_UNROLL for (int x = 0; x < reach; ++x) {
      const bool is_inside = column + x >= 0 && column + x < width;
      GANNET_UNROLL for (int y = 0; y < Width; ++y) {
        const I32 word = is_inside ? load(i32, inputs[y] + x * step_) : hn::Zero(i32);
        GANNET_UNROLL for (int pixel = 0; pixel < pixels; ++pixel) {
          const int tap = x - pixel * Stride;
          if (tap >= 0 && tap < Width) sums[pixel] = Sums::add(sums[pixel], word, weight(y * Width + tap));
        }
      }
    }
  }

  const std::byte* weights_;
  Index step_;
  I32 held_[weight_count];
  I32 carried_[Width];
};

template <class Sums, Rounding Mode, int Width, int Stride, int Skew, bool IsBare>
HWY_NOINLINE void unrolled(const BlockJob& job) {
  Unrolled<Sums, Mode, Width, Stride, Skew>{job}.template run<IsBare>(job);
}

template <class Sums, Rounding Mode>
HWY_INLINE void block_rows(const BlockJob& job) {
  const DepthwiseLayer& layer = job.layer;
  if (layer.blocks[job.index].taps != nullptr) return listed<Sums, Mode>(job);
  with_constant<1, 2>(layer.filter_width / 2, [&]<int Radius>() GANNET_INLINE {
    with_constant<1, 2>(layer.stride, [&]<int Stride>() GANNET_INLINE {
      with_constant<0, Sums::pack - 1>(layer.left_padding % Sums::pack, [&]<int Skew>() GANNET_INLINE {
        if constexpr (Sums::pack == 1) {
          if (job.rows.bare_width != 0) return unrolled<Sums, Mode, 2 * Radius + 1, Stride, Skew, true>(job);
        }
        unrolled<Sums, Mode, 2 * Radius + 1, Stride, Skew, false>(job);
      });
    });
  });
}

}  // namespace

template <class Sums>
void depthwise(const DepthwiseLayer& layer, const Rows& rows) {
  for (Index block = 0; block < layer.output.blocks; ++block) {
    with_rounding<Sums>(layer.blocks[block].rounding,
                        [&]<Rounding Mode>() GANNET_INLINE { block_rows<Sums, Mode>({layer, rows, block}); });
  }
}

template void depthwise<RealSums>(const DepthwiseLayer&, const Rows&);
template void depthwise<IntegerSums>(const DepthwiseLayer&, const Rows&);
#if GANNET_HAS_BYTE_DOT
template void depthwise<WideSums>(const DepthwiseLayer&, const Rows&);
#endif

}  // namespace gannet::cpu::GANNET_TARGET
