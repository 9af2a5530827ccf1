// Pooling, a vector of channels at a time. A pixel's last vector runs into the next pixel, whose result is
// then overwritten, so only the very end of the input and of the row need care.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Stores `pool(each, count)` for each vector of the row. `each(visit)` visits the window's `count` vectors.
/// Whole square windows of `Side` are unrolled.
template <int Side, class D, class Pooler>
HWY_INLINE void for_each_window_of(D d, const PoolRow row, const Pooler& pool) {
  const Index pixel_bytes = row.channels * Index{sizeof(hn::TFromD<D>)};
  constexpr Index step = hn::MaxLanes(D{}) * sizeof(hn::TFromD<D>);
  const Slide slide = row.columns;
  const std::byte* output_end = row.output + slide.output * pixel_bytes;
  for (Index x = 0; x < slide.output; ++x) {
    const Index start = x * slide.stride - slide.before;
    const Index first = start < 0 ? 0 : start;
    const Index columns = smaller(start + slide.filter, slide.input) - first;
    const std::byte* corner = row.input + first * pixel_bytes;
    std::byte* out = row.output + x * pixel_bytes;
    const Index line_bytes = slide.input * pixel_bytes;
    if (columns == Side && row.rows == Side && out + pixel_bytes + step <= output_end &&
        bytes_between(corner, row.input_end) >= (Side - 1) * line_bytes + Side * pixel_bytes + step) {
      for (Index offset = 0; offset < pixel_bytes; offset += step) {
        const auto each = [&](const auto& visit) GANNET_INLINE {
          GANNET_UNROLL for (int i = 0; i < Side * Side; ++i)
              visit(load(d, corner + offset + i / Side * line_bytes + i % Side * pixel_bytes));
        };
        store(pool(each, Side * Side), out + offset);
      }
      continue;
    }
    for (Index offset = 0; offset < pixel_bytes; offset += step) {
      const auto each = [&](const auto& visit) GANNET_INLINE {
        for (Index y = 0; y < row.rows; ++y) {
          const std::byte* input = corner + y * line_bytes + offset;
          for (Index i = 0; i < columns; ++i, input += pixel_bytes)
            visit(load_until(d, input, row.input_end));
        }
      };
      store_until(pool(each, row.rows * columns), out + offset, output_end);
    }
  }
}

template <class D, class Pooler>
HWY_INLINE void for_each_window(D d, const PoolRow& row, const Pooler& pool) {
  row.columns.filter == 3 ? for_each_window_of<3>(d, row, pool) : for_each_window_of<2>(d, row, pool);
}

template <class D>
HWY_INLINE void extremes(D d, const PoolRow& row, hn::Vec<D> min, hn::Vec<D> max, hn::Vec<D> flip) {
  const auto run = [&]<bool Largest>() GANNET_INLINE {
    for_each_window(d, row, [&](const auto& each, Index /*count*/) GANNET_INLINE {
      auto best = Largest ? min : max;
      each([&](auto x) GANNET_INLINE { best = extreme<Largest>(x ^ flip, best); });
      return extreme<!Largest>(best, Largest ? max : min) ^ flip;
    });
  };
  row.kind == PoolRow::Kind::Max ? run.template operator()<true>() : run.template operator()<false>();
}

/// Stores `finish(sum, count)` of each window of integers, which gives a result less its zero point.
template <class Finish>
HWY_INLINE void sum_integers(const PoolRow& row, const Finish& finish) {
  if (row.is_wide) {
    return for_each_window(
        half_i16, row, [&, narrow = WideNarrower{row.result}](const auto& each, Index count) GANNET_INLINE {
          I32 sum = hn::Zero(i32);
          each([&](auto x) GANNET_INLINE { sum += widen(x); });
          return narrow(finish(sum, static_cast<std::int32_t>(count)));
        });
  }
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
  if (row.kind <= PoolRow::Kind::Min) return extremes(f32, row, clamp.min, clamp.max, hn::Zero(f32));
  const bool averages = row.kind == PoolRow::Kind::Average;
  for_each_window(f32, row, [&, divisor = row.divisor](const auto& each, Index count) GANNET_INLINE {
    F32 sum = hn::Zero(f32);
    each([&](F32 x) GANNET_INLINE { sum += x; });
    return clamp(averages ? sum / hn::Set(f32, static_cast<float>(divisor > 0 ? divisor : count)) : sum);
  });
}

void integer_pool(const PoolRow& row) {
  const ByteResult result = row.result;
  if (row.kind <= PoolRow::Kind::Min) {
    if (row.is_wide)
      return extremes(i16, row, hn::Set(i16, result.min), hn::Set(i16, result.max), hn::Zero(i16));
    return extremes(u8, row, hn::Set(u8, static_cast<std::uint8_t>(result.min)),
                    hn::Set(u8, static_cast<std::uint8_t>(result.max)), hn::Set(u8, result.flip));
  }
  if (row.kind == PoolRow::Kind::Sum) {
    const Multipliers scale{row.scaling};
    const I32 start = hn::Set(i32, row.start);
    return sum_integers(row,
                        [&](I32 sum, std::int32_t /*count*/) GANNET_INLINE { return scale(sum + start); });
  }
  // The backend takes only windows small enough for the float quotient to truncate to the integer one.
  sum_integers(row, [&](I32 sum, std::int32_t count) GANNET_INLINE {
    const F32 stored = hn::ConvertTo(f32, sum - hn::Set(i32, count * result.flip));
    const std::int32_t half = count / 2;
    const F32 nudged = stored + hn::CopySignToAbs(hn::Set(f32, static_cast<float>(half)), stored);
    return hn::ConvertTo(i32, nudged / hn::Set(f32, static_cast<float>(count))) +
           hn::Set(i32, result.flip - result.zero_point);
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
