// What the convolution kernels are given. It is plain data, because it crosses from code built for any
// processor into code built for one instruction set.
//
// The kernels think in 32-bit words. A word holds `pack` elements: one float; or two int16, each a stored
// value less its zero point; or, where the processor has a dot product of bytes, four bytes. One
// instruction multiplies a word by a word of weights and adds the products to a sum.
//
// A block is as many channels as a vector has words. A group is `pack` neighbouring pixels. Between the
// layers of a chain, a row is a list of groups, and each group a list of blocks, one vector each.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gannet/shape.h"

namespace gannet::cpu {

inline constexpr Index word_bytes = 4;

/// The order of the elements in one vector of a row. For floats the two are the same.
enum class Arrangement : std::uint8_t {
  /// A word holds `pack` channels of one pixel, and the group's pixels alternate. A pointwise layer
  /// broadcasts such words.
  Interleaved,
  /// A word holds one channel of the group's pixels. A depthwise layer multiplies such words by taps.
  Stacked,
  /// For `LayerKernels::on_bytes`. Each 16 bytes start with a word of four channels for each of two pixels.
  Bytes,
};

/// How sums become elements.
enum class Rounding : std::uint8_t {
  /// Floats: there is none.
  None,
  /// Two multiply-adds, or a short integer sequence, for results whose negative values are all clamped away.
  /// With four elements to a word, the clamp is also the whole range of a byte.
  Rectified,
  /// Two multiply-adds, with a choice of offset by sign.
  Signed,
  /// The integer sequence, which suits every multiplier.
  Integer,
  /// One float product, rounded to the nearest integer: `RoundingRule::TiesToEven`.
  Even,
  /// The sums stay as they are. A group is then `pack` pixels, each a list of blocks.
  Sums,
};

/// Each block has one vector of each constant, in this order. Integer rounding reuses the slots.
enum Constant : std::uint8_t {
  bias_slot = 0,
  high_slot = 1,
  low_slot = 2,
  offset_slot = 3,
  negative_offset_slot = 4,
  constants_per_block = 5,
  factor_slot = high_slot,
  mantissa_slot = high_slot,
  left_shift_slot = low_slot,
  right_shift_slot = offset_slot,
};

struct LayerOutput {
  const std::byte* constants;
  Arrangement arrangement;
  Index blocks;
  /// The element that stands for zero, and the clamp, for integers.
  std::int16_t zero, min, max;
  float real_min, real_max;
};

/// Output rows to compute. Row `r` reads `inputs[r * window_rows]` and the `window_rows - 1` after it.
struct Rows {
  const std::byte* const* inputs;
  std::byte* const* outputs;
  Index count;
  Index window_rows;
  Index width;
  std::byte* scratch;
  /// If not zero, the input rows have this many pixels and no padding. See `PackedLayer::pads_columns`.
  Index bare_width = 0;
  /// An input row with this address is padding whose elements are all zero. It may be null.
  const std::byte* zeros = nullptr;
};

/// Words of input that a panel multiplies by its next weights.
struct Run {
  std::int32_t row;
  /// In bytes from the output pixel's position in that row.
  std::int32_t offset;
  std::int32_t words;
};

/// The weights of a few blocks of output channels: for each word of each run, one vector for each block.
struct Panel {
  const std::byte* weights;
  const Run* runs;
  Index run_count;
  Index first_block;
  Index blocks;
  Rounding rounding;
};

struct DenseLayer {
  const Panel* panels;
  Index panel_count;
  /// Bytes of input between output groups, between the pixels of a group, and between the words of a run.
  Index group_step, pixel_step, word_step;
  LayerOutput output;
};

/// The limits of a dense layer on `LayerKernels::on_bytes`. The words of its runs need not be neighbours, so
/// each has a `Run` of its own, with the length of the whole.
struct ShortDense {
  /// In a run.
  static constexpr int most_words = 5;
  /// The most that are computed at once.
  static constexpr Index pixels = 64;
  /// Its scratch memory holds their sums, then a pointer for each of them and each row of the window.
  static constexpr Index sum_vectors = 2 * (pixels + 1);
};

/// A vector of input that a depthwise block multiplies by its next vector of weights.
struct Tap {
  std::int32_t row;
  /// In groups from the output group's position in that row.
  std::int32_t group;
};

/// The widths of the square depthwise filters that have unrolled kernels, at strides 1 and 2.
constexpr bool is_unrolled_width(Index width) { return width == 3 || width == 5; }

/// Three taps fit in a word of four. When they straddle two words, the kernel joins the halves it needs,
/// and the weights wrap around.
constexpr bool wraps_taps(Index width, Index pack) { return width == 3 && pack == 4; }

/// The most words that one filter row touches.
constexpr Index words_per_filter_row(Index width, Index pack) {
  return wraps_taps(width, pack) ? 1 : (width + 2 * pack - 2) / pack;
}

struct DepthwiseBlock {
  /// With `taps`, one vector for each. Without, the unrolled kernel's: for each filter row, for each
  /// position in a word at which the row can start, `words_per_filter_row` vectors.
  const std::byte* weights;
  /// For each pixel of a group in turn, `tap_counts[pixel]` taps.
  const Tap* taps;
  std::int32_t tap_counts[4];
  Rounding rounding;
};

struct DepthwiseLayer {
  const DepthwiseBlock* blocks;
  Index filter_width, stride, left_padding;
  LayerOutput output;
};

/// The depthwise kernels may read, and ignore, the input of up to this many output pixels past a row.
inline constexpr Index depthwise_overrun = 8;

/// A 3x3 filter at stride 1, as Winograd's F(4x4, 3x3): 36 products give a tile of 16 pixels. Its input is
/// plain rows, padded to whole tiles. For each of the 36, a panel has one vector for each word and block.
struct WinogradLayer {
  static constexpr Index tile = 4, span = 6, products = span * span;
  /// The most tiles that are transformed at once.
  static constexpr Index batch = 24;

  /// The polynomials are evaluated at 0, infinity, and plus and minus these. For floats they are the points
  /// that lose the fewest bits.
  struct Points {
    float near, far;
  };

  static constexpr Points real_points{0.625F, 1.5F}, integer_points{1, 2};
  /// Integer weights are scaled by this on each axis, to be whole; but those at infinity by `infinity_gain`
  /// less, to fit 16 bits.
  static constexpr int gain = 24, infinity_gain = 4;

  const Panel* panels;
  Index panel_count;
  Index channels;
  /// The transformed inputs of one tile for one product: in words, and in bytes of whole vectors.
  Index words, tile_bytes;
  /// Between the inputs of two products. The sums follow them all in the scratch memory.
  Index product_bytes;
  LayerOutput output;
};

/// A pointwise float layer, as lists of the weights that are not zero.
struct SparseLayer {
  /// One weight for each of two neighbouring output channels. The shorter list is padded with zeros.
  struct Pair {
    float values[2];
    std::int32_t inputs[2];
  };

  static constexpr int most_vectors = 6;
  /// The output channels that are transposed at once.
  static constexpr Index batch = 32;

  const Pair* weights;
  /// Channels, and floats from one pixel to the next.
  Index inputs, input_step;
  /// The most vectors of pixels in a tile.
  Index tile_vectors;
  LayerOutput output;
};

/// Turns the int32 sums of an int16 layer to results: ((sum * mantissa + offset) >> shift) - excess. It is
/// all unsigned, as AVX2 cannot shift a signed 64-bit number. The 64-bit arrays hold each block's even
/// channels, then its odd ones.
struct WideScalings {
  const std::int32_t* mantissas;
  const std::uint64_t* offsets;
  const std::uint64_t* shifts;
  const std::int32_t* excesses;
  /// A long sum comes in this many parts, each a list of blocks, so that none overflows.
  Index parts;
  /// The first ones count 256 times.
  Index high_parts;
  std::int32_t min, max;
};

/// One row of a dense tensor, at the start or the end of a chain.
struct RowFormat {
  Index width;
  Index channels;
  Index blocks;
  /// 0x80 for int8, so that the exclusive or gives an unsigned byte; and the zero point of that byte.
  std::uint8_t flip, zero_point;
  /// Where the blocks of a stacked row start.
  Index first_channel = 0;
};

using RowFunction = void (*)(const RowFormat&, const std::byte* from, std::byte* to);

struct LayerKernels {
  /// Elements in a word.
  Index pack;
  /// The most blocks in a panel; and in the last of a dense layer, which saves a slow panel of one block.
  Index tile_blocks, last_panel_blocks;
  /// The words that one step of a dense layer takes from each pixel. A channel's weights for them lie
  /// together.
  Index dense_words;
  /// 0x80 if the bytes of a word are signed, and so have their top bit flipped. Otherwise zero.
  std::uint8_t byte_flip;
  /// Whether `Rounding::Rectified` and `Rounding::Signed` are in float, and need the rounding mode set
  /// downward.
  bool rounds_in_float;

  /// If not null, a dense layer with small weights can read bytes in place of int16, and give the same rows.
  /// These have only `dense` and `import_plain`. See `chains/short_runs.h`.
  const LayerKernels* on_bytes;

  void (*dense)(const DenseLayer&, const Rows&);
  void (*depthwise)(const DepthwiseLayer&, const Rows&);
  /// Null for int16 input.
  void (*winograd)(const WinogradLayer&, const Rows&);
  /// Null for integers.
  void (*sparse)(const SparseLayer&, const Rows&);
  /// Elements in the tensor's own order, for a dense layer.
  RowFunction import_plain;
  RowFunction import_stacked;
  RowFunction export_interleaved;
  void (*export_wide)(const RowFormat&, const WideScalings&, const std::byte* from, std::byte* to);
  /// Sets the pixels past the width, in the last group of a stacked row, to the element `zero`.
  void (*seal_stacked)(Index width, Index blocks, std::uint8_t zero, std::byte* row);
};

}  // namespace gannet::cpu
