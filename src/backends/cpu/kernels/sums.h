// Accumulating products, and turning the sums of a group into one vector of a row.
//
// The reference rounds twice: after multiplying by a mantissa M, and after shifting right by s. With
// m = M / 2^(31 + s), the two together are floor(x * m + 1/2 + 2^-(s + 1)), with a minus for the last term
// if x is negative. Split m into `high`, a multiple of 2^-24, and the rest, `low`. Then x * high is exact
// inside a multiply-add and lies on a grid of 2^-24, while x * low + offset is below 1, so that rounding it
// down moves it only to that grid or a finer one. So if every step rounds down, two multiply-adds have the
// same floor as the exact expression. `requantization.cpp` decides for which channels the bounds hold.
#pragma once

#include "backends/cpu/kernels/vectors.h"

namespace gannet::cpu::GANNET_TARGET {

struct RealSums {
  using Vector = F32;
  static constexpr int pack = 1;

  static HWY_INLINE F32 start(const std::byte* constants) { return load(f32, constants); }

  static HWY_INLINE F32 zero() { return hn::Zero(f32); }

  static HWY_INLINE F32 total(F32 sums) { return sums; }

  static HWY_INLINE F32 add(F32 sums, auto inputs, I32 weights) {
    return multiply_add(sums, inputs, hn::BitCast(f32, weights));
  }
};

template <int Pack>
struct PackedSums {
  using Vector = Totals;
  static constexpr int pack = Pack;

  static HWY_INLINE Totals start(const std::byte* constants) { return to_totals(load(i32, constants)); }

  static HWY_INLINE Totals zero() { return Totals{}; }

  static HWY_INLINE I32 total(Totals sums) { return from_totals(sums); }

  static HWY_INLINE Totals add(Totals sums, auto inputs, I32 weights) {
    return dot<Pack>(sums, inputs, weights);
  }
};

using IntegerSums = PackedSums<integer_pack>;
using WideSums = PackedSums<2>;

/// As in `LayerKernels`.
#ifdef GANNET_HAS_SQUARE_DOT
template <class Sums>
inline constexpr int dense_words = Sums::pack == 4 ? 2 : 1;
#else
template <class Sums>
inline constexpr int dense_words = 1;
#endif

inline constexpr Index block_constant_bytes = constants_per_block * vector_bytes;

/// Rounds the sums of one block.
template <Rounding Mode>
class Rounder {
 public:
  HWY_INLINE explicit Rounder(const std::byte* constants)
      : high_(load(f32, constants + high_slot * vector_bytes)),
        low_(load(f32, constants + low_slot * vector_bytes)),
        offset_(load(f32, constants + offset_slot * vector_bytes)),
        negative_offset_(load(f32, constants + negative_offset_slot * vector_bytes)) {}

  HWY_INLINE I32 operator()(I32 sums) const {
    const F32 x = hn::ConvertTo(f32, sums);
    const F32 offset = Mode == Rounding::Signed ? if_negative(x, negative_offset_, offset_) : offset_;
    return to_integer(hn::MulAdd(x, high_, hn::MulAdd(x, low_, offset)));
  }

 private:
  F32 high_, low_, offset_, negative_offset_;
};

template <>
class Rounder<Rounding::Integer> : public Multipliers {
 public:
  HWY_INLINE explicit Rounder(const std::byte* constants)
      : Multipliers(load(i32, constants + mantissa_slot * vector_bytes),
                    load(i32, constants + left_shift_slot * vector_bytes),
                    load(i32, constants + right_shift_slot * vector_bytes)) {}
};

template <Rounding Mode>
  requires(Mode == Rounding::Rectified && !rounds_in_float)
class Rounder<Mode> : Rounder<Rounding::Integer> {
 public:
  HWY_INLINE explicit Rounder(const std::byte* constants) : Rounder<Rounding::Integer>{constants} {}

  HWY_INLINE I32 operator()(I32 sums) const { return rectified(sums); }
};

template <>
class Rounder<Rounding::Even> {
 public:
  HWY_INLINE explicit Rounder(const std::byte* constants)
      : factor_(load(f32, constants + factor_slot * vector_bytes)) {}

  HWY_INLINE I32 operator()(I32 sums) const {
    return to_integer(hn::Min(hn::ConvertTo(f32, sums) * factor_, hn::Set(f32, 0x1p30F)));
  }

 private:
  F32 factor_;
};

/// The bytes of one group of an output row, for each of its blocks.
constexpr Index group_bytes(Rounding mode, int pack) {
  return (mode == Rounding::Sums ? pack : 1) * vector_bytes;
}

/// Turns the sums of one block of one group into a vector of an output row.
template <Rounding Mode, int Pack>
class Finisher {
 public:
  HWY_INLINE Finisher(const LayerOutput& output, const std::byte* constants)
      : round_(constants),
        pack_(output.zero, output.min, output.max),
        min_(hn::Set(i16, output.min)),
        max_(hn::Set(i16, output.max)),
        arrangement_(output.arrangement) {}

  /// `sums(pixel)` gives each pixel of the group.
  template <class Sums>
  HWY_INLINE void operator()(const Sums& sums, std::byte* out) const {
    const auto rounded = [&](int pixel) GANNET_INLINE { return round_(from_totals(sums(pixel))); };
    if constexpr (Pack == 2) {
      alignas(16) static constexpr std::uint8_t orders[3][16] = {
          {0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15},
          {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15},
          {0, 2, 4, 6, 8, 10, 12, 14}};
      store(shuffle(hn::Min(hn::Max(pack_halves(rounded(0), rounded(1)), min_), max_),
                    orders[static_cast<int>(arrangement_)]),
            out);
    } else {
      const U8 bytes = Mode == Rounding::Rectified ? pack_bytes(pack_halves(rounded(0), rounded(1)),
                                                                pack_halves(rounded(2), rounded(3)))
                                                   : pack_(rounded(0), rounded(1), rounded(2), rounded(3));
      const U8 elements = byte_flip != 0 ? bytes ^ hn::Set(u8, byte_flip) : bytes;
      store(arrangement_ == Arrangement::Stacked ? shuffle(elements, transposed_bytes)
                                                 : hn::BitCast(i32, elements),
            out);
    }
  }

 private:
  Rounder<Mode> round_;
  BytePacker pack_;
  I16 min_, max_;
  Arrangement arrangement_;
};

template <>
class Finisher<Rounding::None, 1> {
 public:
  HWY_INLINE Finisher(const LayerOutput& output, const std::byte* /*constants*/)
      : clamp_(output.real_min, output.real_max) {}

  template <class Sums>
  HWY_INLINE void operator()(const Sums& sums, std::byte* out) const {
    store(clamp_(sums(0)), out);
  }

 private:
  RealClamp clamp_;
};

template <int Pack>
class Finisher<Rounding::Sums, Pack> {
 public:
  HWY_INLINE Finisher(const LayerOutput& output, const std::byte* /*constants*/)
      : pixel_step_(output.blocks * vector_bytes) {}

  template <class Sums>
  HWY_INLINE void operator()(const Sums& sums, std::byte* out) const {
    GANNET_UNROLL for (int pixel = 0; pixel < Pack; ++pixel)
        store(from_totals(sums(pixel)), out + pixel * pixel_step_);
  }

 private:
  Index pixel_step_;
};

/// Stores the groups of `Pixels` sums that start inside the row, which has `left` more pixels.
template <int Pack, int Pixels, class Finish, class Vector>
HWY_INLINE void store_groups(const Finish& finish, const Vector (&sums)[Pixels], Index left, std::byte* out,
                             Index step) {
  GANNET_UNROLL for (int group = 0; group < Pixels / Pack; ++group) {
    if (group > 0 && Index{group} * Pack >= left) break;
    finish([&](int pixel) GANNET_INLINE { return sums[group * Pack + pixel]; }, out + group * step);
  }
}

/// Calls `body.operator()<Mode>()` with `rounding` as a constant.
template <class Sums, class Body>
HWY_INLINE void with_rounding(Rounding rounding, const Body& body) {
  if constexpr (Sums::pack == 1) {
    body.template operator()<Rounding::None>();
  } else if constexpr (Sums::pack != integer_pack) {
    body.template operator()<Rounding::Sums>();
  } else {
    // Where it cannot occur, a mode takes the code of another.
    constexpr Rounding rectified = rounds_in_float || HWY_ARCH_ARM ? Rounding::Rectified : Rounding::Integer;
    constexpr Rounding either_sign = rounds_in_float ? Rounding::Signed : Rounding::Integer;
    switch (rounding) {
      case Rounding::Rectified: return body.template operator()<rectified>();
      case Rounding::Signed: return body.template operator()<either_sign>();
      case Rounding::Even: return body.template operator()<Rounding::Even>();
      case Rounding::Sums: return body.template operator()<Rounding::Sums>();
      default: return body.template operator()<Rounding::Integer>();
    }
  }
}

/// Calls `body.operator()<N>()` with `value`, which is from `First` to `Last`, as a constant.
template <int First, int Last, class Body>
HWY_INLINE void with_constant(Index value, const Body& body) {
  if constexpr (First < Last) {
    if (value != Last) return with_constant<First, Last - 1>(value, body);
  }
  body.template operator()<Last>();
}

}  // namespace gannet::cpu::GANNET_TARGET
