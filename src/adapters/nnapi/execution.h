#pragma once

#include <atomic>
#include <chrono>

#include "adapters/nnapi/compilation.h"
#include "core/buffer.h"

namespace gannet::nnapi {

inline constexpr std::chrono::nanoseconds default_loop_timeout = std::chrono::seconds{2};
inline constexpr std::chrono::nanoseconds longest_loop_timeout = std::chrono::seconds{15};

/// The arguments and settings of a run, and then its outcome.
class Execution {
 public:
  explicit Execution(std::shared_ptr<const Compilation> compilation);

  const Compilation& compilation() const { return *compilation_; }

  void enable_padding(bool enable);
  void set_reusable(bool reusable);
  void set_measure_timing(bool measure);
  void set_timeout(std::uint64_t nanoseconds);
  void set_loop_timeout(std::uint64_t nanoseconds);

  /// A null buffer of length 0 omits the argument.
  void set(Side side, std::int32_t index, const ANeuralNetworksOperandType* type, const void* buffer,
           std::size_t length);
  void set(Side side, std::int32_t index, const ANeuralNetworksOperandType* type,
           const std::shared_ptr<const Memory>& memory, std::size_t offset, std::size_t length);

  /// Throws unless every output that is not omitted has a complete shape, as a fenced run needs.
  void require_known_outputs() const;

  /// Checks the arguments and starts the clock. `compute` must follow, on any thread.
  void begin();

  /// Runs once `wait` has returned, with an optional limit of its own counted from then.
  void compute(const std::function<void()>& wait = {}, std::uint64_t nanoseconds = 0);

  /// Also tells whether the buffer was large enough.
  std::pair<Shape, bool> output_shape(std::int32_t index) const;
  std::uint64_t duration(std::int32_t code) const;

 private:
  enum class State : std::uint8_t { Preparing, Computing, Completed, Failed };

  struct Argument {
    bool is_set = false;
    /// Null if it is omitted.
    std::span<std::byte> bytes;
    Shape shape;
    std::shared_ptr<const Memory> memory;
    /// For an input that is not aligned to its elements.
    Buffer aligned;
    Shape result_shape;
    bool is_sufficient = true;
  };

  void require_preparing() const { require_state(state_ == State::Preparing, "the execution has started"); }

  std::vector<Argument>& arguments(Side side) { return side == Side::Input ? inputs_ : outputs_; }

  Argument& bind(Side side, std::int32_t index, const ANeuralNetworksOperandType* type,
                 std::span<std::byte> bytes, const Shape& fixed);
  void gather_inputs();
  bool can_write_in_place(const Program& program);
  void run();
  void deliver(std::span<const TensorView> results);

  std::shared_ptr<const Compilation> compilation_;
  std::vector<Argument> inputs_, outputs_;
  std::atomic<State> state_{State::Preparing};
  bool is_padded_ = false, is_reusable_ = false, measures_timing_ = false;
  std::uint64_t timeout_ = 0;
  RunLimits limits_{.loop_timeout = default_loop_timeout};
  /// The time taken since the start, and since the dependencies were met.
  std::array<std::uint64_t, 2> durations_{};
  RunLimits::Clock::time_point start_;
  // Kept from run to run, so that a reused execution allocates nothing.
  std::vector<std::optional<TensorView>> given_;
  std::vector<TensorView> present_;
  std::vector<std::span<std::byte>> targets_;
};

}  // namespace gannet::nnapi
