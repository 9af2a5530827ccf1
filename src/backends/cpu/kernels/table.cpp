#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

template <class Sums>
constexpr LayerKernels layer_kernels{
    .pack = Sums::pack,
    .tile_blocks = tile_blocks,
    .rounds_in_float = rounds_in_float && Sums::pack > 1,
    .dense = dense<Sums>,
    .depthwise = depthwise<Sums>,
    .import_plain = import_plain<Sums::pack>,
    .import_stacked = import_stacked<Sums::pack>,
    .export_interleaved = export_interleaved<Sums::pack>,
    .seal_stacked = seal_stacked<Sums::pack>,
};

}  // namespace

extern constinit const Isa isa{
    .name = HWY_STR(GANNET_TARGET),
    .lanes = lanes,
    .real_layers = layer_kernels<RealSums>,
    .integer_layers = layer_kernels<IntegerSums>,
    .tensors =
        {
            .real_unary = real_unary,
            .real_clamp = real_clamp,
            .real_binary = real_binary,
            .real_softmax = real_softmax,
            .byte_binary = byte_binary,
            .lookup = lookup,
            .flip_bytes = flip_bytes,
            .quantize = quantize,
            .dequantize = dequantize,
            .real_pool = real_pool,
            .byte_pool = byte_pool,
            .real_resize = real_resize,
            .uint8_resize = uint8_resize,
            .int8_resize = int8_resize,
        },
    .matrices =
        {
            .real_product = product<RealSums>,
            .integer_product = product<IntegerSums>,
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
