// Small pieces that several kernels share.
//
// Kernel files must not use a library function that could be emitted out of line: the linker would be free
// to keep their copy, with its wide instructions, for everyone. A test checks the objects for that.
#pragma once

#include <cstring>

#include "backends/cpu/isa/isa.h"
#include "backends/cpu/isa/primitives.h"

namespace gannet::cpu::GANNET_TARGET {

HWY_INLINE Index smaller(Index a, Index b) { return a < b ? a : b; }

HWY_INLINE Index bytes_between(const void* first, const void* last) {
  return static_cast<const char*>(last) - static_cast<const char*>(first);
}

/// Loads a vector, with zeros for whatever lies at or past `end`.
template <class D>
HWY_INLINE hn::Vec<D> load_until(D d, const void* from, const void* end) {
  constexpr Index size = hn::MaxLanes(D{}) * sizeof(hn::TFromD<D>);
  if (HWY_LIKELY(bytes_between(from, end) >= size)) return load(d, from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(d, bytes_between(from, end) / sizeof(hn::TFromD<D>)), d,
                        static_cast<const hn::TFromD<D>*>(from));
#else
  hn::TFromD<D> copy[hn::MaxLanes(D{})] = {};
  std::memcpy(copy, from, bytes_between(from, end));
  return load(d, copy);
#endif
}

/// Stores the part of a vector that lies before `end`.
template <class V>
HWY_INLINE void store_until(V vector, void* to, const void* end) {
  using D = hn::DFromV<V>;
  constexpr Index size = hn::MaxLanes(D{}) * sizeof(hn::TFromV<V>);
  if (HWY_LIKELY(bytes_between(to, end) >= size)) return store(vector, to);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  hn::BlendedStore(vector, hn::FirstN(D{}, bytes_between(to, end) / sizeof(hn::TFromV<V>)), D{},
                   static_cast<hn::TFromV<V>*>(to));
#else
  hn::TFromV<V> copy[hn::MaxLanes(D{})];
  store(vector, copy);
  std::memcpy(to, copy, bytes_between(to, end));
#endif
}

/// One byte for each word of a vector.
inline constexpr hn::Rebind<std::uint8_t, hn::ScalableTag<std::int32_t>> quarter_u8;
inline constexpr hn::Rebind<std::int8_t, hn::ScalableTag<std::int32_t>> quarter_i8;

/// One int16 for each word of a vector.
inline constexpr hn::Rebind<std::int16_t, hn::ScalableTag<std::int32_t>> half_i16;

/// Calls `body(d)` with one lane of `type` for each word of a vector.
template <class Body>
HWY_INLINE auto with_lanes(DataType type, const Body& body) {
  switch (type) {
    case DataType::Float32: return body(f32);
    case DataType::Int32: return body(i32);
    case DataType::Int16: return body(half_i16);
    case DataType::Int8: return body(quarter_i8);
    default: return body(quarter_u8);
  }
}

/// Integers as `I32`. Floats stay as they are.
template <class V>
HWY_INLINE auto widen(V vector) {
  if constexpr (sizeof(hn::TFromV<V>) == word_bytes) {
    return vector;
  } else {
    return hn::PromoteTo(i32, vector);
  }
}

HWY_INLINE F32 to_real(F32 vector) { return vector; }

HWY_INLINE F32 to_real(I32 vector) { return hn::ConvertTo(f32, vector); }

/// The larger of the two, or NaN if either is. Likewise the smaller.
template <bool Largest, class V>
HWY_INLINE V extreme(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::IfThenElse(hn::IsNaN(a), a, Largest ? at_least(a, b) : at_most(a, b));
  } else {
    return Largest ? hn::Max(a, b) : hn::Min(a, b);
  }
}

/// Saturates to int16. Each 16 bytes of the result hold four lanes of `a`, then four of `b`.
HWY_INLINE I16 pack_halves(I32 a, I32 b) { return hn::ReorderDemote2To(i16, a, b); }

/// Reorders each 16 bytes.
template <class V>
HWY_INLINE I32 shuffle(V vector, const std::uint8_t (&order)[16]) {
  return hn::BitCast(i32, hn::TableLookupBytes(hn::BitCast(u8, vector), hn::LoadDup128(u8, order)));
}

alignas(16) inline constexpr std::uint8_t transposed_bytes[16] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                                  2, 6, 10, 14, 3, 7, 11, 15};

struct RealClamp {
  HWY_INLINE RealClamp(float low, float high) : min(hn::Set(f32, low)), max(hn::Set(f32, high)) {}

  HWY_INLINE F32 operator()(F32 value) const { return at_most(max, at_least(min, value)); }

  F32 min, max;
};

/// The nearest integer, with ties away from zero: it truncates after adding the float just below one half.
HWY_INLINE I32 round_away(F32 value) {
  return truncate(value + hn::CopySignToAbs(hn::Set(f32, 0x1.fffffep-2F), value));
}

/// `Multiplier`, with one for each lane.
class Multipliers {
 public:
  HWY_INLINE Multipliers(I32 mantissas, I32 left_shifts, I32 right_shifts)
      : mantissas_(mantissas), left_shifts_(left_shifts), shift_right_(right_shifts) {}

  HWY_INLINE explicit Multipliers(const Scaling& scaling)
      : Multipliers(hn::Set(i32, scaling.mantissa), hn::Set(i32, scaling.left_shift),
                    hn::Set(i32, scaling.right_shift)) {}

  HWY_INLINE I32 operator()(I32 value) const {
    return shift_right_(fraction_multiply(hn::Shl(value, left_shifts_), mantissas_));
  }

  /// For multipliers below one, where negative results do not matter.
  HWY_INLINE I32 rectified(I32 value) const {
    return shift_right_.upward(fraction_multiply(value, mantissas_));
  }

 private:
  I32 mantissas_, left_shifts_;
  RoundingShift shift_right_;
};

/// Adds a zero point to four vectors and clamps them to bytes. Each 16 bytes hold four lanes of each in turn.
class BytePacker {
 public:
  HWY_INLINE BytePacker(std::int16_t zero_point, std::int16_t min, std::int16_t max)
      : zero_point_(hn::Set(i16, zero_point)),
        min_(hn::Set(u8, static_cast<std::uint8_t>(min))),
        max_(hn::Set(u8, static_cast<std::uint8_t>(max))) {}

  HWY_INLINE U8 operator()(I32 a, I32 b, I32 c, I32 d) const {
    const U8 bytes = pack_bytes(hn::SaturatedAdd(pack_halves(a, b), zero_point_),
                                hn::SaturatedAdd(pack_halves(c, d), zero_point_));
    return hn::Min(hn::Max(bytes, min_), max_);
  }

 private:
  I16 zero_point_;
  U8 min_, max_;
};

/// Adds a zero point to one vector, and clamps it to stored bytes.
class ByteNarrower {
 public:
  HWY_INLINE explicit ByteNarrower(const ByteResult& result)
      : min_(hn::Set(i32, result.min - result.zero_point)),
        max_(hn::Set(i32, result.max - result.zero_point)),
        zero_point_(hn::Set(i32, result.zero_point)),
        flip_(result.flip) {}

  HWY_INLINE auto operator()(I32 centered) const {
    return hn::DemoteTo(quarter_u8, hn::Min(hn::Max(centered, min_), max_) + zero_point_) ^
           hn::Set(quarter_u8, flip_);
  }

 private:
  I32 min_, max_, zero_point_;
  std::uint8_t flip_;
};

/// From the order in which the packing instructions leave the words of four vectors, to one vector after
/// another.
class WordSorter {
 public:
  HWY_INLINE WordSorter() {
    std::int32_t order[lanes];
    constexpr int quarter = lanes / 4;
    GANNET_UNROLL for (int i = 0; i < lanes; ++i) order[i] = i % quarter * 4 + i / quarter;
    order_ = load(i32, order);
  }

  template <class V>
  HWY_INLINE U8 operator()(V words) const {
    return hn::BitCast(u8, hn::TableLookupLanes(hn::BitCast(i32, words), hn::IndicesFromVec(i32, order_)));
  }

 private:
  I32 order_;
};

/// Stores a list of results as bytes, four vectors at a time.
class ByteWriter {
 public:
  HWY_INLINE explicit ByteWriter(const ByteResult& result)
      : pack_(result.zero_point, result.min, result.max), narrow_(result), flip_(hn::Set(u8, result.flip)) {}

  /// `function` takes a vector of `in`, and gives its results less their zero point. The last vector may run
  /// past `count`, as far as the ends.
  template <class D, class Function>
  HWY_INLINE void operator()(D d, const hn::TFromD<D>* in, const void* in_end, std::byte* out,
                             const void* out_end, Index count, const Function& function) const {
    Index at = 0;
    for (; at + vector_bytes <= count; at += vector_bytes) {
      const auto part = [&](int i) GANNET_INLINE { return function(load(d, in + at + i * lanes)); };
      store(sort_(pack_(part(0), part(1), part(2), part(3))) ^ flip_, out + at);
    }
    for (; at < count; at += lanes)
      store_until(narrow_(function(load_until(d, in + at, in_end))), out + at, out_end);
  }

 private:
  BytePacker pack_;
  ByteNarrower narrow_;
  WordSorter sort_;
  U8 flip_;
};

/// As `ByteNarrower`, for int16.
class WideNarrower {
 public:
  HWY_INLINE explicit WideNarrower(const ByteResult& result)
      : min_(hn::Set(i32, result.min - result.zero_point)),
        max_(hn::Set(i32, result.max - result.zero_point)),
        zero_point_(hn::Set(i32, result.zero_point)) {}

  HWY_INLINE auto operator()(I32 centered) const {
    return hn::DemoteTo(half_i16, hn::Min(hn::Max(centered, min_), max_) + zero_point_);
  }

 private:
  I32 min_, max_, zero_point_;
};

/// Byte `index` of each word. Working on the four planes of a vector widens bytes with no shuffle.
HWY_INLINE I32 byte_plane(U8 bytes, int index) {
  if (index == 0) return hn::BitCast(i32, bytes) & hn::Set(i32, 0xFF);
  if (index == 3) return hn::BitCast(i32, hn::ShiftRight<24>(hn::BitCast(u32, bytes)));
  alignas(16) static constexpr std::uint32_t firsts[4] = {0x80808000, 0x80808004, 0x80808008, 0x8080800C};
  return hn::BitCast(i32, hn::TableLookupBytesOr0(
                              bytes, hn::BitCast(u8, hn::LoadDup128(u32, firsts) + hn::Set(u32, index))));
}

/// The way back from four planes to stored bytes.
class PlaneJoiner {
 public:
  HWY_INLINE explicit PlaneJoiner(const ByteResult& result)
      : pack_(result.zero_point, result.min, result.max), flip_(hn::Set(u8, result.flip)) {}

  /// `plane(index)` gives each plane, less the zero point.
  template <class Plane>
  HWY_INLINE U8 operator()(const Plane& plane) const {
    return hn::BitCast(u8, shuffle(pack_(plane(0), plane(1), plane(2), plane(3)), transposed_bytes)) ^ flip_;
  }

 private:
  BytePacker pack_;
  U8 flip_;
};

/// Stores `function` of each vector of `in`, which has as many lanes as its result. A short function gains
/// from several in each turn of the loop.
template <int Unrolled = 1, class D, class To, class Function>
HWY_INLINE void map(D d, const void* in, To* out, Index count, const Function& function) {
  constexpr Index step = hn::MaxLanes(D{});
  const auto* from = static_cast<const hn::TFromD<D>*>(in);
  Index i = 0;
  for (; Unrolled > 1 && i + Unrolled * step <= count; i += Unrolled * step) {
    decltype(function(hn::Zero(d))) results[Unrolled];
    GANNET_UNROLL for (int part = 0; part < Unrolled; ++part) results[part] =
        function(load(d, from + i + part * step));
    GANNET_UNROLL for (int part = 0; part < Unrolled; ++part) store(results[part], out + i + part * step);
  }
  for (; i + step <= count; i += step) store(function(load(d, from + i)), out + i);
  if (i < count) store_until(function(load_until(d, from + i, from + count)), out + i, out + count);
}

/// Stores `function` of each pair of vectors.
template <int Unrolled = 1, class D, class Function>
HWY_INLINE void zip(D d, const Pairs pairs, const Function& function) {
  using T = hn::TFromD<D>;
  constexpr Index step = hn::MaxLanes(D{});
  const auto* a = reinterpret_cast<const T*>(pairs.a);
  const auto* b = reinterpret_cast<const T*>(pairs.b);
  auto* out = reinterpret_cast<hn::TFromV<decltype(function(hn::Zero(d), hn::Zero(d)))>*>(pairs.out);
  const Index count = pairs.count;
  // A repeated input is read again and again from a vector of its own.
  T repeated[2][step];
  store(hn::Set(d, *a), repeated[0]);
  store(hn::Set(d, *b), repeated[1]);
  const T* const a_end = pairs.a_repeats ? repeated[0] + step : a + count;
  const T* const b_end = pairs.b_repeats ? repeated[1] + step : b + count;
  const Index a_step = pairs.a_repeats ? 0 : step;
  const Index b_step = pairs.b_repeats ? 0 : step;
  if (pairs.a_repeats) a = repeated[0];
  if (pairs.b_repeats) b = repeated[1];
  const auto* const end = out + count;
  for (Index left = count; Unrolled > 1 && left >= Unrolled * step; left -= Unrolled * step) {
    decltype(function(hn::Zero(d), hn::Zero(d))) results[Unrolled];
    GANNET_UNROLL for (int i = 0; i < Unrolled; ++i) results[i] =
        function(load(d, a + i * a_step), load(d, b + i * b_step));
    GANNET_UNROLL for (int i = 0; i < Unrolled; ++i) store(results[i], out + i * step);
    a += Unrolled * a_step;
    b += Unrolled * b_step;
    out += Unrolled * step;
  }
  for (const auto* last = end - count % step; out != last; a += a_step, b += b_step, out += step)
    store(function(load(d, a), load(d, b)), out);
  if (out != end) store_until(function(load_until(d, a, a_end), load_until(d, b, b_end)), out, end);
}

}  // namespace gannet::cpu::GANNET_TARGET
