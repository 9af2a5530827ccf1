#include "gannet/runner.h"

#include "core/require.h"
#include "runtime/execution.h"

namespace gannet {
namespace {

void check_alignment(const void* data, const PortInfo& port, std::string_view role) {
  const std::size_t size = size_of(port.type.data_type);
  require((reinterpret_cast<std::uintptr_t>(data) & (size - 1)) == 0, "{} '{}' is not aligned to {} bytes",
          role, port.name, size);
}

void check_input(const TensorView& input, const PortInfo& port) {
  require(input.data_type == port.type.data_type && port.type.shape.agrees_with(input.shape),
          "input '{}' got {}{}, but takes {}{}", port.name, input.data_type, input.shape, port.type.data_type,
          port.type.shape);
  check_alignment(input.bytes.data(), port, "input");
}

}  // namespace

struct Runner::Parts {
  Parts(Program source, int thread_count)
      : program(std::move(source)), threads(thread_count), execution(*program.executable_, threads) {}

  Program program;
  ThreadPool threads;
  Execution execution;
};

Runner::Runner(Program program, int threads) {
  require(threads >= 1 && threads <= max_threads, "threads must be from 1 to {}, but is {}", max_threads,
          threads);
  parts_ = std::make_unique<Parts>(std::move(program), threads);
}

Runner::~Runner() = default;
Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;

const Program& Runner::program() const { return parts_->program; }

std::span<const TensorView> Runner::run(std::span<const TensorView> inputs,
                                        std::span<const std::span<std::byte>> outputs) {
  const std::vector<PortInfo>& input_ports = program().inputs();
  const std::vector<PortInfo>& output_ports = program().outputs();
  require(inputs.size() == input_ports.size(), "the model takes {} inputs, but got {}", input_ports.size(),
          inputs.size());
  require(outputs.empty() || outputs.size() == output_ports.size(),
          "the model has {} outputs, but got {} buffers", output_ports.size(), outputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) check_input(inputs[i], input_ports[i]);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    check_alignment(outputs[i].data(), output_ports[i], "output");
  return parts_->execution.run(inputs, outputs);
}

void Runner::reset() {}

std::size_t Runner::arena_bytes() const { return parts_->execution.arena_bytes(); }

void Runner::start_profile() { parts_->execution.start_profile(); }

std::vector<KernelTime> Runner::profile() const {
  std::vector<KernelTime> times;
  for (const double seconds : parts_->execution.seconds()) times.push_back({times.size(), seconds});
  return times;
}

}  // namespace gannet
