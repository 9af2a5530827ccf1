// The steps of float recurrent cells, after their matrix products.
#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/kernels/real_math.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

HWY_INLINE F32 squash(Squash kind, F32 x) {
  if (HWY_LIKELY(kind == Squash::Tanh)) return tanh(x);
  switch (kind) {
    case Squash::Logistic: return logistic(x);
    case Squash::Relu: return at_least(real(0), x);
    case Squash::Relu6: return RealClamp{0, 6}(x);
    case Squash::ReluMinusOneToOne: return RealClamp{-1, 1}(x);
    default: return x;
  }
}

/// The mean of `term` of each value.
template <class Term>
HWY_INLINE F32 mean_of(const float* values, Index count, const Term& term) {
  F32 sum = hn::Zero(f32);
  for (Index i = 0; i < count; i += lanes)
    sum += hn::IfThenElseZero(hn::FirstN(f32, smaller(count - i, lanes)), term(load(f32, values + i)));
  return hn::SumOfLanes(f32, sum) / real(static_cast<float>(count));
}

/// Leaves the gate, before its activation, in place of its recurrent sums.
const float* sum_gate(const RealCell& job, const CellStep& step, std::size_t index) {
  const auto [peephole, norm_weights, norm_biases] = job.gates[index];
  const Index cells = job.cells;
  const Index offset = static_cast<Index>(index - job.first_gate) * job.stride;
  const float* from_input = reinterpret_cast<const float*>(step.input_sums) + offset;
  float* values = reinterpret_cast<float*>(step.recurrent_sums) + offset;
  const auto* cell = reinterpret_cast<const float*>(step.cell);
  for (Index i = 0; i < cells; i += lanes) {
    const F32 sum = load(f32, from_input + i) + load(f32, values + i);
    store(peephole != nullptr ? hn::MulAdd(load(f32, peephole + i), load(f32, cell + i), sum) : sum,
          values + i);
  }
  if (norm_weights == nullptr) return values;
  const F32 mean = mean_of(values, cells, [](F32 x) { return x; });
  const F32 variance = mean_of(values, cells, [=](F32 x) { return (x - mean) * (x - mean); });
  const F32 inverse_deviation = real(1) / hn::Sqrt(variance + real(1e-8F));
  for (Index i = 0; i < cells; i += lanes) {
    const F32 normal = (load(f32, values + i) - mean) * inverse_deviation;
    store(hn::MulAdd(normal, load(f32, norm_weights + i), load(f32, norm_biases + i)), values + i);
  }
  return values;
}

}  // namespace

void real_lstm(const RealCell& job, const CellStep& step) {
  const Index cells = job.cells;
  const Squash kind = job.squash;
  const RealClamp clip{job.clip.min, job.clip.max};
  auto* cell = reinterpret_cast<float*>(step.cell);
  auto* hidden = reinterpret_cast<float*>(step.hidden);
  const float* admits = job.first_gate == 0 ? sum_gate(job, step, Lstm::input_gate) : nullptr;
  const float* keeps = sum_gate(job, step, Lstm::forget_gate);
  const float* candidates = sum_gate(job, step, Lstm::cell_gate);
  for (Index i = 0; i < cells; i += lanes) {
    const F32 keep = logistic(load(f32, keeps + i));
    const F32 admit = admits != nullptr ? logistic(load(f32, admits + i)) : real(1) - keep;
    store(clip(hn::MulAdd(keep, load(f32, cell + i), admit * squash(kind, load(f32, candidates + i)))),
          cell + i);
  }
  const float* reveals = sum_gate(job, step, Lstm::output_gate);
  for (Index i = 0; i < cells; i += lanes)
    store(logistic(load(f32, reveals + i)) * squash(kind, load(f32, cell + i)), hidden + i);
}

void squash_sum(Squash kind, const float* a, const float* b, float* out, Index count) {
  for (Index i = 0; i < count; i += lanes) store(squash(kind, load(f32, a + i) + load(f32, b + i)), out + i);
}

void blend(const float* keep, const float* other, float* state, Index count) {
  for (Index i = 0; i < count; i += lanes) {
    const F32 share = load(f32, keep + i);
    store(hn::MulAdd(share, load(f32, state + i), (real(1) - share) * load(f32, other + i)), state + i);
  }
}

}  // namespace gannet::cpu::GANNET_TARGET
