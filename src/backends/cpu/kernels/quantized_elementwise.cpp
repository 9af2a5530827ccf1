// Arithmetic on quantized elements.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Stores `function` of each pair of elements. It takes and gives them less their zero points.
template <class Function>
HWY_INLINE void zip_centered(const QuantizedBinary& op, const Pairs& pairs, const Function& function) {
  const I32 a_zero = hn::Set(i32, op.a_zero);
  const I32 b_zero = hn::Set(i32, op.b_zero);
  if (op.is_wide) {
    return zip(half_i16, pairs, [&, narrow = WideNarrower{op.result}](auto a, auto b) GANNET_INLINE {
      return narrow(function(widen(a) - a_zero, widen(b) - b_zero));
    });
  }
  zip(u8, pairs,
      [&, join = PlaneJoiner{op.result}, flip = hn::Set(u8, op.result.flip)](U8 a, U8 b) GANNET_INLINE {
        return join([&](int plane) GANNET_INLINE {
          return function(byte_plane(a ^ flip, plane) - a_zero, byte_plane(b ^ flip, plane) - b_zero);
        });
      });
}

HWY_NOINLINE void exact_add(const QuantizedBinary& op, const Pairs& pairs) {
  const Multipliers scale_a{op.a_scaling};
  const Multipliers scale_b{op.b_scaling};
  const Multipliers scale{op.scaling};
  zip_centered(op, pairs, [&, kind = op.kind, bits = op.spare_bits](I32 a, I32 b) GANNET_INLINE {
    a = scale_a(hn::ShiftLeftSame(a, bits));
    b = scale_b(hn::ShiftLeftSame(b, bits));
    const I32 sum = kind == Binary::Kind::Add ? a + b : a - b;
    return scale(kind == Binary::Kind::SquaredDifference ? sum * sum : sum);
  });
}

/// The reference's three roundings matter only next to a tie. So estimate in float, and take the long way
/// for the rare vector that has a lane near one.
void add(const QuantizedBinary& op, const Pairs& pairs) {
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

void quantized_binary(const QuantizedBinary& op, const Pairs& pairs) {
  if (op.kind != Binary::Kind::Mul && op.kind != Binary::Kind::Prelu) return add(op, pairs);
  const Multipliers scale{op.scaling};
  if (op.kind == Binary::Kind::Mul)
    return zip_centered(op, pairs, [&](I32 a, I32 b) GANNET_INLINE { return scale(a * b); });
  const Multipliers identity{op.a_scaling};
  zip_centered(op, pairs,
               [&](I32 a, I32 b) GANNET_INLINE { return if_negative(a, scale(a * b), identity(a)); });
}

void scale_lines(const LineScaling* scalings, const ByteResult& result, const Lines& shared) {
  const Lines lines = shared;
  const ByteWriter write{result};
  const auto scale_all = [&]<class D>(D d) GANNET_INLINE {
    for (Index row = 0; row < lines.count; ++row) {
      write(d, reinterpret_cast<const hn::TFromD<D>*>(lines.in) + row * lines.depth, lines.end,
            lines.out + row * lines.depth, lines.out + lines.count * lines.depth, lines.depth,
            [scale = Multipliers{scalings[row].scaling}, offset = hn::Set(i32, scalings[row].offset)](auto x)
                GANNET_INLINE { return scale(widen(x) + offset); });
    }
  };
  if (lines.type == DataType::Int32) return scale_all(i32);
  lines.type == DataType::Int8 ? scale_all(quarter_i8) : scale_all(quarter_u8);
}

void lookup(const std::byte* table, const std::byte* in, std::byte* out, Index count) {
  map(u8, in, out, count, ByteTable{reinterpret_cast<const std::uint8_t*>(table)});
}

void flip_bytes(const std::byte* in, std::byte* out, Index count) {
  map(u8, in, out, count, [](U8 bytes) { return bytes ^ hn::Set(u8, 0x80); });
}

void quantize(const Affine& affine, const float* in, std::byte* out, Index count) {
  const F32 scale = hn::Set(f32, affine.scale);
  const auto centered = [=, to_even = affine.rounding == RoundingRule::TiesToEven](F32 x) GANNET_INLINE {
    const F32 steps = RealClamp{-65536, 65536}(hn::IfThenZeroElse(hn::IsNaN(x), x / scale));
    return to_even ? to_integer(steps) : round_away(steps);
  };
  if (affine.type == DataType::Int16) {
    return map(f32, in, reinterpret_cast<std::int16_t*>(out), count,
               [&, zero_point = hn::Set(i32, affine.zero_point)](F32 x) {
                 return hn::DemoteTo(half_i16, centered(x) + zero_point);
               });
  }
  // A product with the reciprocal rounds to the same byte as the quotient, unless it is next to a tie.
  const F32 reciprocal = hn::Set(f32, affine.scale < 0x1p100F ? 1 / affine.scale : __builtin_inff());
  const auto estimated = [=](F32 x) GANNET_INLINE {
    const F32 steps = x * reciprocal;
    const I32 nearest = to_integer(steps);
    const bool is_sure = hn::AllTrue(f32, hn::Abs(steps - to_real(nearest)) < hn::Set(f32, 0.5F - 0x1p-13F));
    return HWY_LIKELY(is_sure) ? nearest : centered(x);
  };
  const std::uint8_t flip = affine.type == DataType::Int8 ? 0x80 : 0;
  ByteWriter{{flip, static_cast<std::int16_t>(affine.zero_point + flip), 0, 255}}(
      f32, in, in + count, out, out + count, count, estimated);
}

void dequantize(const Affine& affine, const std::byte* in, float* out, Index count) {
  const F32 scale = hn::Set(f32, affine.scale);
  const F32 zero_point = hn::Set(f32, static_cast<float>(affine.zero_point));
  with_lanes(affine.type, [&](auto d) GANNET_INLINE {
    map<4>(d, in, out, count,
           [=](auto stored) GANNET_INLINE { return (to_real(widen(stored)) - zero_point) * scale; });
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
