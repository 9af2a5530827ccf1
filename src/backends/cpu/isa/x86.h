// See primitives.h.
#pragma once

#include "backends/cpu/isa/types.h"

namespace gannet::cpu::GANNET_TARGET {

inline constexpr bool rounds_in_float = lanes >= 8;
inline constexpr std::uint8_t byte_flip = 0;

// Without VNNI, bytes are widened, as multiplying them in pairs can saturate.
#ifdef __AVX512VNNI__
#define GANNET_HAS_BYTE_DOT 1
inline constexpr int integer_pack = 4;
using Total = std::int32_t;
#else
#define GANNET_HAS_BYTE_DOT 0
inline constexpr int integer_pack = 2;
using Total = std::uint32_t;
#endif

/// The very type that `dot` computes in. An `I32` is declared with 64-bit lanes, and GCC 12 would carry each
/// sum in both types, and spill.
using Totals = Total __attribute__((vector_size(vector_bytes)));

HWY_INLINE Totals to_totals(I32 vector) { return reinterpret_cast<Totals>(vector.raw); }

HWY_INLINE I32 from_totals(Totals totals) { return I32{reinterpret_cast<decltype(I32::raw)>(totals)}; }

using Word = I32;

HWY_INLINE Word load_word(const std::byte* from) {
  std::int32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return hn::Set(i32, word);
}

HWY_INLINE F32 multiply_add(F32 sums, I32 inputs, F32 weights) {
  return hn::MulAdd(hn::BitCast(f32, inputs), weights, sums);
}

template <int Pack>
HWY_INLINE Totals dot(Totals sums, I32 inputs, I32 weights) {
#ifdef __AVX512VNNI__
  return to_totals(I32{Pack == 4 ? _mm512_dpbusd_epi32(from_totals(sums).raw, inputs.raw, weights.raw)
                                 : _mm512_dpwssd_epi32(from_totals(sums).raw, inputs.raw, weights.raw)});
#else
  I32 odd = hn::Zero(i32);
  const I32 even = hn::ReorderWidenMulAccumulate(i32, hn::BitCast(i16, inputs), hn::BitCast(i16, weights),
                                                 hn::Zero(i32), odd);
  sums += to_totals(hn::RearrangeToOddPlusEven(even, odd));
  // Keeps each addition beside its product. Left free, GCC gathers the products first and spills them.
  asm("" : "+x"(sums));
  return sums;
#endif
}

#if HWY_TARGET <= HWY_AVX3
HWY_INLINE U8 pack_bytes(I16 a, I16 b) { return U8{_mm512_packus_epi16(a.raw, b.raw)}; }

HWY_INLINE I32 to_integer(F32 value) { return I32{_mm512_cvtps_epi32(value.raw)}; }
#elif HWY_TARGET == HWY_AVX2
#define GANNET_HAS_SHORT_DOT

HWY_INLINE I16 short_dot(I32 inputs, I32 weights) {
  return I16{_mm256_maddubs_epi16(inputs.raw, weights.raw)};
}

HWY_INLINE U8 pack_bytes(I16 a, I16 b) { return U8{_mm256_packus_epi16(a.raw, b.raw)}; }

HWY_INLINE I32 to_integer(F32 value) { return I32{_mm256_cvtps_epi32(value.raw)}; }
#else
HWY_INLINE U8 pack_bytes(I16 a, I16 b) { return U8{_mm_packus_epi16(a.raw, b.raw)}; }

HWY_INLINE I32 to_integer(F32 value) { return I32{_mm_cvtps_epi32(value.raw)}; }
#endif

/// Highway's conversion also spends instructions on saturating.
HWY_INLINE I32 truncate(F32 value) {
  using Words = std::int32_t __attribute__((vector_size(vector_bytes)));
  return from_totals(reinterpret_cast<Totals>(__builtin_convertvector(value.raw, Words)));
}

template <class V>
HWY_INLINE V if_negative(V value, V yes, V no) {
  // Highway 1.0.3 gets this wrong below SSE4.
  if constexpr (lanes > 4) return hn::IfNegativeThenElse(value, yes, no);
  return hn::IfVecThenElse(hn::BitCast(hn::DFromV<V>{}, hn::BroadcastSignBit(hn::BitCast(i32, value))), yes,
                           no);
}

HWY_INLINE F32 at_least(F32 bound, F32 value) { return hn::Max(bound, value); }

HWY_INLINE F32 at_most(F32 bound, F32 value) { return hn::Min(bound, value); }

HWY_INLINE I32 fraction_multiply(I32 a, I32 b) {
  const hn::ScalableTag<std::uint64_t> u64;
  const auto half = hn::Set(i64, 1 << 30);
  const auto even = hn::BitCast(u64, hn::MulEven(a, b) + half);
  const auto odd = hn::BitCast(u64, hn::MulEven(odd_lanes(a), odd_lanes(b)) + half);
  return hn::OddEven(hn::BitCast(i32, odd + odd), hn::BitCast(i32, hn::ShiftRight<31>(even)));
}

class RoundingShift {
 public:
  HWY_INLINE explicit RoundingShift(I32 shifts)
      : shifts_(shifts), remainder_masks_(hn::Not(hn::Shl(hn::Set(i32, -1), shifts))) {}

  HWY_INLINE I32 operator()(I32 value) const {
    const I32 threshold = hn::ShiftRight<1>(remainder_masks_) - hn::BroadcastSignBit(value);
    return hn::Shr(value, shifts_) - hn::VecFromMask(i32, (value & remainder_masks_) > threshold);
  }

  HWY_INLINE I32 upward(I32 value) const { return (*this)(value); }

 private:
  I32 shifts_, remainder_masks_;
};

/// Eight shuffles for each half of the table, one for each high nibble h. Subtracting 16 each time leaves the
/// top bit clear, and so selects an entry, in shuffles 0 to h. The entries are such that those add up, by
/// exclusive or.
class ByteTable {
 public:
  HWY_INLINE explicit ByteTable(const std::uint8_t* entries) {
    GANNET_UNROLL for (Index part = 0; part < 16; ++part) {
      parts_[part] = hn::LoadDup128(u8, entries + 16 * part);
      if (part % 8 > 0) parts_[part] ^= hn::LoadDup128(u8, entries + 16 * (part - 1));
    }
  }

  HWY_INLINE U8 operator()(U8 bytes) const {
    U8 indices = bytes & hn::Set(u8, 0x7F);
    U8 low = hn::Zero(u8);
    U8 high = low;
    GANNET_UNROLL for (Index part = 0; part < 8; ++part, indices -= hn::Set(u8, 16)) {
      low ^= hn::TableLookupBytesOr0(parts_[part], indices);
      high ^= hn::TableLookupBytesOr0(parts_[8 + part], indices);
      asm("" : "+x"(low.raw), "+x"(high.raw), "+x"(indices.raw));  // As in `dot`.
    }
    const hn::ScalableTag<std::int8_t> i8;
    return hn::IfThenElse(hn::RebindMask(u8, hn::BitCast(i8, bytes) < hn::Zero(i8)), high, low);
  }

 private:
  U8 parts_[16];
};

}  // namespace gannet::cpu::GANNET_TARGET
