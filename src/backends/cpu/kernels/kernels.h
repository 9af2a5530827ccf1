// The entry points of one build of the kernels. The tables in `Isa` describe them.
#pragma once

#include "backends/cpu/kernels/sums.h"

namespace gannet::cpu::GANNET_TARGET {

/// A tile's sums, one vector of weights for each of its blocks, and an input fill the registers.
inline constexpr int tile_pixels = vector_registers == 32 ? 8 : 6;
inline constexpr int tile_blocks = vector_registers == 32 ? 3 : 2;
/// Floats need no register for a product, so three blocks of fewer pixels fit too.
template <class Sums>
inline constexpr int last_panel_blocks = Sums::pack == 1 ? 3 : tile_blocks;

template <class Sums>
void dense(const DenseLayer& layer, const Rows& rows);
template <class Sums>
void depthwise(const DepthwiseLayer& layer, const Rows& rows);
template <class Sums>
void winograd(const WinogradLayer& layer, const Rows& rows);
void short_dense(const DenseLayer& layer, const Rows& rows);
void sparse(const SparseLayer& layer, const Rows& rows);
template <int Pack, class Element>
void import_plain(const RowFormat& format, const std::byte* from, std::byte* to);
template <int Pack, class Element>
void import_stacked(const RowFormat& format, const std::byte* from, std::byte* to);
template <int Pack>
void export_interleaved(const RowFormat& format, const std::byte* from, std::byte* to);
void export_wide(const RowFormat& format, const WideScalings& shared, const std::byte* from, std::byte* to);
template <int Pack>
void seal_stacked(Index width, Index blocks, std::uint8_t zero, std::byte* row);

void real_unary(const Unary& op, const float* in, float* out, Index count);
void real_clamp(const Activation& activation, const float* in, float* out, Index count);
void real_binary(const Binary& op, const Pairs& pairs);
void add_narrow_rows(const float* narrow, Index width, float* wide, Index step, Index count);

void real_softmax(const Softmax& op, const Lines& lines);
void layer_norm(const LayerNorm& op, const float* gain, const float* bias, const Lines& lines);
void l2_normalize(const Lines& lines);
std::int64_t wide_exponentials(const Scaling& to_curve, const std::int16_t* knots, const Lines& lines);
void wide_shares(std::int32_t factor, int shift, std::byte* elements, Index count);
std::int64_t sum_of_squares(std::int32_t zero_point, const Lines& lines);
void fold_lines(PoolRow::Kind kind, const Lines& lines);
void find_extremes(bool largest, Index inner, const Lines& lines);

void plain_binary(const PlainBinary& op, const Pairs& pairs);
void compare(const Comparison& op, const Pairs& pairs);
void cast(DataType from, DataType to, const std::byte* in, std::byte* out, Index count);
void transpose(const Transposition& shared);

void quantized_binary(const QuantizedBinary& op, const Pairs& pairs);
void scale_lines(const LineScaling* scalings, const ByteResult& result, const Lines& shared);
void lookup(const std::byte* table, const std::byte* in, std::byte* out, Index count);
void flip_bytes(const std::byte* in, std::byte* out, Index count);
void quantize(const Affine& affine, const float* in, std::byte* out, Index count);
void dequantize(const Affine& affine, const std::byte* in, float* out, Index count);

void real_pool(const PoolRow& row);
void integer_pool(const PoolRow& row);
void real_resize(const ResizeRow<float>& row);
void uint8_resize(const ResizeRow<float>& row);
void int8_resize(const ResizeRow<std::int32_t>& row);
void int16_resize(const ResizeRow<std::int32_t>& row);

template <class Sums>
void product(const Product& shared);
template <class Sums>
void panel_product(const PanelProduct& shared);
template <class Sums>
Index peak(Index turns);
DynamicQuantization::Range range_of(const float* values, Index count);
void quantize_row(float inverse_scale, std::int32_t zero_point, Index pack, const float* in, std::byte* out,
                  Index count);
void scale_sums(const HybridSums& shared, const std::byte* sums, float* out, Index channels, Index rows);
void round_sums(const ChannelScalings& channels, const ByteResult& result, const std::byte* sums,
                std::byte* out, Index count);

void integer_lstm(const IntegerCell& cell, const CellStep& step);
void real_lstm(const RealCell& job, const CellStep& step);
void squash_sum(Squash kind, const float* a, const float* b, float* out, Index count);
void blend(const float* keep, const float* other, float* state, Index count);

}  // namespace gannet::cpu::GANNET_TARGET
