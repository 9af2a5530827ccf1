// Which operations some devices can run. The answer comes from compiling, so it cannot disagree with that.
#include <algorithm>

#include "adapters/nnapi/compilation.h"

namespace gannet::nnapi {

std::vector<bool> supported_operations(const Model& model, const std::vector<std::string>& devices) {
  const auto is_chosen = [&](const std::string& backend) {
    return std::ranges::count(devices, backend) != 0;
  };
  std::vector<bool> supported(model.operations().size(), true);
  Scope scope{model, declared_inputs(model)};
  Network& network = scope.network;
  for (const std::size_t position : model.order()) {
    bool is_translated = false;
    // What cannot be told before an execution, only the backend that runs everything can promise.
    try {
      scope.translate(position);
      is_translated = true;
    } catch (const NeedsValue&) {
      supported[position] = is_chosen("CpuRef");
    } catch (const Error&) {
      supported[position] = is_chosen("CpuRef") && has_open_input(model, model.operations()[position].inputs);
    }
    for (const std::uint32_t output : model.operations()[position].outputs) {
      if (!is_translated) scope.bind(output, network.input("unknown", model.operand(output).type.tensor));
      network.output("result", scope.value(output));
    }
  }

  CompileOptions options{devices};
  options.backends.emplace_back("CpuRef");
  int operation = 0;
  for (const Placement& placement : Program{network, options}.placements()) {
    // A node inside a branch or loop counts against the operation that runs it.
    if (placement.depth == 0) operation = placement.number;
    if (!placement.backend.empty() && !is_chosen(placement.backend) && operation < std::ssize(supported))
      supported[operation] = false;
  }
  return supported;
}

}  // namespace gannet::nnapi
