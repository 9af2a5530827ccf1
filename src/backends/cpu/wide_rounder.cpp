#include "backends/cpu/wide_rounder.h"

namespace gannet::cpu {

WideRounder::WideRounder(const Isa& isa, const std::vector<Rescale>& rescales,
                         const std::vector<std::int64_t>& biases, Index parts, Index high_parts)
    : isa_(isa),
      channels_(std::ssize(rescales)),
      parts_(parts),
      high_parts_(high_parts),
      bounds_(rescales[0].bounds),
      mantissas_(round_up(channels_, isa.lanes)),
      excesses_(mantissas_.size()),
      offsets_(mantissas_.size()),
      shifts_(mantissas_.size()) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const Index lanes = isa.lanes;
  for (Index channel = 0; channel < channels_; ++channel) {
    const Multiplier& multiplier = rescales[channel].multiplier;
    const Index place = channel / lanes * lanes + channel % 2 * (lanes / 2) + channel % lanes / 2;
    mantissas_[channel] = multiplier.wide_mantissa();
    shifts_[place] = multiplier.wide_shift();
    offsets_[place] = static_cast<std::uint64_t>(biases[channel]) * mantissas_[channel] +
                      (std::uint64_t{1} << (shifts_[place] - 1)) + sign;
    excesses_[channel] = static_cast<std::int32_t>(sign >> shifts_[place]);
  }
}

void WideRounder::operator()(Index rows, const std::byte* sums, std::byte* out) const {
  isa_.wide_layers.export_wide({rows, channels_, divide_up(channels_, isa_.lanes), 0, 0},
                               {mantissas_.data(), offsets_.data(), shifts_.data(), excesses_.data(), parts_,
                                high_parts_, bounds_.min, bounds_.max},
                               sums, out);
}

}  // namespace gannet::cpu
