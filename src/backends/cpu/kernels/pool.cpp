// Pooling, a vector of channels at a time. A pixel's last vector runs into the next pixel, whose result is
// then overwritten, so only the very end of the input and of the row need care.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Stores `pool(each, count)` for each vector of the row. `each(visit)` visits the window's `count` vectors.
template <class D, class Pooler>
HWY_INLINE void for_each_window(D d, const PoolRow row, const Pooler& pool) {
  const Index pixel_bytes = row.channels * Index{sizeof(hn::TFromD<D>)};
  const Slide slide = row.columns;
  const std::byte* output_end = row.output + slide.output * pixel_bytes;
  for (Index x = 0; x < slide.output; ++x) {
    const Index start = x * slide.stride - slide.before;
    const Index first = start < 0 ? 0 : start;
    const Index columns = smaller(start + slide.filter, slide.input) - first;
    for (Index offset = 0; offset < pixel_bytes; offset += vector_bytes) {
      const auto each = [&](const auto& visit) GANNET_INLINE {
        for (Index y = 0; y < row.rows; ++y) {
          const std::byte* input = row.input + (y * slide.input + first) * pixel_bytes + offset;
          for (Index i = 0; i < columns; ++i, input += pixel_bytes)
            visit(load_until(d, input, row.input_end));
        }
      };
      store_until(pool(each, row.rows * columns), row.output + x * pixel_bytes + offset, output_end);
    }
  }
}

/// Sums the planes of a window's bytes, and stores `finish(sum, count)` of each.
template <class Finish>
HWY_INLINE void sum_bytes(const PoolRow& row, const Finish& finish) {
  const PlaneJoiner join{row.result};
  const U8 flip = hn::Set(u8, row.result.flip);
  for_each_window(u8, row, [&](const auto& each, Index count) GANNET_INLINE {
    I32 sums[4] = {hn::Zero(i32), hn::Zero(i32), hn::Zero(i32), hn::Zero(i32)};
    each([&](U8 bytes) GANNET_INLINE {
      GANNET_UNROLL for (int plane = 0; plane < 4; ++plane) sums[plane] += byte_plane(bytes ^ flip, plane);
    });
    return join([&](int plane)
                    GANNET_INLINE { return finish(sums[plane], static_cast<std::int32_t>(count)); });
  });
}

}  // namespace

void real_pool(const PoolRow& row) {
  const RealClamp clamp{row.activation.min, row.activation.max};
  if (row.kind == PoolRow::Kind::Max) {
    return for_each_window(f32, row, [&](const auto& each, Index /*count*/) GANNET_INLINE {
      F32 largest = clamp.min;
      each([&](F32 x) GANNET_INLINE { largest = hn::IfThenElse(hn::IsNaN(x), x, at_least(x, largest)); });
      return at_most(clamp.max, largest);
    });
  }
  const bool averages = row.kind == PoolRow::Kind::Average;
  for_each_window(f32, row, [&](const auto& each, Index count) GANNET_INLINE {
    F32 sum = hn::Zero(f32);
    each([&](F32 x) GANNET_INLINE { sum += x; });
    return clamp(averages ? sum / hn::Set(f32, static_cast<float>(count)) : sum);
  });
}

void byte_pool(const PoolRow& row) {
  const ByteResult result = row.result;
  if (row.kind == PoolRow::Kind::Max) {
    const U8 flip = hn::Set(u8, result.flip);
    return for_each_window(u8, row, [&](const auto& each, Index /*count*/) GANNET_INLINE {
      U8 largest = hn::Set(u8, static_cast<std::uint8_t>(result.min));
      each([&](U8 bytes) GANNET_INLINE { largest = hn::Max(largest, bytes ^ flip); });
      return hn::Min(largest, hn::Set(u8, static_cast<std::uint8_t>(result.max))) ^ flip;
    });
  }
  if (row.kind == PoolRow::Kind::Sum) {
    const Multipliers scale{row.scaling};
    const I32 start = hn::Set(i32, row.start);
    return sum_bytes(row, [&](I32 sum, std::int32_t /*count*/) GANNET_INLINE { return scale(sum + start); });
  }
  // The backend takes only windows small enough for the float quotient to truncate to the integer one.
  sum_bytes(row, [&](I32 sum, std::int32_t count) GANNET_INLINE {
    const F32 stored = hn::ConvertTo(f32, sum - hn::Set(i32, count * result.flip));
    const std::int32_t half = count / 2;
    const F32 nudged = stored + hn::CopySignToAbs(hn::Set(f32, static_cast<float>(half)), stored);
    return hn::ConvertTo(i32, nudged / hn::Set(f32, static_cast<float>(count))) +
           hn::Set(i32, result.flip - result.zero_point);
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
