#include "backends/common/arithmetic.h"
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Applies `function` to the planes of two vectors of stored bytes, less their zero points.
template <class Function>
HWY_INLINE auto on_planes(const ByteBinary& op, const Function& function) {
  return [function, join = PlaneJoiner{op.result}, flip = hn::Set(u8, op.result.flip),
          a_zero = hn::Set(i32, op.a_zero), b_zero = hn::Set(i32, op.b_zero)](U8 a, U8 b) GANNET_INLINE {
    return join([&](int plane) GANNET_INLINE {
      return function(byte_plane(a ^ flip, plane) - a_zero, byte_plane(b ^ flip, plane) - b_zero);
    });
  };
}

HWY_NOINLINE void exact_add(const ByteBinary& op, const Pairs& pairs) {
  const Multipliers scale_a{op.a_scaling};
  const Multipliers scale_b{op.b_scaling};
  const Multipliers scale{op.scaling};
  const bool subtracts = op.kind == Binary::Kind::Sub;
  zip(u8, pairs, on_planes(op, [&](I32 a, I32 b) GANNET_INLINE {
        a = scale_a(hn::ShiftLeft<AddArithmetic::headroom>(a));
        b = scale_b(hn::ShiftLeft<AddArithmetic::headroom>(b));
        return scale(subtracts ? a - b : a + b);
      }));
}

/// The reference's three roundings matter only next to a tie. So estimate in float, and take the long way
/// for the rare vector that has a lane near one.
void add(const ByteBinary& op, const Pairs& pairs) {
  if (op.doubt > 0xFFFF) return exact_add(op, pairs);
  const hn::ScalableTag<std::uint16_t> u16;
  const PlaneJoiner join{op.result};
  const U8 flip = hn::Set(u8, op.result.flip);
  const F32 a_factor = hn::Set(f32, op.a_factor);
  const F32 b_factor = hn::Set(f32, op.b_factor);
  const F32 offset = hn::Set(f32, op.offset);
  const I32 doubt = hn::Set(i32, op.doubt);
  zip(u8, pairs, [&](U8 a, U8 b) GANNET_INLINE {
    auto least_fraction = hn::Set(u16, 0xFFFF);
    const U8 estimate = join([&](int plane) GANNET_INLINE {
      const F32 x = hn::ConvertTo(f32, byte_plane(a ^ flip, plane));
      const F32 y = hn::ConvertTo(f32, byte_plane(b ^ flip, plane));
      const I32 fixed = to_integer(hn::MulAdd(x, a_factor, hn::MulAdd(y, b_factor, offset)));
      least_fraction = hn::Min(least_fraction, hn::BitCast(u16, fixed));
      return hn::ShiftRight<16>(fixed);
    });
    if (HWY_LIKELY(hn::AllFalse(i32, (hn::BitCast(i32, least_fraction) & hn::Set(i32, 0xFFFF)) < doubt))) {
      return estimate;
    }
    std::byte copies[3][vector_bytes];
    store(a, copies[0]);
    store(b, copies[1]);
    exact_add(op, {copies[0], copies[1], copies[2], vector_bytes, false, false});
    return load(u8, copies[2]);
  });
}

}  // namespace

void byte_binary(const ByteBinary& op, const Pairs& pairs) {
  if (op.kind == Binary::Kind::Add || op.kind == Binary::Kind::Sub) return add(op, pairs);
  if (op.kind == Binary::Kind::Max || op.kind == Binary::Kind::Min) {
    const U8 flip = hn::Set(u8, op.result.flip);
    const U8 min = hn::Set(u8, static_cast<std::uint8_t>(op.result.min));
    const U8 max = hn::Set(u8, static_cast<std::uint8_t>(op.result.max));
    return zip(u8, pairs, [=, larger = op.kind == Binary::Kind::Max](U8 a, U8 b) {
      return hn::Min(hn::Max(larger ? hn::Max(a ^ flip, b ^ flip) : hn::Min(a ^ flip, b ^ flip), min), max) ^
             flip;
    });
  }
  const Multipliers scale{op.scaling};
  if (op.kind == Binary::Kind::Mul) {
    return zip(u8, pairs, on_planes(op, [&](I32 a, I32 b) GANNET_INLINE { return scale(a * b); }));
  }
  const Multipliers identity{op.a_scaling};
  zip(u8, pairs,
      on_planes(op, [&](I32 a, I32 b) GANNET_INLINE { return if_negative(a, scale(a * b), identity(a)); }));
}

void lookup(const std::byte* table, const std::byte* in, std::byte* out, Index count) {
  // Sixteen shuffles, one for each high nibble. Adding 0x70 sets the top bit, which selects zero, unless
  // the high nibble was zero.
  map(u8, in, out, count, [table](U8 bytes) {
    U8 result = hn::Zero(u8);
    GANNET_UNROLL for (Index part = 0; part < 16; ++part) {
      const U8 entries = hn::LoadDup128(u8, reinterpret_cast<const std::uint8_t*>(table) + 16 * part);
      const U8 indices = hn::SaturatedAdd(bytes, hn::Set(u8, 0x70));
      result = result | hn::TableLookupBytesOr0(entries, HWY_ARCH_X86 ? indices : bytes);
      bytes = bytes - hn::Set(u8, 16);
    }
    return result;
  });
}

void flip_bytes(const std::byte* in, std::byte* out, Index count) {
  map(u8, in, out, count, [](U8 bytes) { return bytes ^ hn::Set(u8, 0x80); });
}

void quantize(const Affine& affine, const float* in, std::byte* out, Index count) {
  const F32 scale = hn::Set(f32, affine.scale);
  const I32 zero_point = hn::Set(i32, affine.bytes.zero_point);
  const auto flip = hn::Set(quarter_u8, affine.bytes.flip);
  map(f32, in, out, count, [=, to_even = affine.rounding == RoundingRule::TiesToEven](F32 x) {
    const F32 steps = RealClamp{-256, 256}(hn::IfThenZeroElse(hn::IsNaN(x), x / scale));
    return hn::DemoteTo(quarter_u8, (to_even ? to_integer(steps) : round_away(steps)) + zero_point) ^ flip;
  });
}

void dequantize(const Affine& affine, const std::byte* in, float* out, Index count) {
  const F32 scale = hn::Set(f32, affine.scale);
  const I32 zero_point = hn::Set(i32, affine.bytes.zero_point);
  const auto flip = hn::Set(quarter_u8, affine.bytes.flip);
  map(quarter_u8, in, out, count,
      [=](auto bytes) { return hn::ConvertTo(f32, hn::PromoteTo(i32, bytes ^ flip) - zero_point) * scale; });
}

}  // namespace gannet::cpu::GANNET_TARGET
