// Bilinear resizing. The two input rows are weighted once, and then each output pixel blends its two columns,
// a vector of channels at a time. A pixel's last vector runs into the next pixel, which is then overwritten.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Calls `visit(offset in bytes of words, upper, lower)` for each vector of the input rows.
template <class D, class Weight, class Visit>
HWY_INLINE void for_each_pair(D d, const ResizeRow<Weight> row, const Visit& visit) {
  constexpr Index size = sizeof(hn::TFromD<D>);
  for (Index at = 0; at < row.input_width * row.channels; at += lanes) {
    visit(at * word_bytes, widen(load_until(d, row.upper + at * size, row.input_end)),
          widen(load_until(d, row.lower + at * size, row.input_end)));
  }
}

/// Stores `blend(column weight, left, right)`, which gets pointers into the scratch memory.
template <Index Size, class Weight, class Blend>
HWY_INLINE void for_each_blend(const ResizeRow<Weight> row, const Blend& blend) {
  const std::byte* end = row.output + row.width * row.channels * Size;
  std::byte* out = row.output;
  const Sample<Weight>* next = row.columns;
  const auto blend_pixels = [&](Index count, Index channels, const auto& put) GANNET_INLINE {
    for (const auto* last = next + count; next != last; ++next, out += row.channels * Size) {
      const Sample<Weight> column = *next;
      const std::byte* left = row.scratch + column.low * row.channels * word_bytes;
      const std::byte* right = row.scratch + column.high * row.channels * word_bytes;
      _Pragma("GCC unroll 4") for (Index at = 0; at < channels; at += lanes)
          put(blend(column.weight, left + at * word_bytes, right + at * word_bytes), out + at * Size);
    }
  };
  const Index vectors = (row.channels + lanes - 1) / lanes;
  const Index near_end = smaller(row.width, (vectors * lanes - 1) / row.channels);
  // The loop over a few channels is unrolled.
  constexpr int many = 5;
  with_constant<1, many>(smaller(vectors, many), [&]<int Vectors>() GANNET_INLINE {
    blend_pixels(row.width - near_end, Vectors < many ? Vectors * lanes : row.channels,
                 [](auto vector, std::byte* to) GANNET_INLINE { store(vector, to); });
  });
  blend_pixels(near_end, row.channels,
               [=](auto vector, std::byte* to) GANNET_INLINE { store_until(vector, to, end); });
}

/// With 10 more fraction bits than `from` and `to`.
HWY_INLINE I32 between(I32 from, I32 to, std::int32_t weight) {
  static_assert(unit_weight == 1 << 10);
  return hn::ShiftLeft<10>(from) + (to - from) * hn::Set(i32, weight);
}

HWY_INLINE F32 between(F32 from, F32 to, float weight) {
  return hn::MulAdd(from, hn::Set(f32, 1 - weight), to * hn::Set(f32, weight));
}

/// Blends the two input rows into the scratch memory.
template <class D, class Weight>
HWY_INLINE void blend_rows(D d, const ResizeRow<Weight>& row) {
  for_each_pair(d, row, [y = row.weight, line = row.scratch](Index at, auto upper, auto lower) GANNET_INLINE {
    store(between(upper, lower, y), line + at);
  });
}

}  // namespace

void real_resize(const ResizeRow<float>& row) {
  blend_rows(f32, row);
  for_each_blend<sizeof(float)>(row,
                                [&](float x, const std::byte* left, const std::byte* right)
                                    GANNET_INLINE { return between(load(f32, left), load(f32, right), x); });
}

// The products and sums are in the reference's order, on which the results depend.
void uint8_resize(const ResizeRow<float>& row) {
  const Index below = row.input_width * row.channels * word_bytes + vector_bytes;
  for_each_pair(quarter_u8, row,
                [=, y = row.weight, line = row.scratch](Index at, I32 upper, I32 lower) GANNET_INLINE {
                  store(to_real(upper) * hn::Set(f32, 1 - y), line + at);
                  store(to_real(lower) * hn::Set(f32, y), line + below + at);
                });
  for_each_blend<1>(row, [=](float x, const std::byte* left, const std::byte* right) GANNET_INLINE {
    const F32 near = hn::Set(f32, 1 - x);
    const F32 far = hn::Set(f32, x);
    const F32 blended = load(f32, left) * near + load(f32, left + below) * near + load(f32, right) * far +
                        load(f32, right + below) * far;
    return hn::U8FromU32(hn::BitCast(u32, truncate(blended + hn::Set(f32, 0.5F))));
  });
}

void int8_resize(const ResizeRow<std::int32_t>& row) {
  blend_rows(quarter_i8, row);
  for_each_blend<1>(row, [&](std::int32_t x, const std::byte* left, const std::byte* right) GANNET_INLINE {
    const I32 sum = between(load(i32, left), load(i32, right), x);
    return hn::DemoteTo(quarter_i8,
                        hn::ShiftRight<20>(sum + hn::Set(i32, 1 << 19) + hn::BroadcastSignBit(sum)));
  });
}

// The sum has 36 bits, so the last ten of each column are blended apart.
void int16_resize(const ResizeRow<std::int32_t>& row) {
  blend_rows(half_i16, row);
  for_each_blend<2>(row, [](std::int32_t x, const std::byte* left, const std::byte* right) GANNET_INLINE {
    const I32 mask = hn::Set(i32, unit_weight - 1);
    const I32 high = between(hn::ShiftRight<10>(load(i32, left)), hn::ShiftRight<10>(load(i32, right)), x);
    const I32 low = between(load(i32, left) & mask, load(i32, right) & mask, x);
    const I32 sign = hn::BroadcastSignBit(high + hn::ShiftRight<10>(low));
    return hn::DemoteTo(half_i16,
                        hn::ShiftRight<10>(high + hn::ShiftRight<10>(low + sign) + hn::Set(i32, 1 << 9)));
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
