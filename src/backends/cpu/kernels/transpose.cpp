#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// A square of 16 bytes a side. Interleaving its two halves, once for each bit of the side, transposes it.
template <class T>
HWY_INLINE void transpose_square(const T* from, Index from_step, T* to, Index to_step) {
  constexpr int side = 16 / sizeof(T);
  const hn::Full128<T> d;
  hn::Vec128<T> rows[side];
  GANNET_UNROLL for (int i = 0; i < side; ++i) rows[i] = load(d, from + i * from_step);
  GANNET_UNROLL for (int bit = 1; bit < side; bit *= 2) {
    hn::Vec128<T> mixed[side];
    GANNET_UNROLL for (int i = 0; i < side; i += 2) {
      mixed[i] = hn::InterleaveLower(d, rows[i / 2], rows[(i + side) / 2]);
      mixed[i + 1] = hn::InterleaveUpper(d, rows[i / 2], rows[(i + side) / 2]);
    }
    GANNET_UNROLL for (int i = 0; i < side; ++i) rows[i] = mixed[i];
  }
  GANNET_UNROLL for (int i = 0; i < side; ++i) store(rows[i], to + i * to_step);
}

/// Pictures have three channels, which is too few for a square. Returns whether it did the job.
template <class T>
HWY_INLINE bool transpose_colours(const T* from, T* to, const Transposition& job) {
  const hn::ScalableTag<T> d;
  constexpr Index step = hn::MaxLanes(hn::ScalableTag<T>{});
  if (job.rows == 3 && job.to_step == 3 && job.columns >= step) {
    for (Index i = 0; i < job.columns; i += step) {
      const Index x = smaller(i, job.columns - step);
      hn::StoreInterleaved3(load(d, from + x), load(d, from + job.from_step + x),
                            load(d, from + 2 * job.from_step + x), d, to + 3 * x);
    }
    return true;
  }
  if (job.columns != 3 || job.from_step != 3 || job.rows < step) return false;
  for (Index i = 0; i < job.rows; i += step) {
    const Index y = smaller(i, job.rows - step);
    hn::Vec<decltype(d)> planes[3];
    hn::LoadInterleaved3(d, from + 3 * y, planes[0], planes[1], planes[2]);
    GANNET_UNROLL for (int plane = 0; plane < 3; ++plane) store(planes[plane], to + plane * job.to_step + y);
  }
  return true;
}

template <class T>
HWY_NOINLINE void transpose_elements(const Transposition job) {
  constexpr Index side = 16 / sizeof(T);
  constexpr Index line = 64 / sizeof(T);
  const auto* from = reinterpret_cast<const T*>(job.from);
  auto* to = reinterpret_cast<T*>(job.to);
  if (transpose_colours(from, to, job)) return;
  if (job.rows < side || job.columns < side) {
    const bool is_tall = job.rows > job.columns;
    const Index length = is_tall ? job.rows : job.columns;
    const Index from_step = is_tall ? job.from_step : 1;
    const Index to_step = is_tall ? 1 : job.to_step;
    for (Index i = smaller(job.rows, job.columns); i > 0;
         --i, from += is_tall ? 1 : job.from_step, to += is_tall ? job.to_step : 1) {
      for (Index at = 0; at < length; ++at) to[at * to_step] = from[at * from_step];
    }
    return;
  }
  // Whole cache lines of the result at a time. The last squares overlap their neighbours.
  for (Index top = 0; top < job.rows; top += line) {
    for (Index column = 0; column < job.columns; column += side) {
      const Index x = smaller(column, job.columns - side);
      for (Index row = top; row < smaller(top + line, job.rows); row += side) {
        const Index y = smaller(row, job.rows - side);
        transpose_square(from + y * job.from_step + x, job.from_step, to + x * job.to_step + y, job.to_step);
      }
    }
  }
}

}  // namespace

void transpose(const Transposition& shared) {
  switch (shared.size) {
    case 1: return transpose_elements<std::uint8_t>(shared);
    case 2: return transpose_elements<std::uint16_t>(shared);
    default: return transpose_elements<std::uint32_t>(shared);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
