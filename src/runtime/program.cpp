#include "gannet/program.h"

#include "core/require.h"
#include "runtime/control.h"

namespace gannet {
namespace {

std::vector<PortInfo> describe(const Graph& graph, std::span<const Port> ports) {
  std::vector<PortInfo> infos;
  for (const auto& [name, value] : ports) infos.push_back({name, graph[value].type});
  return infos;
}

/// The nodes of a subgraph come after the node that runs them, and under its kernel number.
void list_nodes(const Executable& executable, int depth, std::size_t outer_kernel,
                std::vector<Placement>& placements) {
  const Graph& graph = executable.graph;
  for (std::size_t index = 0; index < executable.steps.size(); ++index) {
    const Step& step = executable.steps[index];
    const std::size_t kernel = depth == 0 ? index : outer_kernel;
    for (const std::size_t position : step.kernel.nodes) {
      const Node& node = graph.nodes[position];
      std::vector<TensorType> results;
      for (const Value output : node.outputs) results.push_back(graph[output].type);
      placements.push_back({node.number, node.name, std::string{name_of(node.op)}, std::move(results),
                            step.backend, kernel, executable.refusals[position], depth});
    }
    if (!step.control) continue;
    list_nodes(*step.control->first, depth + 1, kernel, placements);
    list_nodes(*step.control->second, depth + 1, kernel, placements);
  }
}

}  // namespace

Program::Program(const Network& network, const CompileOptions& options) {
  const Graph& source = network.graph();
  require(!source.outputs.empty(), "the network has no outputs");
  Build build{options};
  executable_ = std::make_shared<Executable>(source, build);
  build.cache.save();
  const Graph& graph = executable_->graph;
  const std::span inputs{graph.inputs};
  ports_ =
      std::make_shared<Ports>(Ports{describe(graph, inputs.first(source.inputs.size())),
                                    describe(graph, std::span{graph.outputs}.first(source.outputs.size())),
                                    describe(graph, inputs.subspan(source.inputs.size()))});
}

std::vector<Placement> Program::placements() const {
  std::vector<Placement> placements;
  list_nodes(*executable_, 0, 0, placements);
  return placements;
}

}  // namespace gannet
