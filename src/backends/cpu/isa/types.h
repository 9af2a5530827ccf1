// Each instruction set builds the kernels with its own flags, and with GANNET_TARGET as the name of their
// namespace.
#pragma once

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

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

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const void* from) {
  return hn::LoadU(d, static_cast<const hn::TFromD<D>*>(from));
}

template <class V>
HWY_INLINE void store(V vector, void* to) {
  hn::StoreU(vector, hn::DFromV<V>{}, static_cast<hn::TFromV<V>*>(to));
}

/// Moves each odd lane to the even one below it.
HWY_INLINE I32 odd_lanes(I32 vector) {
  return hn::BitCast(i32, hn::ShiftRight<32>(hn::BitCast(hn::ScalableTag<std::uint64_t>{}, vector)));
}

}  // namespace gannet::cpu::GANNET_TARGET
