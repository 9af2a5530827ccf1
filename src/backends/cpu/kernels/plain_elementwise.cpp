// Operators on the stored numbers, whatever their type.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

template <class D>
HWY_INLINE void integer_binary(D d, const PlainBinary& op, const Pairs& pairs) {
  using V = hn::Vec<D>;
  const V min = hn::Set(d, static_cast<hn::TFromD<D>>(op.min));
  const V max = hn::Set(d, static_cast<hn::TFromD<D>>(op.max));
  const auto apply = [&](const auto& function) GANNET_INLINE {
    zip<4>(d, pairs, [&](V a, V b) GANNET_INLINE { return hn::Min(hn::Max(function(a, b), min), max); });
  };
  if (op.kind == Binary::Kind::Max) return apply([](V a, V b) { return hn::Max(a, b); });
  if (op.kind == Binary::Kind::Min) return apply([](V a, V b) { return hn::Min(a, b); });
  if constexpr (sizeof(hn::TFromD<D>) == word_bytes) {
    const auto wrapping = [&](const auto& function) GANNET_INLINE {
      apply([&](V a, V b)
                GANNET_INLINE { return hn::BitCast(d, function(hn::BitCast(u32, a), hn::BitCast(u32, b))); });
    };
    if (op.kind == Binary::Kind::Add) return wrapping([](auto a, auto b) { return a + b; });
    if (op.kind == Binary::Kind::Sub) return wrapping([](auto a, auto b) { return a - b; });
    wrapping([](auto a, auto b) { return a * b; });
  }
}

/// 1 where the relation holds.
template <class V>
HWY_INLINE auto relate(Compare::Kind kind, V a, V b) {
  using enum Compare::Kind;
  const auto when = [](bool wanted, auto mask) GANNET_INLINE {
    return hn::IfThenElseZero(hn::RebindMask(i32, mask), hn::Set(i32, wanted ? 1 : 0));
  };
  const I32 holds = when(kind == Less || kind == LessEqual, a < b) |
                    when(kind == Greater || kind == GreaterEqual, a > b) |
                    when(kind != Less && kind != Greater, a == b);
  return hn::DemoteTo(quarter_u8, holds ^ hn::Set(i32, kind == NotEqual ? 1 : 0));
}

/// Floats truncate and saturate, and NaN becomes zero. Integers wrap.
template <class D, class V>
HWY_INLINE hn::Vec<D> converted(D d, V value) {
  using T = hn::TFromD<D>;
  if constexpr (hwy::IsFloat<T>()) {
    return to_real(value);
  } else if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    const I32 whole = hn::ConvertTo(i32, hn::IfThenZeroElse(hn::IsNaN(value), value));
    if constexpr (sizeof(T) == word_bytes) {
      return whole;
    } else {
      return hn::DemoteTo(d, hn::Min(whole, hn::Set(i32, hwy::LimitsMax<T>())));
    }
  } else if constexpr (sizeof(T) == word_bytes) {
    return value;
  } else {
    return hn::BitCast(d, hn::TruncateTo(hn::RebindToUnsigned<D>{}, hn::BitCast(u32, value)));
  }
}

}  // namespace

void plain_binary(const PlainBinary& op, const Pairs& pairs) {
  switch (op.type) {
    case DataType::Int8: return integer_binary(hn::ScalableTag<std::int8_t>{}, op, pairs);
    case DataType::UInt8: return integer_binary(u8, op, pairs);
    case DataType::Int16: return integer_binary(i16, op, pairs);
    default: return integer_binary(i32, op, pairs);
  }
}

void compare(const Comparison& op, const Pairs& pairs) {
  with_lanes(op.type, [&pairs, op]<class D>(D d) GANNET_INLINE {
    if constexpr (sizeof(hn::TFromD<D>) == 1) {
      if (op.is_scaled) {
        return zip(d, pairs,
                   [&, first = Multipliers{op.a_scaling}, second = Multipliers{op.b_scaling}](auto a, auto b)
                       GANNET_INLINE {
                         return relate(op.kind, first(hn::ShiftLeft<8>(widen(a) - hn::Set(i32, op.a_zero))),
                                       second(hn::ShiftLeft<8>(widen(b) - hn::Set(i32, op.b_zero))));
                       });
      }
    }
    zip(d, pairs, [&](auto a, auto b) GANNET_INLINE { return relate(op.kind, widen(a), widen(b)); });
  });
}

void cast(DataType from, DataType to, const std::byte* in, std::byte* out, Index count) {
  with_lanes(from, [&](auto source) GANNET_INLINE {
    with_lanes(to, [&]<class D>(D target) GANNET_INLINE {
      map<4>(source, in, reinterpret_cast<hn::TFromD<D>*>(out), count,
             [=](auto x) GANNET_INLINE { return converted(target, widen(x)); });
    });
  });
}

}  // namespace gannet::cpu::GANNET_TARGET
