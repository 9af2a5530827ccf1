// Operators that reduce or normalize along one axis.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/real_math.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// One row of a `Lines`.
template <class D>
class Line {
 public:
  using T = hn::TFromD<D>;

  HWY_INLINE Line(const Lines& lines, Index row)
      : in_(reinterpret_cast<const T*>(lines.in) + row * lines.depth), end_(lines.end), depth_(lines.depth) {}

  HWY_INLINE auto first() const { return widen(hn::Set(D{}, *in_)); }

  /// Folds `term(vector, position)` into `start`, which must make no difference when it is folded again.
  template <class V, class Term, class Fold>
  HWY_INLINE V fold(V start, const Term& term, const Fold& combine) const {
    V totals[2] = {start, start};
    Index i = 0;
    for (; i + 2 * lanes <= depth_; i += 2 * lanes) {
      totals[0] = combine(totals[0], term(widen(load(D{}, in_ + i)), i));
      totals[1] = combine(totals[1], term(widen(load(D{}, in_ + i + lanes)), i + lanes));
    }
    for (; i < depth_; i += lanes) {
      const V terms = term(widen(load_until(D{}, in_ + i, end_)), i);
      totals[0] = combine(totals[0], hn::IfThenElse(hn::FirstN(hn::DFromV<V>{}, depth_ - i), terms, start));
    }
    return combine(totals[0], totals[1]);
  }

  /// In every lane.
  template <class Term>
  HWY_INLINE auto sum(const Term& term) const {
    const hn::DFromV<decltype(first())> d;
    return hn::SumOfLanes(d, fold(hn::Zero(d), term, [](auto a, auto b) GANNET_INLINE { return a + b; }));
  }

  /// In every lane. It is NaN if any element is.
  template <bool Largest>
  HWY_INLINE auto best() const {
    const hn::DFromV<decltype(first())> d;
    const auto each =
        fold(first(), same, [](auto a, auto b) GANNET_INLINE { return extreme<Largest>(a, b); });
    const auto result = Largest ? hn::MaxOfLanes(d, each) : hn::MinOfLanes(d, each);
    if constexpr (std::is_same_v<T, float>) {
      if (!hn::AllFalse(d, hn::IsNaN(each))) return hn::SumOfLanes(d, each);
    }
    return result;
  }

  /// A row's last vector runs into the next row, which is then overwritten.
  template <class Function>
  HWY_INLINE void write(float* out, const float* out_end, const Function& function) const {
    for (Index i = 0; i < depth_; i += lanes)
      store_until(function(load_until(f32, in_ + i, end_), i), out + i, out_end);
  }

  static constexpr auto same = [](auto x, Index /*position*/) GANNET_INLINE { return x; };

 private:
  const T* in_;
  const std::byte* end_;
  Index depth_;
};

using RealLine = Line<hn::ScalableTag<float>>;

/// Calls `body(line, its results, the end of all results)`.
template <class Body>
HWY_INLINE void for_each_real_line(const Lines lines, const Body& body) {
  auto* out = reinterpret_cast<float*>(lines.out);
  for (Index row = 0; row < lines.count; ++row)
    body(RealLine{lines, row}, out + row * lines.depth, out + lines.count * lines.depth);
}

/// Adds up `term(vector, position)` over one line. Each term is below 2^16.
template <class D, class Term>
HWY_INLINE std::int64_t long_sum(D /*d*/, const Lines& line, const Term& term) {
  constexpr Index stretch = 1 << 15;
  std::int64_t total = 0;
  for (Index first = 0; first < line.depth; first += stretch) {
    const Line<D> part{{line.type, line.in + first * Index{sizeof(hn::TFromD<D>)}, line.end, nullptr, 1,
                        smaller(stretch, line.depth - first)},
                       0};
    total += hn::GetLane(part.sum([&](I32 x, Index at) GANNET_INLINE { return term(x, first + at); }));
  }
  return total;
}

/// The first of the largest values in each lane. As in the reference, a NaN wins only if it comes first.
struct Contest {
  HWY_INLINE void enter(F32 values, I32 positions) {
    const auto wins = values > best;
    best = hn::IfThenElse(wins, values, best);
    winners = hn::IfThenElse(hn::RebindMask(i32, wins), positions, winners);
  }

  F32 best;
  I32 winners = hn::Zero(i32);
};

/// An element of 16 bits at most shares a word with its position, so one maximum finds both.
template <class D>
HWY_INLINE void find_small_extremes(D d, bool largest, const Lines lines) {
  const auto* in = reinterpret_cast<const hn::TFromD<D>*>(lines.in);
  const I32 inversion = hn::Set(i32, largest ? 0xFFFF : -1);
  const Index whole = (lines.depth - 1) / lanes * lanes;
  const auto is_inside = hn::FirstN(i32, lines.depth - whole);
  for (Index row = 0; row < lines.count; ++row, in += lines.depth) {
    const auto keys = [&](auto elements, I32 positions) GANNET_INLINE {
      return (hn::ShiftLeft<16>(widen(elements)) | positions) ^ inversion;
    };
    const I32 last =
        keys(load_until(d, in + whole, lines.end), hn::Iota(i32, static_cast<std::int32_t>(whole)));
    I32 best = hn::IfThenElse(is_inside, last, hn::Set(i32, INT32_MIN));
    I32 positions = hn::Iota(i32, 0);
    for (Index at = 0; at < whole; at += lanes, positions += hn::Set(i32, lanes))
      best = hn::Max(best, keys(load(d, in + at), positions));
    reinterpret_cast<std::int32_t*>(lines.out)[row] = ~hn::GetLane(hn::MaxOfLanes(i32, best)) & 0xFFFF;
  }
}

template <class D>
HWY_INLINE void find_extremes_of(D d, F32 sign, Index inner, const Lines lines) {
  const auto* in = reinterpret_cast<const hn::TFromD<D>*>(lines.in);
  auto* out = reinterpret_cast<std::int32_t*>(lines.out);
  const auto values = [&](Index at)
                          GANNET_INLINE { return to_real(widen(load_until(d, in + at, lines.end))) ^ sign; };
  for (Index row = 0; row < lines.count; ++row, in += lines.depth * inner, out += inner) {
    if (inner > 1) {
      for (Index first = 0; first < inner; first += lanes) {
        Contest contest{values(first)};
        for (std::int32_t at = 1; at < lines.depth; ++at)
          contest.enter(values(at * inner + first), hn::Set(i32, at));
        store_until(contest.winners, out + first, out + inner);
      }
      continue;
    }
    const F32 first = to_real(widen(hn::Set(d, *in))) ^ sign;
    const I32 depth = hn::Set(i32, static_cast<std::int32_t>(lines.depth));
    Contest contest{first};
    I32 positions = hn::Iota(i32, 0);
    for (Index at = 0; at < lines.depth; at += lanes, positions += hn::Set(i32, lanes))
      contest.enter(hn::IfThenElse(hn::RebindMask(f32, positions < depth), values(at), first), positions);
    const auto loses = hn::RebindMask(i32, contest.best < hn::MaxOfLanes(f32, contest.best));
    *out = hn::GetLane(hn::MinOfLanes(i32, hn::IfThenElse(loses, depth, contest.winners)));
  }
}

}  // namespace

void real_softmax(const Softmax& op, const Lines& lines) {
  const F32 beta = real(op.beta);
  const Index depth = lines.depth;
  for_each_real_line(lines, [&](const RealLine& line, float* out, const float* end) GANNET_INLINE {
    const F32 largest = hn::MaxOfLanes(
        f32,
        line.fold(line.first(), RealLine::same, [](F32 a, F32 b) GANNET_INLINE { return hn::Max(a, b); }));
    const F32 sum = line.sum([&](F32 x, Index at) GANNET_INLINE {
      const F32 weights = exp_of_negative((x - largest) * beta);
      store_until(weights, out + at, end);
      return weights;
    });
    if (op.logarithm)
      return line.write(
          out, end, [&, base = log(sum)](F32 x, Index) GANNET_INLINE { return (x - largest) * beta - base; });
    const F32 share = real(1) / sum;
    for (Index at = 0; at < depth; at += lanes)
      store_until(load_until(f32, out + at, end) * share, out + at, end);
  });
}

void layer_norm(const LayerNorm& op, const float* gain, const float* bias, const Lines& lines) {
  const Index depth = lines.depth;
  const F32 count = real(static_cast<float>(depth));
  for_each_real_line(lines, [&](const RealLine& line, float* out, const float* end) GANNET_INLINE {
    // Measuring from one element keeps a large common part out of the sums.
    const F32 origin = op.centers ? line.first() : real(0);
    const F32 mean =
        op.centers ? line.sum([&](F32 x, Index) GANNET_INLINE { return x - origin; }) / count : real(0);
    const auto centered = [&](F32 x) GANNET_INLINE { return x - origin - mean; };
    const F32 variance =
        line.sum([&](F32 x, Index) GANNET_INLINE { return centered(x) * centered(x); }) / count;
    const F32 scale = real(1) / hn::Sqrt(variance + real(op.epsilon));
    line.write(out, end, [&](F32 x, Index at) GANNET_INLINE {
      F32 result = centered(x) * scale;
      if (gain != nullptr) result *= load_until(f32, gain + at, gain + depth);
      return bias != nullptr ? result + load_until(f32, bias + at, bias + depth) : result;
    });
  });
}

void l2_normalize(const Lines& lines) {
  for_each_real_line(lines, [&](const RealLine& line, float* out, const float* end) GANNET_INLINE {
    const auto length_of = [&](F32 unit) GANNET_INLINE {
      return hn::Sqrt(line.sum([=](F32 x, Index) GANNET_INLINE { return (x * unit) * (x * unit); }));
    };
    // If the squares overflow, it measures again in a larger unit.
    F32 unit = real(1);
    F32 length = length_of(unit);
    if (hn::GetLane(length) > 0x1p63F) length = length_of(unit = real(0x1p-80F));
    line.write(out, end, [unit, scale = real(1) / at_least(real(1e-6F), length)](F32 x, Index) GANNET_INLINE {
      return x * unit * scale;
    });
  });
}

std::int64_t wide_exponentials(const Scaling& to_curve, const std::int16_t* knots, const Lines& lines) {
  const Multipliers scale{to_curve};
  const I32 largest = Line<std::remove_const_t<decltype(half_i16)>>{lines, 0}.best<true>();
  auto* out = reinterpret_cast<std::int16_t*>(lines.out);
  return long_sum(half_i16, lines, [=, end = out + lines.depth](I32 x, Index at) GANNET_INLINE {
    // From the lowest input of the curve.
    const I32 position =
        hn::Max(hn::Min(scale(x - largest), hn::Zero(i32)), hn::Set(i32, -65535)) + hn::Set(i32, 65535);
    const I32 ends = hn::GatherOffset(i32, reinterpret_cast<const std::int32_t*>(knots),
                                      hn::ShiftLeft<1>(hn::ShiftRight<7>(position)));
    const I32 start = ends & hn::Set(i32, 0xFFFF);
    const I32 rise = (hn::ShiftRight<16>(ends) - start) * (position & hn::Set(i32, 127));
    const I32 exponential = start + hn::ShiftRight<7>(rise + hn::Set(i32, 64));
    store_until(hn::DemoteTo(half_i16, exponential), out + at, end);
    return exponential;
  });
}

void wide_shares(std::int32_t factor, int shift, std::byte* elements, Index count) {
  map(half_i16, elements, reinterpret_cast<std::int16_t*>(elements), count, [=](auto exponential) {
    const I32 twice = hn::ShiftRightSame(widen(exponential) * hn::Set(i32, factor), shift);
    return hn::DemoteTo(half_i16, hn::ShiftRight<1>(twice + hn::Set(i32, 1)));
  });
}

std::int64_t sum_of_squares(std::int32_t zero_point, const Lines& lines) {
  const auto square = [zero = hn::Set(i32, zero_point)](I32 x, Index /*position*/)
                          GANNET_INLINE { return (x - zero) * (x - zero); };
  return lines.type == DataType::Int8 ? long_sum(quarter_i8, lines, square)
                                      : long_sum(quarter_u8, lines, square);
}

void fold_lines(PoolRow::Kind kind, const Lines& lines) {
  with_lanes(lines.type, [kind, job = lines]<class D>(D /*d*/) GANNET_INLINE {
    for (Index row = 0; row < job.count; ++row) {
      const Line<D> line{job, row};
      const auto put = [&](auto vector) GANNET_INLINE {
        const auto result = hn::GetLane(vector);
        std::memcpy(job.out + row * word_bytes, &result, word_bytes);
      };
      switch (kind) {
        case PoolRow::Kind::Max: put(line.template best<true>()); break;
        case PoolRow::Kind::Min: put(line.template best<false>()); break;
        default: put(line.sum(Line<D>::same));
      }
    }
  });
}

void find_extremes(bool largest, Index inner, const Lines& lines) {
  with_lanes(lines.type, [&]<class D>(D d) GANNET_INLINE {
    if constexpr (sizeof(hn::TFromD<D>) < word_bytes) {
      if (inner == 1 && lines.depth <= 1 << 16) return find_small_extremes(d, largest, lines);
    }
    find_extremes_of(d, real(largest ? 0.0F : -0.0F), inner, lines);
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
