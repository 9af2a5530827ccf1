#include "backends/common/recurrence.h"

#include <cstring>

namespace gannet {

float squash(Squash kind, float x) {
  switch (kind) {
    case Squash::Tanh: return std::tanh(x);
    case Squash::Logistic: return 1 / (1 + std::exp(-x));
    case Squash::Relu: return activate(x, Activation::relu());
    case Squash::Relu6: return activate(x, Activation::relu6());
    case Squash::ReluMinusOneToOne: return activate(x, {-1, 1});
    default: return x;
  }
}

void InitialState::copy_row(const Call& call, Index entry, void* to) const {
  const auto* given = call.in<std::byte>(input_);
  given != nullptr ? std::memcpy(to, given + entry * step_, row_bytes_) : std::memset(to, 0, row_bytes_);
}

LstmForm::LstmForm(const Operands& in)
    : features(in[Lstm::input_weights + 1].shape[1]),
      cells(in[Lstm::recurrent_weights + 1].shape[0]),
      units(in[Lstm::recurrent_weights + 1].shape[1]),
      first_gate(in.has(Lstm::input_weights) ? 0 : 1),
      has_peepholes(in.has(Lstm::peephole(Lstm::forget_gate))),
      has_norms(in.has(Lstm::norm_weights + 1)),
      has_projection(in.has(Lstm::projection_weights)) {}

LstmArithmetic::LstmArithmetic(const Lstm& op, const Operands& in)
    : is_basic(in[0].data_type == DataType::UInt8) {
  constexpr float activation_scale = 0x1p-12F;
  const LstmForm form{in};
  const auto scale = [&](std::size_t input) { return in.has(input) ? in[input].quantization.scale() : 0.0F; };
  const auto cell_exponent = static_cast<int>(std::lround(std::log2(scale(Lstm::cell_state))));
  cells = form.cells;
  if (op.peepholes_wrap_at_units && form.has_peepholes && form.units < form.cells)
    peephole_period = form.units;
  if (in[0].shape.rank() == 2 || op.traversal.time_major)
    entries_in_step = Sequence{op.traversal, in[0].shape}.batch;
  cell_integer_bits = 15 + cell_exponent;
  for (std::size_t i = form.first_gate; i < Lstm::gate_count; ++i) {
    const float target = op.gate_scales[i] > 0 ? op.gate_scales[i] : activation_scale;
    Gate& gate = gates[i];
    gate.input = Multiplier{scale(Lstm::input_weights + i) * scale(Lstm::input) / target};
    gate.recurrent = Multiplier{scale(Lstm::recurrent_weights + i) * scale(Lstm::output_state) / target};
    gate.peephole = Multiplier{std::ldexp(scale(Lstm::peephole(i)), cell_exponent) / target};
    gate.norm = Multiplier{scale(Lstm::norm_weights + i)};
    gate.norm.exponent += 12;
    gate.least_variance =
        static_cast<std::int32_t>(std::clamp(10000 * scale(Lstm::norm_weights + i), 1.0F, 0x1p30F));
  }
  const auto steps = [](float limit, float step, float most) {
    return static_cast<std::int32_t>(std::min(limit / step, most));
  };
  if (const std::int32_t limit = steps(op.cell_clip, scale(Lstm::cell_state), 32767); limit > 0) {
    clips_cell = true;
    cell_limit = limit;
  }
  const TensorType& output = in[Lstm::output_state];
  const Quantization& before = op.hidden.empty() ? output.quantization : op.hidden;
  hidden = {static_cast<float>(0x1p-30 / before.scale()), {output.data_type, Shape::any(), before}};
  projection = {scale(Lstm::projection_weights) * before.scale() / scale(Lstm::output_state), output};
  // The limit applies to stored values, whatever the zero point.
  if (const std::int32_t limit = steps(op.projection_clip, scale(Lstm::output_state), 127); limit > 0) {
    projection.bounds = {-limit, limit};
  }
}

std::optional<Index> LstmArithmetic::peephole_of(Index entry, Index cell) const {
  if (peephole_period == 0) return cell;
  const Index position = entry % entries_in_step * cells + cell;
  if (position >= entries_in_step * peephole_period) return {};
  return position % peephole_period;
}

NormStatistics norm_statistics(const std::int16_t* values, Index count, std::int32_t least_variance) {
  constexpr std::int64_t one = 1 << 20;
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (const std::int16_t value : std::span<const std::int16_t>(values, count)) {
    sum += value;
    squares += std::int64_t{value} * value;
  }
  const std::int64_t mean = sum * 1024 / count;
  const std::int32_t variance = wrap((squares * (one / count) - mean * mean) / one);
  return {wrap(mean), inverse_square_root(variance < 1 ? least_variance : variance)};
}

SvdfMemory::SvdfMemory(const Svdf& op, const Operands& in, std::span<const TensorType> out)
    : op_(op),
      state_(in, Svdf::state, out[1]),
      filters_(in[Svdf::time_weights].shape[0]),
      memory_(in[Svdf::time_weights].shape[1]),
      is_integer_(in[0].is_quantized()),
      time_weights_(RealVector::of(in, Svdf::time_weights)) {
  if (!is_integer_) return;
  const auto scale = [&](std::size_t input) { return double{in[input].quantization.scale()}; };
  to_state_ = Multiplier{scale(Svdf::input) * scale(Svdf::feature_weights) / scale(Svdf::state)};
  to_result_ = {scale(Svdf::state) * scale(Svdf::time_weights) / out[0].quantization.scale(), out[0]};
}

template <class T, class Newest, class Weight, class Finish>
void SvdfMemory::filter(const Call& call, Index entry, const Newest& newest, const Weight& weight,
                        const Finish& finish) const {
  const Index units = filters_ / op_.rank;
  T* state = call.out<T>(1) + entry * filters_ * memory_;
  state_.copy_row(call, entry, state);
  const auto shift = [&] { std::copy(state + 1, state + filters_ * memory_, state); };
  if (!op_.shifts_after) shift();
  for (Index i = 0; i < filters_; ++i) state[(i + 1) * memory_ - 1] = newest(i);
  for (Index unit = 0, at = 0; unit < units; ++unit) {
    decltype(weight(0)) sum = 0;
    for (const Index last = at + op_.rank * memory_; at < last; ++at) sum += weight(at) * state[at];
    finish(unit, entry * units + unit, sum);
  }
  if (!op_.shifts_after) return;
  shift();
  for (Index i = 0; i < filters_; ++i) state[(i + 1) * memory_ - 1] = 0;
}

void SvdfMemory::advance(const Call& call, Index entry, const void* features) const {
  if (is_integer_) {
    const auto* bias = call.in<std::int32_t>(Svdf::bias);
    return filter<std::int16_t>(
        call, entry,
        [&](Index i) {
          return saturate<std::int16_t>(to_state_(static_cast<const std::int32_t*>(features)[i]));
        },
        [weights = call.in<std::int16_t>(Svdf::time_weights)](Index i) { return std::int64_t{weights[i]}; },
        [&](Index unit, Index at, std::int64_t sum) {
          call.out<std::int8_t>()[at] =
              static_cast<std::int8_t>(to_result_(wrap(sum + (bias != nullptr ? bias[unit] : 0))));
        });
  }
  const auto* bias = call.in<float>(Svdf::bias);
  filter<float>(
      call, entry, [&](Index i) { return static_cast<const float*>(features)[i]; },
      [weights = time_weights_.at(call.inputs[Svdf::time_weights])](Index i) { return weights[i]; },
      [&](Index unit, Index at, float sum) {
        call.out<float>()[at] = squash(op_.squash, sum + (bias != nullptr ? bias[unit] : 0));
      });
}

}  // namespace gannet
