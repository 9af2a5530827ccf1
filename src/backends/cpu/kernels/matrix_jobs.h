// What the kernels for matrix-vector products and recurrent cells are given. Such products are bound by
// reading the weights, so integer weights are bytes on every instruction set.
#pragma once

#include "backends/common/hybrid.h"
#include "backends/cpu/kernels/layer_jobs.h"
#include "backends/cpu/kernels/tensor_jobs.h"

namespace gannet::cpu {

/// The blocks of output channels in one panel of a matrix.
inline constexpr Index panel_blocks = 4;

/// sums = biases + weights * row, for each of `count` rows of words.
struct Product {
  /// For each panel, for each word of a row, the weights of each block.
  const std::byte* weights;
  const std::byte* biases;
  Index words;
  Index panels;
  const std::byte* rows;
  Index row_bytes;
  Index count;
  /// Each row of sums is as wide as all the panels.
  std::byte* sums;
  Index first_panel, last_panel;
  /// Starts from the last panel, which an earlier product left in cache.
  bool backwards;
};

/// sums = rows * weights, for many rows and at most `tile_blocks` blocks, in floats or in pairs of int16.
struct PanelProduct {
  const std::byte* rows;
  Index row_bytes, count, words;
  /// For each word, a vector for each block. What follows them is fetched ahead.
  const std::byte* weights;
  Index weight_step, blocks;
  std::byte* sums;
  Index sum_step;
};

/// Turns integer sums to floats: (sum - zero * weight total) * scale * channel scale + bias.
struct HybridSums {
  const std::int32_t* weight_totals;
  const float* channel_scales;
  const float* biases;
  std::int32_t zero;
  float scale;
  Activation activation{};
};

/// Arrays with an entry for each channel.
struct ChannelScalings {
  const std::int32_t* mantissas;
  const std::int32_t* left_shifts;
  const std::int32_t* right_shifts;
  /// Null unless ties go to even, in which case they replace the rest.
  const float* factors;
};

/// The arrays of a cell, and those that its step is given, may be read two vectors past `cells`.
struct IntegerCell {
  struct Gate {
    Scaling input, recurrent, peephole, norm;
    std::int32_t least_variance;
    const std::int16_t* peephole_weights;
    const std::int16_t* norm_weights;
    const std::int32_t* norm_biases;
  };

  Gate gates[Lstm::gate_count];
  Index cells;
  /// From one gate's sums to the next's.
  Index stride;
  std::size_t first_gate;
  bool is_basic;
  int cell_integer_bits;
  std::int16_t cell_min, cell_max;
  Scaling hidden_scaling;
  ByteResult hidden;
};

struct RealCell {
  struct Gate {
    const float* peephole_weights;
    const float* norm_weights;
    const float* norm_biases;
  };

  Gate gates[Lstm::gate_count];
  Index cells;
  Index stride;
  std::size_t first_gate;
  Squash squash;
  Activation clip;
};

/// One step of one batch entry. It may write two vectors past the ends of `cell` and `hidden`.
struct CellStep {
  const std::byte* input_sums;
  std::byte* recurrent_sums;
  std::byte* cell;
  std::byte* hidden;
  /// Four times the size of `cell`.
  std::byte* scratch;
};

struct MatrixKernels {
  void (*real_product)(const Product&);
  void (*integer_product)(const Product&);
  void (*real_panel)(const PanelProduct&);
  void (*wide_panel)(const PanelProduct&);
  /// From bytes to int16, as `import_plain` and `import_stacked`.
  RowFunction widen_plain, widen_stacked;
  /// The multiply-adds of a loop that does nothing else, which it runs `turns` times.
  Index (*real_peak)(Index turns);
  Index (*integer_peak)(Index turns);

  DynamicQuantization::Range (*range_of)(const float* values, Index count);
  /// Writes `pack` elements to a word: int16 less the zero point, or bytes as the integer kernels take them.
  void (*quantize_row)(float inverse_scale, std::int32_t zero_point, Index pack, const float* in,
                       std::byte* out, Index count);
  /// Each row of sums is whole vectors.
  void (*scale_sums)(const HybridSums&, const std::byte* sums, float* out, Index channels, Index rows);
  void (*round_sums)(const ChannelScalings&, const ByteResult&, const std::byte* sums, std::byte* out,
                     Index count);

  void (*integer_lstm)(const IntegerCell&, const CellStep&);
  void (*real_lstm)(const RealCell&, const CellStep&);
  /// These two work in whole vectors. out = squash(a + b).
  void (*squash_sum)(Squash, const float* a, const float* b, float* out, Index count);
  /// state = keep * state + (1 - keep) * other.
  void (*blend)(const float* keep, const float* other, float* state, Index count);
};

}  // namespace gannet::cpu
