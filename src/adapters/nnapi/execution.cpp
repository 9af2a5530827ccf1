#include "adapters/nnapi/execution.h"

#include <algorithm>
#include <limits>

#include "graph/infer.h"

namespace gannet::nnapi {
namespace {

using Clock = RunLimits::Clock;

constexpr std::uint64_t not_measured = std::numeric_limits<std::uint64_t>::max();

bool is_aligned(const std::byte* data, DataType type) {
  return reinterpret_cast<std::uintptr_t>(data) % size_of(type) == 0;
}

/// Brings the deadline forward to `nanoseconds` from now. Zero means no limit.
void limit(RunLimits& limits, std::uint64_t nanoseconds) {
  constexpr std::uint64_t longest = std::uint64_t{1} << 60;
  if (nanoseconds == 0 || nanoseconds > longest) return;
  const Clock::time_point deadline = Clock::now() + std::chrono::nanoseconds{nanoseconds};
  limits.deadline = std::min(limits.deadline.value_or(deadline), deadline);
}

}  // namespace

Execution::Execution(std::shared_ptr<const Compilation> compilation) : compilation_(std::move(compilation)) {
  compilation_->require_finished();
  inputs_.resize(compilation_->model().ports(Side::Input).size());
  outputs_.resize(compilation_->model().ports(Side::Output).size());
}

void Execution::enable_padding(bool enable) {
  require_preparing();
  require_state(
      std::ranges::none_of(inputs_, &Argument::is_set) && std::ranges::none_of(outputs_, &Argument::is_set),
      "an input or output is set already");
  is_padded_ = enable;
}

void Execution::set_reusable(bool reusable) {
  require_preparing();
  is_reusable_ = reusable;
}

void Execution::set_measure_timing(bool measure) {
  compilation_->require_one_device();
  require_preparing();
  measures_timing_ = measure;
}

void Execution::set_timeout(std::uint64_t nanoseconds) {
  compilation_->require_one_device();
  require_preparing();
  timeout_ = nanoseconds;
}

void Execution::set_loop_timeout(std::uint64_t nanoseconds) {
  require_preparing();
  limits_.loop_timeout =
      std::chrono::nanoseconds{std::min<std::uint64_t>(nanoseconds, longest_loop_timeout.count())};
}

Execution::Argument& Execution::bind(Side side, std::int32_t index, const ANeuralNetworksOperandType* type,
                                     std::span<std::byte> bytes, const Shape& fixed) {
  const OperandType& declared = compilation_->port_type(side, index);
  Shape shape = merge_shapes(declared.tensor.shape, fixed);
  if (type != nullptr) {
    const OperandType given{*type};
    require(given.has_elements_of(declared), "the type given for argument {} differs from the model's",
            index);
    shape = merge_shapes(shape, given.tensor.shape);
  }
  if (bytes.data() != nullptr) {
    require(side == Side::Output || shape.is_known(), "input {} needs a complete shape, but has {}", index,
            shape);
    const std::size_t needed =
        shape.is_known() ? shape.count() * size_of(declared.tensor.data_type) : bytes.size();
    require(is_padded_ ? bytes.size() >= needed : bytes.size() == needed,
            "argument {}, of shape {}, takes {} bytes, but got {}", index, shape, needed, bytes.size());
    bytes = bytes.first(needed);
  }
  Argument& argument = arguments(side)[index];
  require_state(!argument.is_set, "the argument is set already");
  argument.is_set = true;
  argument.bytes = bytes;
  argument.shape = shape;
  return argument;
}

void Execution::set(Side side, std::int32_t index, const ANeuralNetworksOperandType* type, const void* buffer,
                    std::size_t length) {
  // An input is never written.
  const std::span bytes = list_of(static_cast<std::byte*>(const_cast<void*>(buffer)), length);
  require_preparing();
  bind(side, index, type, bytes, Shape::any());
}

void Execution::set(Side side, std::int32_t index, const ANeuralNetworksOperandType* type,
                    const std::shared_ptr<const Memory>& memory, std::size_t offset, std::size_t length) {
  require_preparing();
  Shape fixed = Shape::any();
  if (const auto& description = memory->description) {
    require(description->has_role(*compilation_, side, index), "the memory was not made for this argument");
    require(offset == 0 && length == 0,
            "memory made from a description is used whole, with offset and length 0");
    fixed = description->type().tensor.shape;
    length = memory->size();
  }
  bind(side, index, type, memory->range(offset, length, side), fixed).memory = memory;
}

void Execution::require_known_outputs() const {
  for (const Argument& output : outputs_)
    require(output.bytes.data() == nullptr || output.shape.is_known(), "an output has no complete shape");
}

void Execution::begin() {
  State state = state_;
  require_state(state == State::Preparing || (is_reusable_ && state != State::Computing),
                "the execution has run, or is running");
  require(std::ranges::all_of(inputs_, &Argument::is_set) && std::ranges::all_of(outputs_, &Argument::is_set),
          "an input or output is not set");
  require_state(state_.compare_exchange_strong(state, State::Computing), "the execution is running");
  limits_.deadline.reset();
  limit(limits_, timeout_);
  if (measures_timing_) start_ = Clock::now();
}

void Execution::compute(const std::function<void()>& wait, std::uint64_t nanoseconds) {
  const auto end = [&](State state, bool succeeded) {
    for (const Argument& output : outputs_) {
      if (output.memory && output.memory->description) output.memory->is_initialized = succeeded;
    }
    state_ = state;
  };
  durations_.fill(not_measured);
  try {
    if (wait) wait();
    limit(limits_, nanoseconds);
    const Clock::time_point ready = measures_timing_ ? Clock::now() : start_;
    run();
    if (measures_timing_)
      durations_ = {static_cast<std::uint64_t>((Clock::now() - start_).count()),
                    static_cast<std::uint64_t>((Clock::now() - ready).count())};
  } catch (...) {
    end(State::Failed, false);
    throw;
  }
  const bool fits = std::ranges::all_of(outputs_, &Argument::is_sufficient);
  if (!fits) durations_.fill(not_measured);
  end(State::Completed, fits);
  if (!fits) throw Failure{ANEURALNETWORKS_OUTPUT_INSUFFICIENT_SIZE, "an output's buffer is too small"};
}

void Execution::gather_inputs() {
  given_.clear();
  present_.clear();
  for (Argument& input : inputs_) {
    if (input.bytes.data() == nullptr) {
      given_.emplace_back();
      continue;
    }
    if (input.memory && !input.memory->is_initialized)
      throw Failure{ANEURALNETWORKS_OP_FAILED, "an input's memory has never been written"};
    const DataType type = compilation_->port_type(Side::Input, std::ssize(given_)).tensor.data_type;
    if (!is_aligned(input.bytes.data(), type)) input.aligned.assign(input.bytes.begin(), input.bytes.end());
    given_.emplace_back(present_.emplace_back(
        type, input.shape, input.aligned.empty() ? input.bytes : std::span{input.aligned}));
  }
}

/// Otherwise the results are copied, which can also tell the shape of one that does not fit.
bool Execution::can_write_in_place(const Program& program) {
  targets_.clear();
  for (const Argument& output : outputs_) {
    const TensorType& type = program.outputs()[targets_.size()].type;
    if (!type.shape.is_known() || output.bytes.data() == nullptr || output.bytes.size() < type.bytes() ||
        !is_aligned(output.bytes.data(), type.data_type))
      return false;
    const auto overlaps = [&](const Argument& input) {
      return std::less{}(input.bytes.data(), std::to_address(output.bytes.end())) &&
             std::less{}(output.bytes.data(), std::to_address(input.bytes.end()));
    };
    if (std::ranges::any_of(inputs_, overlaps)) return false;
    targets_.push_back(output.bytes);
  }
  return true;
}

void Execution::run() {
  gather_inputs();
  const std::shared_ptr<Variant> variant = compilation_->variant_for(given_);
  if (!can_write_in_place(variant->program)) targets_.clear();
  Runner runner = variant->borrow();
  try {
    deliver(runner.run(present_, targets_, limits_));
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    throw Failure{ANEURALNETWORKS_OP_FAILED, error.what()};
  }
  variant->give_back(std::move(runner));
}

void Execution::deliver(std::span<const TensorView> results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Argument& output = outputs_[i];
    output.result_shape = results[i].shape;
    if (output.bytes.data() == nullptr) continue;
    output.is_sufficient = results[i].bytes.size() <= output.bytes.size();
    if (!output.is_sufficient) continue;
    merge_shapes(output.shape, output.result_shape);
    if (targets_.empty()) std::ranges::copy(results[i].bytes, output.bytes.begin());
  }
}

std::pair<Shape, bool> Execution::output_shape(std::int32_t index) const {
  require_state(state_ == State::Completed, "the execution has not completed");
  compilation_->port_type(Side::Output, index);
  return {outputs_[index].result_shape, outputs_[index].is_sufficient};
}

std::uint64_t Execution::duration(std::int32_t code) const {
  require(code >= ANEURALNETWORKS_DURATION_ON_HARDWARE && code <= ANEURALNETWORKS_FENCED_DURATION_IN_DRIVER,
          "there is no duration {}", code);
  require_state(state_ == State::Completed, "the execution has not completed");
  // No time on the hardware is spent waiting.
  return durations_[code == ANEURALNETWORKS_DURATION_IN_DRIVER ? 0 : 1];
}

}  // namespace gannet::nnapi
