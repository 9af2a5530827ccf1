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

// As signed integers, the bits of positive floats keep their order, and as unsigned ones, those of negative
// floats reverse it. NaN and infinity come out on top.
DynamicQuantization::Range range_of(const float* values, Index count) {
  auto lowest = hn::Set(u32, 0x80000000);
  I32 highest = hn::Zero(i32);
  const auto include = [&](I32 bits) GANNET_INLINE {
    lowest = hn::Max(lowest, hn::BitCast(u32, bits));
    highest = hn::Max(highest, bits);
  };
  Index at = 0;
  _Pragma("GCC unroll 4") for (; at + lanes <= count; at += lanes) include(load(i32, values + at));
  if (at < count) include(load_until(i32, values + at, values + count));
  const float low = hn::GetLane(hn::BitCast(f32, hn::MaxOfLanes(u32, lowest)));
  const float high = hn::GetLane(hn::BitCast(f32, hn::MaxOfLanes(i32, highest)));
  const float zero_if_finite = low * 0 + high * 0;
  return {low + zero_if_finite, high + zero_if_finite};
}

void quantize_row(float inverse_scale, std::int32_t zero_point, Index pack, const float* in, std::byte* out,
                  Index count) {
  const auto steps = [=](F32 x) GANNET_INLINE {
    return x * real(inverse_scale) + real(static_cast<float>(zero_point));
  };
  if (pack == 4) {
    ByteWriter{{byte_flip, 128, 0, 255}}(f32, in, in + count, out, out + count, count,
                                         [=](F32 x) GANNET_INLINE { return round_away(steps(x)); });
  } else {
    map(f32, in, reinterpret_cast<std::int16_t*>(out), count, [=](F32 x) {
      return hn::DemoteTo(half_i16, round_away(RealClamp{-128, 127}(steps(x))) - hn::Set(i32, zero_point));
    });
  }
}

void scale_sums(const HybridSums& shared, const std::byte* sums, float* out, Index channels, Index rows) {
  const HybridSums job = shared;
  const RealClamp clamp{job.activation.min, job.activation.max};
  const float* end = out + rows * channels;
  // A row's last vector runs into the next row, which is then overwritten.
  for (; out != end; out += channels) {
    for (Index i = 0; i < channels; i += lanes, sums += vector_bytes) {
      I32 sum = load(i32, sums);
      if (job.zero != 0) sum -= load(i32, job.weight_totals + i) * hn::Set(i32, job.zero);
      const F32 scale = load(f32, job.channel_scales + i) * real(job.scale);
      store_until(clamp(to_real(sum) * scale + load(f32, job.biases + i)), out + i, end);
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
