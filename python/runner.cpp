#include "runner.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "unlocked.h"

namespace gannet::python {
namespace {

/// How often a run takes the interpreter's lock to look for Ctrl-C.
constexpr double signal_check_seconds = 0.05;
constexpr double longest_timeout_seconds = 1e9;

/// Good to a few milliseconds, and cheap enough to read between any two kernels.
double coarse_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

std::string names_of(const std::vector<PortInfo>& ports) {
  std::string names;
  for (const PortInfo& port : ports) names += (names.empty() ? "'" : ", '") + port.name + "'";
  return names;
}

/// The arguments of a call, in the order of the ports.
std::vector<nb::handle> in_port_order(const std::vector<PortInfo>& ports, const nb::args& positional,
                                      const nb::kwargs& named) {
  if (positional.size() > ports.size()) {
    throw Error{"got " + std::to_string(positional.size()) + " inputs, but the model takes " +
                std::to_string(ports.size()) + ": " + names_of(ports)};
  }
  std::vector<nb::handle> objects(ports.size());
  for (std::size_t i = 0; i < positional.size(); ++i) objects[i] = positional[i];
  for (const auto& [key, object] : named) {
    const auto name = nb::cast<std::string>(key);
    const auto port = std::ranges::find(ports, name, &PortInfo::name);
    if (port == ports.end())
      throw Error{"there is no input '" + name + "'; the model takes " + names_of(ports)};
    if (std::exchange(objects[port - ports.begin()], object))
      throw Error{"input '" + name + "' is given twice"};
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!objects[i]) throw Error{"input '" + ports[i].name + "' is missing"};
  }
  return objects;
}

}  // namespace

class GuardedRunner::Turn {
 public:
  explicit Turn(GuardedRunner& runner) : runner_(runner) {
    if (runner.busy_.exchange(true))
      throw Error{"the Runner is in use; give each thread its own Runner(program)"};
  }

  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    runner_.arrays_.clear();
    runner_.busy_ = false;
  }

 private:
  GuardedRunner& runner_;
};

GuardedRunner::GuardedRunner(const Program& program, int threads)
    : runner_(program, threads), owner_(nb::find(program)) {
  limits_.should_stop = [this] { return should_stop(); };
  if (std::ranges::all_of(program.outputs(), [](const PortInfo& port) { return port.type.shape.is_known(); }))
    outputs_.resize(program.outputs().size());
}

bool GuardedRunner::should_stop() {
  if (const double now = coarse_seconds(); now > next_signal_check_) {
    next_signal_check_ = now + signal_check_seconds;
    // Only the main thread handles signals, and another may have outlived the interpreter.
    if (gettid() == getpid()) {
      const Locked locked;
      signal_raised_ = PyErr_CheckSignals() != 0;
    }
  }
  return signal_raised_ || cancelled_;
}

nb::list GuardedRunner::run(const nb::args& positional, const nb::kwargs& named) {
  const std::vector<PortInfo>& ports = program().inputs();
  const bool is_in_order = named.empty() && positional.size() == ports.size();
  const auto objects = is_in_order ? std::vector<nb::handle>{} : in_port_order(ports, positional, named);
  const Turn turn{*this};
  inputs_.clear();
  for (std::size_t i = 0; i < ports.size(); ++i)
    inputs_.push_back(
        arrays_.emplace_back(is_in_order ? nb::handle{positional[i]} : objects[i], ports[i]).view());
  cancelled_ = signal_raised_ = false;
  next_signal_check_ = coarse_seconds() + signal_check_seconds;
  limits_.deadline.reset();
  if (timeout_)
    limits_.deadline = RunLimits::Clock::now() +
                       duration_cast<RunLimits::Clock::duration>(std::chrono::duration<double>{*timeout_});
  nb::list outputs;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const TensorType& type = program().outputs()[i].type;
    const auto [array, bytes] = empty_array(type.data_type, type.shape);
    outputs.append(array);
    outputs_[i] = bytes;
  }
  std::span<const TensorView> results;
  try {
    const Unlocked unlocked;
    results = runner_.run(inputs_, outputs_, limits_);
  } catch (const Interrupted&) {
    if (signal_raised_) throw nb::python_error{};
    throw;
  }
  for (const TensorView& result : results.subspan(outputs_.size())) outputs.append(to_numpy(result));
  return outputs;
}

void GuardedRunner::reset() {
  const Turn turn{*this};
  runner_.reset();
}

nb::list GuardedRunner::save() {
  const Turn turn{*this};
  nb::list state;
  for (const Tensor& tensor : runner_.save()) state.append(to_numpy(tensor.view()));
  return state;
}

void GuardedRunner::restore(const nb::iterable& state) {
  const std::vector<PortInfo>& ports = program().states();
  const nb::list arrays{nb::handle{state}};
  if (arrays.size() != ports.size()) {
    throw Error{"the model has " + std::to_string(ports.size()) + " state variables, but got " +
                std::to_string(arrays.size())};
  }
  std::vector<Tensor> tensors;
  for (const nb::handle array : arrays) tensors.emplace_back(InputArray{array, ports[tensors.size()]}.view());
  const Turn turn{*this};
  runner_.restore(tensors);
}

void GuardedRunner::start_profile() {
  const Turn turn{*this};
  runner_.start_profile();
}

std::vector<KernelTime> GuardedRunner::profile() {
  const Turn turn{*this};
  return runner_.profile();
}

std::size_t GuardedRunner::arena_bytes() {
  const Turn turn{*this};
  return runner_.arena_bytes();
}

void GuardedRunner::set_timeout(std::optional<double> seconds) {
  if (seconds && !(*seconds > 0)) throw Error{"the timeout must be a positive number of seconds, or None"};
  timeout_ = seconds && *seconds < longest_timeout_seconds ? seconds : std::nullopt;
}

}  // namespace gannet::python
