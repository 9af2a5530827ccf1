// See primitives.h. Products by one element of a register are assembly: given the intrinsics, GCC copies the
// element to every lane first, which takes a turn of the vector pipes.
#pragma once

#include "backends/cpu/isa/types.h"

namespace gannet::cpu::GANNET_TARGET {

inline constexpr bool rounds_in_float = false;

#ifdef __ARM_FEATURE_DOTPROD
#define GANNET_HAS_BYTE_DOT 1
inline constexpr int integer_pack = 4;
inline constexpr std::uint8_t byte_flip = 0x80;
#else
#define GANNET_HAS_BYTE_DOT 0
inline constexpr int integer_pack = 2;
inline constexpr std::uint8_t byte_flip = 0;
#endif

using Totals = int32x4_t;

HWY_INLINE Totals to_totals(I32 vector) { return vector.raw; }

HWY_INLINE I32 from_totals(Totals totals) { return I32{totals}; }

/// Only its bits matter. The type puts it in a vector register.
using Word = float;

HWY_INLINE Word load_word(const std::byte* from) {
  Word word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

HWY_INLINE F32 multiply_add(F32 sums, I32 inputs, F32 weights) {
  return hn::MulAdd(hn::BitCast(f32, inputs), weights, sums);
}

HWY_INLINE F32 multiply_add(F32 sums, Word input, F32 weights) {
  asm("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(sums.raw) : "w"(weights.raw), "w"(input));
  return sums;
}

/// The first int16 of each word, then the second of each.
HWY_INLINE int16x8_t split_words(I32 words) {
  const uint8x16_t order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
  return vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s32(words.raw), order));
}

template <int Pack>
HWY_INLINE Totals dot(Totals sums, I32 inputs, I32 weights) {
  if constexpr (Pack == 4) {
    asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(weights.raw), "w"(inputs.raw));
  } else {
    asm("smlal %0.4s, %1.4h, %2.4h" : "+w"(sums) : "w"(split_words(weights)), "w"(split_words(inputs)));
    asm("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(split_words(weights)), "w"(split_words(inputs)));
  }
  return sums;
}

template <int Pack>
HWY_INLINE Totals dot(Totals sums, Word input, I32 weights) {
  if constexpr (Pack == 4) {
    asm("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(weights.raw), "w"(input));
  } else {
    asm("smlal %0.4s, %1.4h, %2.h[0]" : "+w"(sums) : "w"(split_words(weights)), "x"(input));
    asm("smlal2 %0.4s, %1.8h, %2.h[1]" : "+w"(sums) : "w"(split_words(weights)), "x"(input));
  }
  return sums;
}

#ifdef __ARM_FEATURE_MATMUL_INT8
#define GANNET_HAS_SQUARE_DOT

/// Two pixels of two words, times two channels of two words. The sums are each pixel's channels in turn.
HWY_INLINE Totals square_dot(Totals sums, I32 inputs, I32 weights) {
  asm("smmla %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(inputs.raw), "w"(weights.raw));
  return sums;
}
#endif

HWY_INLINE U8 pack_bytes(I16 a, I16 b) { return U8{vqmovun_high_s16(vqmovun_s16(a.raw), b.raw)}; }

HWY_INLINE I32 to_integer(F32 value) { return hn::NearestInt(value); }

HWY_INLINE I32 truncate(F32 value) { return hn::ConvertTo(i32, value); }

template <class V>
HWY_INLINE V if_negative(V value, V yes, V no) {
  return hn::IfNegativeThenElse(value, yes, no);
}

HWY_INLINE F32 at_least(F32 bound, F32 value) { return F32{vmaxq_f32(bound.raw, value.raw)}; }

HWY_INLINE F32 at_most(F32 bound, F32 value) { return F32{vminq_f32(bound.raw, value.raw)}; }

HWY_INLINE I32 fraction_multiply(I32 a, I32 b) { return I32{vqrdmulhq_s32(a.raw, b.raw)}; }

class RoundingShift {
 public:
  HWY_INLINE explicit RoundingShift(I32 shifts) : left_shifts_(hn::Neg(shifts)) {}

  /// One less turns a negative tie downward.
  HWY_INLINE I32 operator()(I32 value) const {
    return upward(I32{vqaddq_s32(value.raw, hn::BroadcastSignBit(value & left_shifts_).raw)});
  }

  HWY_INLINE I32 upward(I32 value) const { return I32{vrshlq_s32(value.raw, left_shifts_.raw)}; }

 private:
  I32 left_shifts_;
};

struct ByteTable {
  HWY_INLINE U8 operator()(U8 bytes) const {
    uint8x16_t result = vdupq_n_u8(0);
    GANNET_UNROLL for (Index part = 0; part < 4; ++part) {
      result = vqtbx4q_u8(result, vld1q_u8_x4(entries + 64 * part), bytes.raw);
      bytes = bytes - hn::Set(u8, 64);
    }
    return U8{result};
  }

  const std::uint8_t* entries;
};

}  // namespace gannet::cpu::GANNET_TARGET
