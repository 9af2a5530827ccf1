#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Squares of 16 bytes a side, one below the other, as many as `d` has room for. Interleaving the two halves
/// of a square, once for each bit of the side, transposes it.
template <class D, class T>
HWY_INLINE void transpose_squares(D d, const T* from, Index from_step, T* to, Index to_step) {
  constexpr int side = 16 / sizeof(T);
  const hn::Full128<T> block;
  hn::Vec<D> rows[side];
  GANNET_UNROLL for (int i = 0; i < side; ++i) {
    if constexpr (hn::MaxLanes(D{}) == side) {
      rows[i] = load(block, from + i * from_step);
    } else {
      rows[i] = hn::Combine(d, load(block, from + (side + i) * from_step), load(block, from + i * from_step));
    }
  }
  GANNET_UNROLL for (int bit = 1; bit < side; bit *= 2) {
    hn::Vec<D> mixed[side];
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

/// Whole cache lines of the result at a time. The last squares overlap their neighbours.
template <class D, class T>
HWY_INLINE void transpose_in_squares(D d, const T* from, T* to, const Transposition& job) {
  constexpr Index side = 16 / sizeof(T);
  constexpr Index height = hn::MaxLanes(D{});
  constexpr Index line = 64 / sizeof(T);
  for (Index top = 0; top < job.rows; top += line) {
    for (Index column = 0; column < job.columns; column += side) {
      const Index x = smaller(column, job.columns - side);
      for (Index row = top; row < smaller(top + line, job.rows); row += height) {
        const Index y = smaller(row, job.rows - height);
        transpose_squares(d, from + y * job.from_step + x, job.from_step, to + x * job.to_step + y,
                          job.to_step);
      }
    }
  }
}

template <class T>
HWY_NOINLINE void transpose_elements(const Transposition job) {
  constexpr Index side = 16 / sizeof(T);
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
  if (job.rows < 2 * side) return transpose_in_squares(hn::Full128<T>{}, from, to, job);
  transpose_in_squares(hn::CappedTag<T, 2 * side>{}, from, to, job);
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
