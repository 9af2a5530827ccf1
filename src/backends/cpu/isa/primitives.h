// All that the kernels need beyond Highway, and the only place with intrinsics. Each instruction set builds
// the kernels with its own flags, and with GANNET_TARGET as the name of their namespace.
#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "gannet/shape.h"

/// Loops over registers must be unrolled, and lambdas inlined, for the sums to stay in registers.
#define GANNET_UNROLL _Pragma("GCC unroll 32")
#define GANNET_INLINE __attribute__((always_inline))

namespace gannet::cpu::GANNET_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> f32;
inline constexpr hn::ScalableTag<std::int64_t> i64;
inline constexpr hn::ScalableTag<std::int32_t> i32;
inline constexpr hn::ScalableTag<std::uint32_t> u32;
inline constexpr hn::ScalableTag<std::int16_t> i16;
inline constexpr hn::ScalableTag<std::uint8_t> u8;
using F32 = hn::Vec<hn::ScalableTag<float>>;
using I32 = hn::Vec<hn::ScalableTag<std::int32_t>>;
using I16 = hn::Vec<hn::ScalableTag<std::int16_t>>;
using U8 = hn::Vec<hn::ScalableTag<std::uint8_t>>;

inline constexpr Index lanes = hn::MaxLanes(i32);
inline constexpr Index vector_bytes = lanes * 4;
inline constexpr int vector_registers = HWY_ARCH_X86 && lanes < 16 ? 16 : 32;

/// Whether a multiply-add rounds once, and a conversion to integers follows the rounding mode.
inline constexpr bool rounds_in_float = HWY_ARCH_X86 && lanes >= 8;

#ifdef __AVX512VNNI__
inline constexpr int integer_pack = 4;
using Total = std::int32_t;
#else
inline constexpr int integer_pack = 2;
using Total = std::uint32_t;
#endif

/// Integer sums as a loop carries them, in the very type that `dot` computes in. An x86 `I32` is declared
/// with 64-bit lanes, and GCC 12 would carry each sum in both types, and spill.
using Totals = Total __attribute__((vector_size(vector_bytes)));

HWY_INLINE Totals to_totals(I32 vector) { return reinterpret_cast<Totals>(vector.raw); }

HWY_INLINE I32 from_totals(Totals totals) { return I32{reinterpret_cast<decltype(I32::raw)>(totals)}; }

#ifdef __AVX512VNNI__
/// Adds to each sum the products of a word of unsigned bytes and a word of signed ones.
HWY_INLINE Totals dot(Totals sums, I32 inputs, I32 weights) {
  return to_totals(I32{_mm512_dpbusd_epi32(from_totals(sums).raw, inputs.raw, weights.raw)});
}
#else
/// Adds to each sum the products of two words of int16. Multiplying bytes in pairs would saturate.
HWY_INLINE Totals dot(Totals sums, I32 inputs, I32 weights) {
  I32 odd = hn::Zero(i32);
  const I32 even = hn::ReorderWidenMulAccumulate(i32, hn::BitCast(i16, inputs), hn::BitCast(i16, weights),
                                                 hn::Zero(i32), odd);
  sums += to_totals(hn::RearrangeToOddPlusEven(even, odd));
#if HWY_ARCH_X86
  // Keeps each addition beside its product. Left free, GCC gathers the products first and spills them.
  asm("" : "+x"(sums));
#endif
  return sums;
}
#endif

/// Saturates to bytes. Each 16 bytes of the result hold eight lanes of `a`, then eight of `b`.
HWY_INLINE U8 pack_bytes(I16 a, I16 b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return U8{_mm512_packus_epi16(a.raw, b.raw)};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  return U8{_mm256_packus_epi16(a.raw, b.raw)};
#else
  const hn::Half<hn::ScalableTag<std::uint8_t>> half;
  return hn::Combine(u8, hn::DemoteTo(half, b), hn::DemoteTo(half, a));
#endif
}

/// Saturates to int16. Each 16 bytes of the result hold four lanes of `a`, then four of `b`.
HWY_INLINE I16 pack_halves(I32 a, I32 b) { return hn::ReorderDemote2To(i16, a, b); }

/// The integer that the rounding mode picks, for a value that fits. Other targets round to nearest.
HWY_INLINE I32 to_integer(F32 value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return I32{_mm512_cvtps_epi32(value.raw)};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  return I32{_mm256_cvtps_epi32(value.raw)};
#else
  return hn::NearestInt(value);
#endif
}

/// Chooses by the sign bit of `value`.
template <class V>
HWY_INLINE V if_negative(V value, V yes, V no) {
  // Highway 1.0.3 gets this wrong below SSE4.
  if constexpr (lanes > 4) return hn::IfNegativeThenElse(value, yes, no);
  return hn::IfVecThenElse(hn::BitCast(hn::DFromV<V>{}, hn::BroadcastSignBit(hn::BitCast(i32, value))), yes,
                           no);
}

/// The larger of the two, or `value` if that is NaN.
HWY_INLINE F32 at_least(F32 bound, F32 value) {
  return HWY_ARCH_X86 ? hn::Max(bound, value) : hn::IfThenElse(value < bound, bound, value);
}

/// The smaller of the two, or `value` if that is NaN.
HWY_INLINE F32 at_most(F32 bound, F32 value) {
  return HWY_ARCH_X86 ? hn::Min(bound, value) : hn::IfThenElse(value > bound, bound, value);
}

/// (a * b + 2^30) >> 31, where `b` is not -2^31.
HWY_INLINE I32 fraction_multiply(I32 a, I32 b) {
  const hn::ScalableTag<std::uint64_t> u64;
  const auto odd_lanes = [&](I32 v) { return hn::BitCast(i32, hn::ShiftRight<32>(hn::BitCast(u64, v))); };
  const auto half = hn::Set(i64, 1 << 30);
  const auto even = hn::BitCast(u64, hn::MulEven(a, b) + half);
  const auto odd = hn::BitCast(u64, hn::MulEven(odd_lanes(a), odd_lanes(b)) + half);
  return hn::OddEven(hn::BitCast(i32, odd + odd), hn::BitCast(i32, hn::ShiftRight<31>(even)));
}

}  // namespace gannet::cpu::GANNET_TARGET
