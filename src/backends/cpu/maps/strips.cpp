#include "backends/cpu/maps/strips.h"

#include "backends/cpu/broadcast.h"

namespace gannet::cpu {
namespace {

using OperandKind = StripOperand::Kind;

Index strip_length(const std::vector<StripStep>& steps, Index count) {
  // Each period is that of some last axes of one shape, so the longest is a multiple of the others.
  Index period = 1;
  for (const StripStep& step : steps)
    period = std::max({period, step.operands[0].period, step.operands[1].period});
  constexpr Index wanted_length = 1024;
  return std::min(count, period * copies_to_fill(wanted_length, period, 1));
}

class Strips {
 public:
  Strips(const std::vector<StripStep>& steps, Index count)
      : count_(count), length_(strip_length(steps, count)), strips_(divide_up(count, length_)) {
    for (const StripStep& step : steps) add(step, &step == &steps.back());
  }

  std::size_t pattern_bytes() const { return pattern_layout_.bytes(); }

  std::size_t result_bytes() const { return result_layout_.bytes(); }

  void operator()(const Call& call) const {
    for (const auto& [operand, offset] : patterns_) {
      lay_side_by_side(
          {call.inputs[operand.index], static_cast<std::size_t>(operand.period * operand.element_bytes)},
          call.scratch + offset, length_ * operand.element_bytes);
    }
    in_parts(call.threads, strips_, length_ * cost_, [&](Index first, Index last, int thread) {
      std::byte* results = steps_.size() > 1 ? call.scratch_of(thread) : nullptr;
      for (Index at = first * length_; at < last * length_; at += length_) run_strip(call, results, at);
    });
  }

 private:
  struct PlacedStep : StripStep {
    /// In scratch memory.
    std::array<Index, 2> operand_offsets{};
    Index result_offset = 0;
  };

  void add(const StripStep& step, bool is_last) {
    PlacedStep placed{step};
    std::optional<Index> reused;
    for (const std::size_t side : {0, 1}) {
      const StripOperand& operand = step.operands[side];
      Index& offset = placed.operand_offsets[side];
      if (operand.kind == OperandKind::Periodic) {
        offset = pattern_layout_.take(length_ * operand.element_bytes);
        patterns_.emplace_back(operand, offset);
      } else if (operand.kind == OperandKind::Result) {
        offset = steps_[operand.index].result_offset;
        if (operand.element_bytes == step.element_bytes) reused = offset;
      }
    }
    if (!is_last) placed.result_offset = reused ? *reused : result_layout_.take(length_ * step.element_bytes);
    cost_ += std::max(step.element_bytes, step.operands[0].element_bytes);
    steps_.push_back(std::move(placed));
  }

  void run_strip(const Call& call, std::byte* results, Index at) const {
    for (const PlacedStep& step : steps_) {
      const auto address_of = [&](std::size_t side) -> const std::byte* {
        const StripOperand& operand = step.operands[side];
        switch (operand.kind) {
          case OperandKind::Aligned: return call.inputs[operand.index] + at * operand.element_bytes;
          case OperandKind::Fixed: return call.inputs[operand.index];
          case OperandKind::Periodic: return call.scratch + step.operand_offsets[side];
          default: return results + step.operand_offsets[side];
        }
      };
      step.kernel(
          {address_of(0), address_of(1),
           &step == &steps_.back() ? call.outputs[0] + at * step.element_bytes : results + step.result_offset,
           std::min(length_, count_ - at), step.operands[0].kind == OperandKind::Fixed,
           step.operands[1].kind == OperandKind::Fixed});
    }
  }

  Index count_, length_, strips_;
  /// About the bytes that one element moves.
  Index cost_ = 0;
  std::vector<PlacedStep> steps_;
  /// Periodic operands, and where each is written out to the length of a strip.
  std::vector<std::pair<StripOperand, Index>> patterns_;
  ScratchLayout pattern_layout_, result_layout_;
};

}  // namespace

std::optional<StripOperand> strip_operand(const TensorType& input, std::size_t index, const Shape& shape) {
  const Index count = input.shape.count();
  if (count == shape.count()) return StripOperand{OperandKind::Aligned, index, element_bytes(input)};
  if (count > longest_period || !repeats_whole(input.shape, shape)) return {};
  return StripOperand{count == 1 ? OperandKind::Fixed : OperandKind::Periodic, index, element_bytes(input),
                      count};
}

Task strips_task(const std::vector<StripStep>& steps, Index count) {
  const Strips strips{steps, count};
  return {
      .run = strips, .scratch_bytes = strips.pattern_bytes(), .thread_scratch_bytes = strips.result_bytes()};
}

}  // namespace gannet::cpu
