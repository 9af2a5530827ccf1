// One step of an integer LSTM, after its matrix products.
#include "backends/common/recurrence.h"
#include "backends/cpu/kernels/fixed_math.h"
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

constexpr Index short_lanes = 2 * lanes;

/// Fills `out` by saturating `sums(i)`, which gives the vector of int32 that starts at `i`.
template <class Sums>
HWY_INLINE void fill_shorts(std::int16_t* out, Index count, const Sums& sums) {
  for (Index i = 0; i < count; i += lanes) store(hn::DemoteTo(half_i16, sums(i)), out + i);
}

HWY_INLINE I32 widened(const std::int16_t* from) { return hn::PromoteTo(i32, load(half_i16, from)); }

HWY_INLINE I32 rounding_shift(I32 x, int shift) {
  return hn::ShiftRightSame(x + hn::Set(i32, 1 << (shift - 1)) + hn::BroadcastSignBit(x), shift);
}

/// Saturates `function` of each full product.
template <class Function>
HWY_INLINE I16 of_products(I16 a, I16 b, const Function& function) {
  const I16 low = a * b;
  const I16 high = hn::MulHigh(a, b);
  return pack_halves(function(hn::ZipLower(i32, low, high)), function(hn::ZipUpper(i32, low, high)));
}

class Stepper {
 public:
  HWY_INLINE Stepper(const IntegerCell& job, const CellStep& step)
      : job_(job), step_(step), cell_(reinterpret_cast<std::int16_t*>(step.cell)) {}

  /// The gate before its activation.
  HWY_INLINE std::int16_t* gate(std::size_t index) const {
    return reinterpret_cast<std::int16_t*>(step_.scratch) + index * (job_.stride + short_lanes);
  }

  HWY_NOINLINE void sum_gate(std::size_t index) const {
    const IntegerCell::Gate& constants = job_.gates[index];
    const Index offset = static_cast<Index>(index - job_.first_gate) * job_.stride;
    const auto* from_input = reinterpret_cast<const std::int32_t*>(step_.input_sums) + offset;
    const auto* from_output = reinterpret_cast<const std::int32_t*>(step_.recurrent_sums) + offset;
    std::int16_t* values = gate(index);
    if (job_.is_basic) {
      const Scaling scaling = constants.input;
      return fill_shorts(values, job_.cells, [&](Index i) GANNET_INLINE {
        const I32 sum =
            hn::ShiftLeftSame(load(i32, from_input + i) + load(i32, from_output + i), scaling.left_shift);
        const I32 product = fraction_multiply(sum, hn::Set(i32, scaling.mantissa));
        if (scaling.right_shift == 0) return product;
        const I32 halves = hn::ShiftRightSame(product, scaling.right_shift - 1);
        return halves - hn::ShiftRight<1>(halves);
      });
    }
    const Multipliers scale_input{constants.input};
    const Multipliers scale_output{constants.recurrent};
    fill_shorts(values, job_.cells, [&](Index i) GANNET_INLINE {
      const I32 first =
          hn::Min(hn::Max(scale_input(load(i32, from_input + i)), hn::Set(i32, -32768)), hn::Set(i32, 32767));
      return first + scale_output(load(i32, from_output + i));
    });
    if (constants.peephole_weights != nullptr) {
      const Multipliers scale{constants.peephole};
      fill_shorts(values, job_.cells, [&](Index i) GANNET_INLINE {
        return widened(values + i) + scale(widened(constants.peephole_weights + i) * widened(cell_ + i));
      });
    }
    if (constants.norm_weights != nullptr) normalize(constants, values);
  }

  template <bool Coupled>
  HWY_INLINE void update_cells() const {
    const int bits = job_.cell_integer_bits;
    const std::int16_t* admits = gate(Lstm::input_gate);
    const std::int16_t* keeps = gate(Lstm::forget_gate);
    const std::int16_t* candidates = gate(Lstm::cell_gate);
    for (Index i = 0; i < job_.cells; i += short_lanes) {
      constexpr int last = Coupled ? 1 : 2;
      I16 gates[last + 1];
      gates[0] = load(i16, keeps + i);
      if constexpr (!Coupled) gates[1] = load(i16, admits + i);
      gates[last] = load(i16, candidates + i);
      logistics_and_tanh(gates, 3);
      const I16 admit = Coupled ? fixed(32767) - gates[0] : gates[1];
      const I16 cell = load(i16, cell_ + i);
      if (job_.is_basic) {
        store(hn::SaturatedAdd(times(gates[0], cell), short_shift(times(admit, gates[last]), bits)),
              cell_ + i);
        continue;
      }
      const I16 sum = hn::SaturatedAdd(
          of_products(gates[0], cell, [](I32 x) { return rounding_shift(x, 15); }),
          of_products(admit, gates[last], [=](I32 x) { return rounding_shift(x, 15 + bits); }));
      store(hn::Min(hn::Max(sum, fixed(job_.cell_min)), fixed(job_.cell_max)), cell_ + i);
    }
  }

  HWY_INLINE void write_hidden() const {
    const hn::Rebind<std::uint8_t, hn::ScalableTag<std::int16_t>> half_u8;
    const Multipliers scale{job_.hidden_scaling};
    const std::int16_t* reveals = gate(Lstm::output_gate);
    for (Index i = 0; i < job_.cells; i += short_lanes) {
      const I16 cell = load(i16, cell_ + i);
      I16 gates[] = {load(i16, reveals + i), job_.is_basic ? twice(cell) : cell};
      logistics_and_tanh(gates, job_.is_basic ? 3 : job_.cell_integer_bits);
      const I16 centered =
          job_.is_basic ? short_shift(times(gates[0], gates[1]), 8) : of_products(gates[0], gates[1], scale);
      store(hn::DemoteTo(half_u8, hn::SaturatedAdd(centered, fixed(job_.hidden.zero_point))) ^
                hn::Set(half_u8, job_.hidden.flip),
            step_.hidden + i);
    }
  }

 private:
  /// With ties away from zero, for anything but -32768.
  static HWY_INLINE I16 short_shift(I16 x, int shift) {
    return times(x + hn::BroadcastSignBit(x), fixed(1 << (15 - shift)));
  }

  HWY_INLINE void normalize(const IntegerCell::Gate& constants, std::int16_t* values) const {
    const NormStatistics statistics = norm_statistics(values, job_.cells, constants.least_variance);
    const Multipliers standardize{
        Scaling{statistics.inverse_deviation.mantissa, 0, -statistics.inverse_deviation.exponent}};
    const Multipliers scale{constants.norm};
    fill_shorts(values, job_.cells, [&](Index i) GANNET_INLINE {
      const I32 normal = standardize(hn::ShiftLeft<10>(widened(values + i)) - hn::Set(i32, statistics.mean));
      const I32 sum = normal * widened(constants.norm_weights + i) + load(i32, constants.norm_biases + i);
      return scale(rounding_shift(sum, 10));
    });
  }

  const IntegerCell& job_;
  const CellStep step_;
  std::int16_t* cell_;
};

}  // namespace

void integer_lstm(const IntegerCell& cell, const CellStep& step) {
  const Stepper stepper{cell, step};
  // The output gate's peephole sees the new cell state.
  const bool output_waits = cell.gates[Lstm::output_gate].peephole_weights != nullptr;
  for (std::size_t gate = cell.first_gate; gate < Lstm::output_gate; ++gate) stepper.sum_gate(gate);
  if (!output_waits) stepper.sum_gate(Lstm::output_gate);
  cell.first_gate == 0 ? stepper.update_cells<false>() : stepper.update_cells<true>();
  if (output_waits) stepper.sum_gate(Lstm::output_gate);
  stepper.write_hidden();
}

}  // namespace gannet::cpu::GANNET_TARGET
