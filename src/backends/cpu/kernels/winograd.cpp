// 3x3 convolution with a quarter of the multiplications.
//
// In integers it is exact. The transformed inputs and weights fit int16, and everything after them is modulo
// 2^32, where the result is 24 * 24 times the true sum. That is 64 * 9, and 9 has an inverse, so a product
// and a shift recover any sum below 2^25. `pack_winograd.cpp` checks those bounds.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

constexpr int tile = WinogradLayer::tile;
constexpr int span = WinogradLayer::span;

// Unsigned, so that they wrap; and the compiler's own types, so that it turns constant factors into shifts.
using Halves = std::uint16_t __attribute__((vector_size(vector_bytes)));
using Words = std::uint32_t __attribute__((vector_size(vector_bytes)));

HWY_INLINE F32 scaled_add(float factor, F32 x, F32 y) { return hn::MulAdd(hn::Set(f32, factor), x, y); }

HWY_INLINE F32 scaled(float factor, F32 x) { return hn::Set(f32, factor) * x; }

template <class V>
HWY_INLINE V scaled(float factor, V x) {
  return x * static_cast<std::remove_cvref_t<decltype(x[0])>>(static_cast<int>(factor));
}

template <class V>
HWY_INLINE V scaled_add(float factor, V x, V y) {
  return factor < 0 ? y - scaled(-factor, x) : y + scaled(factor, x);
}

template <class V>
constexpr bool is_real = std::is_same_v<V, F32>;

template <class V>
constexpr WinogradLayer::Points points =
    is_real<V> ? WinogradLayer::real_points : WinogradLayer::integer_points;

/// One axis of the input transform: six values `in(i)` to six calls `out(i, value)`.
template <class V, class In, class Out>
HWY_INLINE void evaluate(const In& in, const Out& out) {
  constexpr float a = points<V>.near;
  constexpr float b = points<V>.far;
  const V d[span] = {in(0), in(1), in(2), in(3), in(4), in(5)};
  const V near_even = scaled_add(-b * b, d[2], d[4]);
  const V near_odd = scaled_add(-b * b, d[1], d[3]);
  const V far_even = scaled_add(-a * a, d[2], d[4]);
  const V far_odd = scaled_add(-a * a, d[1], d[3]);
  out(0, scaled_add(-b * b, scaled_add(-a * a, d[0], d[2]), far_even));
  out(1, scaled_add(a, near_odd, near_even));
  out(2, scaled_add(-a, near_odd, near_even));
  out(3, scaled_add(b, far_odd, far_even));
  out(4, scaled_add(-b, far_odd, far_even));
  out(5, scaled_add(-b * b, far_odd, scaled_add(-a * a, d[3], d[5])));
}

/// One axis of the output transform: six values to four.
template <class V, class In, class Out>
HWY_INLINE void interpolate(const In& in, const Out& out) {
  constexpr float a = points<V>.near;
  constexpr float b = points<V>.far;
  const V near_even = in(1) + in(2);
  const V near_odd = in(1) - in(2);
  const V far_even = in(3) + in(4);
  const V far_odd = in(3) - in(4);
  const V last = is_real<V> ? in(5) : scaled(WinogradLayer::infinity_gain, in(5));
  out(0, in(0) + near_even + far_even);
  out(1, scaled_add(b, far_odd, scaled(a, near_odd)));
  out(2, scaled_add(b * b, far_even, scaled(a * a, near_even)));
  out(3, scaled_add(b * b * b, far_odd, scaled_add(a * a * a, near_odd, last)));
}

template <int Pack>
HWY_INLINE auto load_inputs(const std::byte* from) {
  if constexpr (Pack == 1) {
    return load(f32, from);
  } else if constexpr (Pack == 2) {
    return reinterpret_cast<Halves>(load(i16, from).raw);
  } else {
    return reinterpret_cast<Halves>(
        hn::PromoteTo(i16, load(hn::Rebind<std::uint8_t, decltype(i16)>{}, from)).raw);
  }
}

/// The corner of a tile, which moves along the rows.
struct Corner {
  Index y = 0, x = 0;

  HWY_INLINE void advance(Index width) {
    x += tile;
    if (x < width) return;
    x = 0;
    y += tile;
  }
};

template <int Pack>
HWY_NOINLINE void transform_inputs(const WinogradLayer& layer, const Rows& rows, Corner at, Index count) {
  using V = decltype(load_inputs<Pack>(nullptr));
  const Index pixel_bytes = layer.channels * word_bytes / Pack;
  const Index product_bytes = layer.product_bytes;
  const Index tile_bytes = layer.tile_bytes;
  std::byte* to = rows.scratch;
  for (; count > 0; --count, at.advance(rows.width)) {
    const std::byte* lines[span];
    GANNET_UNROLL for (int i = 0; i < span; ++i) {
      // Rows past the last window repeat its last row. They reach only outputs that are dropped.
      const Index window = smaller(at.y + i, rows.count - 1);
      lines[i] = rows.inputs[window * 3 + smaller(at.y + i - window, 2)] + at.x * pixel_bytes;
    }
    for (Index offset = 0; offset < tile_bytes; offset += vector_bytes, to += vector_bytes) {
      V middle[span][span];
      const Index from = Pack == 4 ? offset / 2 : offset;
      GANNET_UNROLL for (int x = 0; x < span; ++x) {
        evaluate<V>([&](int y) GANNET_INLINE { return load_inputs<Pack>(lines[y] + from + x * pixel_bytes); },
                    [&](int y, V value) GANNET_INLINE { middle[y][x] = value; });
      }
      std::byte* next = to;
      for (const auto& line : middle) {
        evaluate<V>([&](int x) GANNET_INLINE { return line[x]; },
                    [&](int x, V value)
                        GANNET_INLINE { std::memcpy(next + x * product_bytes, &value, vector_bytes); });
        next += span * product_bytes;
      }
    }
  }
}

/// A tile's sums lie together: for each product, a vector for each block.
constexpr Index sum_bytes = tile_blocks * vector_bytes;

template <class Sums, Rounding Mode>
HWY_NOINLINE void transform_sums(const WinogradLayer& layer, const Rows& rows, Corner at, Index count,
                                 const std::byte* sums, Index block) {
  constexpr int pack = Sums::pack;
  using V = std::conditional_t<pack == 1, F32, Words>;
  const std::byte* constants = layer.output.constants + block * block_constant_bytes;
  const Finisher<Mode, pack> finish{layer.output, constants};
  const auto bias = Sums::start(constants);
  const Index out_step = layer.output.blocks * group_bytes(Mode, pack);
  for (; count > 0;
       --count, at.advance(rows.width), sums += WinogradLayer::products * sum_bytes + vector_bytes) {
    V middle[tile][span];
    GANNET_UNROLL for (int x = 0; x < span; ++x) {
      interpolate<V>(
          [&](int y) GANNET_INLINE { return *reinterpret_cast<const V*>(sums + (y * span + x) * sum_bytes); },
          [&](int y, V value) GANNET_INLINE { middle[y][x] = value; });
    }
    for (Index y = 0; y < smaller(tile, rows.count - at.y); ++y) {
      typename Sums::Vector results[tile];
      interpolate<V>([&](int x) GANNET_INLINE { return middle[y][x]; },
                     [&](int x, V value) GANNET_INLINE {
                       if constexpr (pack == 1) {
                         results[x] = value + bias;
                       } else {
                         constexpr std::uint32_t inverse_of_nine = 0x38E38E39;
                         const I32 product = from_totals(reinterpret_cast<Totals>(value * inverse_of_nine));
                         results[x] = to_totals(hn::ShiftRight<6>(product) + from_totals(bias));
                       }
                     });
      store_groups<pack>(finish, results, rows.width - at.x,
                         rows.outputs[at.y + y] + at.x / pack * out_step + block * vector_bytes, out_step);
    }
  }
}

}  // namespace

template <class Sums>
void winograd(const WinogradLayer& layer, const Rows& rows) {
  constexpr Index products = WinogradLayer::products;
  std::byte* const sums = rows.scratch + products * layer.product_bytes;
  Corner at;
  for (Index left = (rows.count + tile - 1) / tile * ((rows.width + tile - 1) / tile); left > 0;) {
    // The last two batches share what is left.
    const Index most =
        left < WinogradLayer::batch * 3 / 2 ? WinogradLayer::batch - tile_pixels : WinogradLayer::batch;
    const Index count = left <= WinogradLayer::batch ? left : most;
    transform_inputs<Sums::pack>(layer, rows, at, count);
    for (const Panel* panel = layer.panels; panel != layer.panels + layer.panel_count; ++panel) {
      PanelProduct job{rows.scratch,
                       layer.tile_bytes,
                       count,
                       layer.words,
                       panel->weights,
                       panel->blocks * vector_bytes,
                       panel->blocks,
                       sums,
                       products * sum_bytes + vector_bytes};
      for (Index product = 0; product < products; ++product) {
        panel_product<std::conditional_t<Sums::pack == 1, RealSums, WideSums>>(job);
        job.rows += layer.product_bytes;
        job.weights += layer.words * job.weight_step;
        job.sums += sum_bytes;
      }
      with_rounding<Sums>(panel->rounding, [&]<Rounding Mode>() GANNET_INLINE {
        for (Index block = 0; block < panel->blocks; ++block)
          transform_sums<Sums, Mode>(layer, rows, at, count, sums + block * vector_bytes,
                                     panel->first_block + block);
      });
    }
    for (Index i = 0; i < count; ++i, --left) at.advance(rows.width);
  }
}

template void winograd<RealSums>(const WinogradLayer&, const Rows&);
template void winograd<IntegerSums>(const WinogradLayer&, const Rows&);

}  // namespace gannet::cpu::GANNET_TARGET
