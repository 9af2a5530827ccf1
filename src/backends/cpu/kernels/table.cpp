#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

#ifdef GANNET_HAS_SHORT_DOT
constexpr LayerKernels byte_layers = [] {
  LayerKernels kernels{};
  kernels.pack = 4;
  kernels.dense_words = 1;
  kernels.dense = short_dense;
  kernels.import_plain = import_plain<4, std::byte>;
  return kernels;
}();
constexpr const LayerKernels* on_bytes = &byte_layers;
#else
constexpr const LayerKernels* on_bytes = nullptr;
#endif

template <class Sums, class Element>
constexpr LayerKernels layer_kernels() noexcept {
  constexpr bool is_wide = sizeof(Element) == 2;
  // Layers on int16 use neither Winograd's method nor the plain export.
  using Usual = std::conditional_t<is_wide, IntegerSums, Sums>;
  return {
      .pack = Sums::pack,
      .tile_blocks = tile_blocks,
      .last_panel_blocks = last_panel_blocks<Sums>,
      .dense_words = dense_words<Sums>,
      .byte_flip = Sums::pack == 4 ? byte_flip : std::uint8_t{0},
      .rounds_in_float = rounds_in_float && sizeof(Element) == 1,
      .on_bytes = sizeof(Element) == 1 ? on_bytes : nullptr,
      .dense = dense<Sums>,
      .depthwise = depthwise<Sums>,
      // Arm's product of int16 is too slow to gain on its product of bytes.
      .winograd = is_wide || (HWY_ARCH_ARM && Sums::pack == 4) ? nullptr : winograd<Usual>,
      .sparse = Sums::pack == 1 ? sparse : nullptr,
      .import_plain = import_plain<Sums::pack, Element>,
      .import_stacked = import_stacked<Sums::pack, Element>,
      .export_interleaved = export_interleaved<Usual::pack>,
      .export_wide = export_wide,
      .seal_stacked = seal_stacked<Sums::pack>,
  };
}

}  // namespace

extern constinit const Isa isa{
    .name = HWY_STR(GANNET_TARGET),
    .lanes = lanes,
    .real_layers = layer_kernels<RealSums, float>(),
    .integer_layers = layer_kernels<IntegerSums, std::byte>(),
    .wide_layers = layer_kernels<WideSums, std::int16_t>(),
    .tensors =
        {
            .real_unary = real_unary,
            .real_clamp = real_clamp,
            .real_binary = real_binary,
            .add_narrow_rows = add_narrow_rows,
            .real_softmax = real_softmax,
            .layer_norm = layer_norm,
            .l2_normalize = l2_normalize,
            .wide_exponentials = wide_exponentials,
            .wide_shares = wide_shares,
            .sum_of_squares = sum_of_squares,
            .fold_lines = fold_lines,
            .find_extremes = find_extremes,
            .plain_binary = plain_binary,
            .compare = compare,
            .cast = cast,
            .transpose = transpose,
            .quantized_binary = quantized_binary,
            .scale_lines = scale_lines,
            .lookup = lookup,
            .flip_bytes = flip_bytes,
            .quantize = quantize,
            .dequantize = dequantize,
            .real_pool = real_pool,
            .integer_pool = integer_pool,
            .real_resize = real_resize,
            .uint8_resize = uint8_resize,
            .int8_resize = int8_resize,
            .int16_resize = int16_resize,
        },
    .matrices =
        {
            .real_product = product<RealSums>,
            .integer_product = product<IntegerSums>,
            .real_panel = panel_product<RealSums>,
            .wide_panel = panel_product<WideSums>,
            .widen_plain = import_plain<2, std::byte>,
            .widen_stacked = import_stacked<2, std::byte>,
            .real_peak = peak<RealSums>,
            .integer_peak = peak<IntegerSums>,
            .range_of = range_of,
            .quantize_row = quantize_row,
            .scale_sums = scale_sums,
            .round_sums = round_sums,
            .integer_lstm = integer_lstm,
            .real_lstm = real_lstm,
            .squash_sum = squash_sum,
            .blend = blend,
        },
};

}  // namespace gannet::cpu::GANNET_TARGET
