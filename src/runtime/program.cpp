#include "gannet/program.h"

#include <algorithm>

#include "core/float_mode.h"
#include "core/require.h"
#include "runtime/control.h"

namespace gannet {
namespace {

std::vector<PortInfo> describe(const Graph& graph, std::span<const Port> ports) {
  std::vector<PortInfo> infos;
  for (const auto& [name, value] : ports) infos.push_back({name, graph[value].type, value});
  return infos;
}

/// The nodes of a subgraph come after the node that runs them, and under its kernel number.
void list_nodes(const Executable& executable, int depth, std::size_t outer_kernel,
                std::vector<Placement>& placements) {
  const Graph& graph = executable.graph;
  // Packed constants are gone from the graph, so they are told by having no source.
  std::vector<bool> is_computed(graph.values.size());
  for (const Port& input : graph.inputs) is_computed[input.value.id] = true;
  for (const Node& node : graph.nodes) {
    for (const Value output : node.outputs) is_computed[output.id] = true;
  }
  for (std::size_t index = 0; index < executable.steps.size(); ++index) {
    const Step& step = executable.steps[index];
    const std::size_t kernel = depth == 0 ? index : outer_kernel;
    for (const std::size_t position : step.kernel.nodes) {
      const Node& node = graph.nodes[position];
      std::vector<TensorType> results;
      for (const Value output : node.outputs) results.push_back(graph[output].type);
      placements.push_back({node.number,
                            node.name,
                            std::string{name_of(node.op)},
                            std::move(results),
                            step.backend,
                            kernel,
                            executable.refusals[position],
                            depth,
                            {},
                            node.outputs});
      std::ranges::copy_if(node.inputs, std::back_inserter(placements.back().inputs),
                           [&](Value input) { return input && is_computed[input.id]; });
    }
    if (!step.control) continue;
    list_nodes(*step.control->first, depth + 1, kernel, placements);
    list_nodes(*step.control->second, depth + 1, kernel, placements);
  }
}

}  // namespace

Program::Program(Network network, const CompileOptions& options) {
  const std::size_t input_count = network.graph().inputs.size();
  const std::size_t output_count = network.graph().outputs.size();
  require(output_count > 0, "the network has no outputs");
  const FloatMode mode;
  Build build{options};
  executable_ = std::make_shared<Executable>(std::move(network).take_graph(), build);
  build.cache.save();
  const Graph& graph = executable_->graph;
  const std::span inputs{graph.inputs};
  ports_ = std::make_shared<Ports>(Ports{describe(graph, inputs.first(input_count)),
                                         describe(graph, std::span{graph.outputs}.first(output_count)),
                                         describe(graph, inputs.subspan(input_count))});
}

std::vector<Placement> Program::placements() const {
  std::vector<Placement> placements;
  list_nodes(*executable_, 0, 0, placements);
  return placements;
}

}  // namespace gannet
