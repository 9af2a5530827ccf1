// A pointwise float layer whose weights are mostly zero. Skipping single weights needs vectors of pixels, and
// not of channels, so each tile of pixels is transposed on its way in and out.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// `count` rows of `width` pixels, from (`row`, `x`).
struct Patch {
  Index row, count, x, width;
};

template <int Vectors>
HWY_NOINLINE void sparse_patch(const SparseLayer& layer, const Rows& rows, const Patch patch) {
  constexpr Index line = Vectors * lanes;
  constexpr Index batch = SparseLayer::batch;
  auto* const results = reinterpret_cast<float*>(rows.scratch);
  float* const inputs = results + batch * line;
  // Leftovers in the unused lanes could be subnormal numbers, which are slow.
  for (Index i = 0; patch.count * patch.width < line && i < layer.inputs; ++i)
    store(hn::Zero(f32), inputs + (i + 1) * line - lanes);
  for (Index y = 0; y < patch.count; ++y) {
    transpose({rows.inputs[patch.row + y] + patch.x * layer.input_step * word_bytes,
               reinterpret_cast<std::byte*>(inputs + y * patch.width), word_bytes, patch.width, layer.inputs,
               layer.input_step, line});
  }

  const RealClamp clamp{layer.output.real_min, layer.output.real_max};
  const Index channels = layer.output.blocks * lanes;
  const SparseLayer::Pair* weights = layer.weights;
  for (Index first = 0; first < channels; first += batch) {
    const Index count = smaller(batch, channels - first);
    for (Index channel = 0; channel < count; channel += 2) {
      // The first pair holds the biases, and the number of pairs that follow.
      const SparseLayer::Pair* const last = weights + 1 + weights->inputs[0];
      F32 sums[2 * Vectors];
      GANNET_UNROLL for (int i = 0; i < 2 * Vectors; ++i) sums[i] =
          hn::Set(f32, weights->values[i / Vectors]);
      while (++weights != last) {
        const auto add = [&](int side) GANNET_INLINE {
          const F32 weight = hn::Set(f32, weights->values[side]);
          const float* input = inputs + weights->inputs[side] * line;
          // An address of two registers would cost each multiply-add another step.
          asm("" : "+r"(input));
          F32* own = sums + Index{side} * Vectors;
          GANNET_UNROLL for (int i = 0; i < Vectors; ++i) own[i] =
              hn::MulAdd(weight, load(f32, input + i * lanes), own[i]);
        };
        add(0);
        add(1);
      }
      GANNET_UNROLL for (int i = 0; i < 2 * Vectors; ++i)
          store(clamp(sums[i]), results + channel * line + i * lanes);
    }
    for (Index y = 0; y < patch.count; ++y) {
      transpose({reinterpret_cast<std::byte*>(results + y * patch.width),
                 rows.outputs[patch.row + y] + (patch.x * channels + first) * word_bytes, word_bytes, count,
                 patch.width, line, channels});
    }
  }
}

}  // namespace

void sparse(const SparseLayer& layer, const Rows& rows) {
  const Index most = layer.tile_vectors * lanes;
  const Index across = (rows.width + most - 1) / most;
  const Index most_rows = across > 1 ? 1 : most / rows.width;
  const Index down = (rows.count + most_rows - 1) / most_rows;
  for (Index i = 0; i < down; ++i) {
    for (Index j = 0; j < across; ++j) {
      const Index row = rows.count * i / down;
      const Index x = rows.width * j / across;
      const Patch patch{row, rows.count * (i + 1) / down - row, x, rows.width * (j + 1) / across - x};
      with_constant<1, SparseLayer::most_vectors>(
          (patch.count * patch.width + lanes - 1) / lanes,
          [&]<int Vectors>() GANNET_INLINE { sparse_patch<Vectors>(layer, rows, patch); });
    }
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
