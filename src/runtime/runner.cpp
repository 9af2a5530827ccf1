#include "gannet/runner.h"

#include <algorithm>

#include "core/float_mode.h"
#include "core/require.h"
#include "runtime/execution.h"

namespace gannet {
namespace {

void check_alignment(const void* data, const PortInfo& port, std::string_view role) {
  const std::size_t size = size_of(port.type.data_type);
  require((reinterpret_cast<std::uintptr_t>(data) & (size - 1)) == 0, "{} '{}' is not aligned to {} bytes",
          role, port.name, size);
}

/// The members of a view are public, so its constructor's check may not hold.
void check_input(const TensorView& input, const PortInfo& port) {
  require(input.shape.is_known() && input.bytes.size() == input.shape.count() * size_of(input.data_type),
          "input '{}' is {}{}, but has {} bytes", port.name, input.data_type, input.shape,
          input.bytes.size());
  check_alignment(input.bytes.data(), port, "input");
}

}  // namespace

struct Runner::Parts {
  Parts(Program source, int thread_count)
      : program(std::move(source)),
        threads(thread_count),
        execution(*program.executable_),
        arguments(program.inputs().size() + program.states().size()) {}

  std::span<TensorView> state() { return std::span{arguments}.subspan(program.inputs().size()); }

  Program program;
  ThreadPool threads;
  Execution execution;
  /// The inputs, then the state: in `restored` before the first run, and in the last run's results after.
  std::vector<TensorView> arguments;
  std::vector<Tensor> restored;
};

Runner::Runner(Program program, int threads) {
  require(threads >= 0 && threads <= max_threads, "threads must be from 0 to {}, but is {}", max_threads,
          threads);
  parts_ = std::make_unique<Parts>(std::move(program),
                                   threads > 0 ? threads : std::min(available_threads(), max_threads));
  reset();
}

Runner::~Runner() = default;
Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;

const Program& Runner::program() const { return parts_->program; }

int Runner::threads() const { return parts_->threads.size(); }

std::span<const TensorView> Runner::run(std::span<const TensorView> inputs,
                                        std::span<const std::span<std::byte>> outputs,
                                        const RunLimits& limits) {
  const std::vector<PortInfo>& input_ports = program().inputs();
  const std::vector<PortInfo>& output_ports = program().outputs();
  require(inputs.size() == input_ports.size(), "the model takes {} inputs, but got {}", input_ports.size(),
          inputs.size());
  require(outputs.empty() || outputs.size() == output_ports.size(),
          "the model has {} outputs, but got {} buffers", output_ports.size(), outputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) check_input(inputs[i], input_ports[i]);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    check_alignment(outputs[i].data(), output_ports[i], "output");
  const FloatMode mode;
  std::ranges::copy(inputs, parts_->arguments.begin());
  const std::span<const TensorView> results =
      parts_->execution.run(parts_->arguments, outputs, {parts_->threads, limits});
  std::ranges::copy(results.subspan(output_ports.size()), parts_->state().begin());
  return results.first(output_ports.size());
}

void Runner::reset() { restore(program().executable_->initial_state); }

std::vector<Tensor> Runner::save() const {
  std::vector<Tensor> state;
  for (const TensorView& view : parts_->state())
    state.emplace_back(view, program().states()[state.size()].type.quantization);
  return state;
}

void Runner::restore(const std::vector<Tensor>& state) {
  const std::vector<PortInfo>& ports = program().states();
  require(state.size() == ports.size(), "the model has {} state variables, but got {}", ports.size(),
          state.size());
  for (std::size_t i = 0; i < state.size(); ++i) {
    const TensorType& given = state[i].type();
    const TensorType& wanted = ports[i].type;
    require(given.data_type == wanted.data_type && wanted.shape.agrees_with(given.shape),
            "state '{}' got {}{}, but takes {}{}", ports[i].name, given.data_type, given.shape,
            wanted.data_type, wanted.shape);
  }
  parts_->restored = std::vector{state};
  std::ranges::transform(state, parts_->state().begin(), &Tensor::view);
}

std::size_t Runner::arena_bytes() const { return parts_->execution.arena_bytes(); }

void Runner::start_profile() { parts_->execution.start_profile(); }

std::vector<KernelTime> Runner::profile() const { return parts_->execution.profile(); }

}  // namespace gannet
