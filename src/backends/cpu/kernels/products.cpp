// A matrix times a few rows, and the conversions on either side of that.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/real_math.h"
#include "backends/cpu/kernels/tile.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// The weights of one block for one word.
template <class Sums>
constexpr Index block_bytes = Sums::pack == 2 ? vector_bytes / 2 : vector_bytes;

template <class Sums>
HWY_INLINE I32 load_weights(const std::byte* from) {
  if constexpr (Sums::pack == 2) {
    return hn::BitCast(
        i32, hn::PromoteTo(i16, load(hn::Rebind<std::int8_t, hn::ScalableTag<std::int16_t>>{}, from)));
  } else {
    return load(i32, from);
  }
}

template <class Sums, int Rows, int Blocks>
HWY_INLINE void product_tile(const Product& job, Index panel, Index first_block, Index first_row) {
  constexpr Index step = panel_blocks * block_bytes<Sums>;
  const Index offset = (panel * panel_blocks + first_block) * vector_bytes;
  const Index row_bytes = job.row_bytes;
  const std::byte* weights = job.weights + panel * job.words * step + first_block * block_bytes<Sums>;
  const std::byte* const last = weights + job.words * step;
  const std::byte* input = job.rows + first_row * row_bytes;
  typename Sums::Vector sums[Rows][Blocks];
  start_tile(
      sums, [&](int block) GANNET_INLINE { return Sums::start(job.biases + offset + block * vector_bytes); });
  do {
    add_products<Sums>(
        sums, [&](int row) GANNET_INLINE { return input + row * row_bytes; },
        [&](int block) GANNET_INLINE { return load_weights<Sums>(weights + block * block_bytes<Sums>); });
    input += word_bytes;
    weights += step;
  } while (weights != last);
  const Index width = job.panels * panel_blocks * vector_bytes;
  store_tile<Sums>(sums, job.sums + first_row * width + offset, width);
}

template <class Sums, int Rows>
HWY_NOINLINE void product_tiles(const Product& job, Index panel, Index first_row) {
  constexpr int blocks = (Rows + 1) * panel_blocks + 2 <= vector_registers ? panel_blocks : panel_blocks / 2;
  for (Index block = 0; block < panel_blocks; block += blocks)
    product_tile<Sums, Rows, blocks>(job, panel, block, first_row);
}

}  // namespace

template <class Sums>
void product(const Product& shared) {
  constexpr int most_rows = 6;
  const Product job = shared;
  for (Index i = job.first_panel; i < job.last_panel; ++i) {
    const Index panel = job.backwards ? job.first_panel + job.last_panel - 1 - i : i;
    if (job.count == 1) {
      product_tile<Sums, 1, panel_blocks>(job, panel, 0, 0);
      continue;
    }
    for (Index row = 0; row < job.count; row += most_rows) {
      with_constant<1, most_rows>(smaller(job.count - row, most_rows), [&]<int Rows>() GANNET_INLINE {
        product_tiles<Sums, Rows>(shared, panel, row);
      });
    }
  }
}

template void product<RealSums>(const Product&);
template void product<IntegerSums>(const Product&);

DynamicQuantization::Range range_of(const float* values, Index count) {
  F32 low = hn::Zero(f32);
  F32 high = low;
  // Zero, unless a value is not finite.
  auto poison = hn::Zero(i32);
  for (Index i = 0; i < count; i += lanes) {
    const F32 x = load_until(f32, values + i, values + count);
    low = hn::Min(low, x);
    high = hn::Max(high, x);
    poison |= hn::BitCast(i32, x * hn::Zero(f32));
  }
  const F32 taint = hn::SumOfLanes(f32, hn::BitCast(f32, poison));
  return {hn::GetLane(hn::MinOfLanes(f32, low) + taint), hn::GetLane(hn::MaxOfLanes(f32, high) + taint)};
}

void quantize_row(float inverse_scale, std::int32_t zero_point, Index pack, const float* in, std::byte* out,
                  Index count) {
  const auto stored = [=](F32 x) GANNET_INLINE {
    return round_away(RealClamp{-128, 127}(x * real(inverse_scale) + real(static_cast<float>(zero_point))));
  };
  if (pack == 4) {
    ByteWriter{{byte_flip, 128, 0, 255}}(f32, in, in + count, out, out + count, count, stored);
  } else {
    map(f32, in, reinterpret_cast<std::int16_t*>(out), count,
        [=](F32 x) { return hn::DemoteTo(half_i16, stored(x) - hn::Set(i32, zero_point)); });
  }
}

void scale_sums(const HybridSums& shared, std::byte* sums, Index count, Index rows) {
  const HybridSums job = shared;
  const RealClamp clamp{job.activation.min, job.activation.max};
  for (Index i = 0; i < count; i += lanes, sums += vector_bytes) {
    const I32 excess = load(i32, job.weight_totals + i) * hn::Set(i32, job.zero);
    const F32 scale = load(f32, job.channel_scales + i) * real(job.scale);
    const F32 bias = load(f32, job.biases + i);
    for (Index row = 0; row < rows; ++row) {
      std::byte* sum = sums + row * count * word_bytes;
      store(clamp(hn::ConvertTo(f32, load(i32, sum) - excess) * scale + bias), sum);
    }
  }
}

void round_sums(const ChannelScalings& channels, const ByteResult& result, const std::byte* sums,
                std::byte* out, Index count) {
  const ByteNarrower narrow{result};
  for (Index i = 0; i < count; i += lanes, sums += vector_bytes) {
    if (channels.factors != nullptr) {
      const F32 steps = hn::ConvertTo(f32, load(i32, sums)) * load(f32, channels.factors + i);
      store_until(narrow(hn::NearestInt(steps)), out + i, out + count);
      continue;
    }
    const Multipliers scale{load(i32, channels.mantissas + i), load(i32, channels.left_shifts + i),
                            load(i32, channels.right_shifts + i)};
    store_until(narrow(scale(load(i32, sums))), out + i, out + count);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
