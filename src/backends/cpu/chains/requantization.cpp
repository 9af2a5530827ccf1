// kernels/sums.h explains rounding in float. It needs the low part of the multiplier to fit a float, and
// the sum to be at most 2^23 wherever the result is not clamped.
#include "backends/cpu/chains/requantization.h"

#include <cstring>

#include "backends/cpu/weights.h"

namespace gannet::cpu {
namespace {

/// Up to this shift, any sum beyond `largest_float_sum` gives a result that is clamped.
constexpr int always_exact_shift = 14;
/// Up to this shift, the low part fits a float.
constexpr int largest_float_shift = 18;
constexpr std::int64_t largest_float_sum = 1 << 23;

}  // namespace

template <class T>
void OutputConstants::put(Index channel, Constant slot, T value) {
  static_assert(sizeof value == word_bytes);
  const Index word = (channel / lanes_ * constants_per_block + slot) * lanes_ + channel % lanes_;
  std::memcpy(&constants_[word * word_bytes], &value, word_bytes);
}

OutputConstants::Channel OutputConstants::analyze(const Layer& layer, const Target& target,
                                                  const Rescale& rescale, std::int64_t bias,
                                                  std::span<const std::int16_t> weights) {
  const auto [total, magnitude, largest] = tally(weights);
  const Multiplier& multiplier = rescale.multiplier;
  Channel channel{wrap(bias - total * target.zero_element(*layer.input)),
                  multiplier,
                  {},
                  multiplier.exponent <= 0,
                  rescale.factor.value_or(0)};
  if (rescale.factor || multiplier.right_shift() <= always_exact_shift) return channel;

  // Tiny multipliers mostly belong to channels that training has switched off.
  const std::int64_t below = unsigned_zero_point(*layer.input);
  const std::int64_t above = 255 - below;
  const std::int64_t positive = (magnitude + total) / 2;
  const std::int64_t negative = (magnitude - total) / 2;
  const std::int64_t lowest = bias - positive * below - negative * above;
  const std::int64_t highest = bias + positive * above + negative * below;
  if (wrap(lowest) == lowest && wrap(highest) == highest && rescale(wrap(lowest)) == rescale(wrap(highest))) {
    channel.fixed_result = rescale(wrap(lowest)) - rescale.zero_point;
  } else {
    channel.rounds_in_float =
        multiplier.right_shift() <= largest_float_shift && std::max(-lowest, highest) <= largest_float_sum;
  }
  return channel;
}

LayerOutput output_of(const Layer& layer, const Target& target, Arrangement arrangement) {
  LayerOutput output{nullptr, arrangement, target.blocks(layer.outputs), 0,
                     0,       0,           layer.activation.min,         layer.activation.max};
  if (!layer.result->is_quantized() || layer.is_wide()) return output;
  const ByteResult result = byte_result(*layer.result, activation_bounds(layer.activation, *layer.result));
  output.zero = target.pack == 4 ? result.zero_point : std::int16_t{0};
  output.min = static_cast<std::int16_t>(result.min - result.zero_point + output.zero);
  output.max = static_cast<std::int16_t>(result.max - result.zero_point + output.zero);
  return output;
}

OutputConstants::OutputConstants(const Graph& graph, const Layer& layer, const Target& target,
                                 bool reads_bytes)
    : lanes_(target.lanes),
      in_float_(target.kernels.rounds_in_float),
      constants_(target.blocks(layer.outputs) * constants_per_block * target.vector_bytes()) {
  if (layer.is_hybrid() || layer.is_wide()) {
    fastest_ = Rounding::Sums;
    return;
  }
  if (!layer.has_integer_weights()) {
    if (layer.bias == nullptr) return;
    const std::span<const float> biases = layer.bias->as<float>();
    for (Index channel = 0; channel < layer.outputs; ++channel)
      put(channel, bias_slot, biases[layer.node_channel(channel)]);
    return;
  }

  const std::vector<Rescale> rescales =
      layer.gives_sums() ? std::vector<Rescale>(layer.outputs)
                         : channel_rescales(layer.node->op, graph.operands(*layer.node), *layer.result);
  const auto biases =
      layer.bias != nullptr ? layer.bias->as<std::int32_t>() : std::span<const std::int32_t>{};
  std::vector<std::int16_t> weights(layer.weights_per_channel());
  for (Index channel = 0; channel < layer.outputs; ++channel) {
    layer.read_weights(channel, weights);
    const Index source = layer.node_channel(channel);
    channels_.push_back(analyze(layer, target.of_input(reads_bytes), rescales[source],
                                biases.empty() ? 0 : biases[source], weights));
  }

  const LayerOutput output = output_of(layer, target, {});
  const bool is_rectified =
      target.pack == 4 ? output.zero == 0 && output.min == 0 && output.max == 255 : output.min >= 0;
  fastest_ = in_float_ ? Rounding::Signed : Rounding::Integer;
  if (is_rectified) fastest_ = Rounding::Rectified;
  if (layer.rounding == RoundingRule::TiesToEven) fastest_ = Rounding::Even;
  if (layer.gives_sums()) fastest_ = Rounding::Sums;
}

Rounding OutputConstants::settle(Index first_block, Index blocks) {
  if (channels_.empty()) return fastest_;
  const Index first = first_block * lanes_;
  const Index last = std::min(first + blocks * lanes_, std::ssize(channels_));
  const bool in_float = std::all_of(channels_.begin() + first, channels_.begin() + last,
                                    [](const Channel& channel) { return channel.rounds_in_float; });
  const Rounding rounding = in_float || fastest_ > Rounding::Integer ? fastest_ : Rounding::Integer;
  for (Index at = first; at < last; ++at) {
    const auto& [bias, multiplier, fixed_result, rounds_in_float, factor] = channels_[at];
    put(at, bias_slot, bias);
    if (rounding > Rounding::Integer) {
      put(at, factor_slot, factor);
      continue;
    }
    if (rounding == Rounding::Integer || !in_float_) {
      put(at, mantissa_slot, multiplier.mantissa);
      put(at, left_shift_slot, multiplier.left_shift());
      put(at, right_shift_slot, multiplier.right_shift());
      continue;
    }
    const int shift = multiplier.right_shift();
    const double real = fixed_result ? 0 : std::ldexp(multiplier.mantissa, -31 - shift);
    const double high = std::round(real * 0x1p24) * 0x1p-24;
    const double middle = 0.5 + fixed_result.value_or(0);
    const double nudge = fixed_result || shift == 0 ? 0 : std::ldexp(0.5, -shift);
    put(at, high_slot, static_cast<float>(high));
    put(at, low_slot, static_cast<float>(real - high));
    put(at, offset_slot, static_cast<float>(middle + nudge));
    put(at, negative_offset_slot, static_cast<float>(middle - nudge));
  }
  return rounding;
}

}  // namespace gannet::cpu
