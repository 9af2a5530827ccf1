// Bilinear resizing, a vector of channels at a time. A pixel's last vector runs into the next pixel, whose
// result is then overwritten.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Stores `blend(column weight, upper left, lower left, upper right, lower right)` for each vector.
template <class D, class Weight, class Blend>
HWY_INLINE void for_each_blend(D d, const ResizeRow<Weight> row, const Blend& blend) {
  constexpr Index size = sizeof(hn::TFromD<D>);
  const Index pixel_bytes = row.channels * size;
  const std::byte* output_end = row.output + row.width * pixel_bytes;
  for (Index x = 0; x < row.width; ++x) {
    const Sample<Weight> column = row.columns[x];
    for (Index offset = 0; offset < pixel_bytes; offset += lanes * size) {
      const auto at = [&](const std::byte* line, Index pixel) GANNET_INLINE {
        return load_until(d, line + pixel * pixel_bytes + offset, row.input_end);
      };
      store_until(blend(column.weight, at(row.upper, column.low), at(row.lower, column.low),
                        at(row.upper, column.high), at(row.lower, column.high)),
                  row.output + x * pixel_bytes + offset, output_end);
    }
  }
}

/// In the reference's order, on which uint8 results depend.
HWY_INLINE F32 bilinear(float y, float x, F32 a, F32 b, F32 c, F32 d) {
  const F32 down = hn::Set(f32, y);
  const F32 up = hn::Set(f32, 1 - y);
  const F32 right = hn::Set(f32, x);
  const F32 left = hn::Set(f32, 1 - x);
  return a * up * left + b * down * left + c * up * right + d * down * right;
}

}  // namespace

void real_resize(const ResizeRow<float>& row) {
  for_each_blend(f32, row, [y = row.weight](float x, auto... corners) GANNET_INLINE {
    return bilinear(y, x, corners...);
  });
}

void uint8_resize(const ResizeRow<float>& row) {
  for_each_blend(quarter_u8, row, [y = row.weight](float x, auto... corners) GANNET_INLINE {
    const F32 blended = bilinear(y, x, hn::ConvertTo(f32, hn::PromoteTo(i32, corners))...);
    return hn::DemoteTo(quarter_u8, hn::ConvertTo(i32, blended + hn::Set(f32, 0.5F)));
  });
}

void int8_resize(const ResizeRow<std::int32_t>& row) {
  const hn::Rebind<std::int8_t, hn::ScalableTag<std::int32_t>> quarter_i8;
  const auto between = [](I32 from, I32 to, std::int32_t weight) GANNET_INLINE {
    return from * hn::Set(i32, unit_weight) + (to - from) * hn::Set(i32, weight);
  };
  for_each_blend(
      quarter_i8, row, [&, y = row.weight](std::int32_t x, auto a, auto b, auto c, auto d) GANNET_INLINE {
        const I32 sum = between(between(hn::PromoteTo(i32, a), hn::PromoteTo(i32, b), y),
                                between(hn::PromoteTo(i32, c), hn::PromoteTo(i32, d), y), x);
        return hn::DemoteTo(quarter_i8,
                            hn::ShiftRight<20>(sum + hn::Set(i32, 1 << 19) + hn::BroadcastSignBit(sum)));
      });
}

}  // namespace gannet::cpu::GANNET_TARGET
