#include "gannet/program.h"

#include "core/require.h"
#include "runtime/executable.h"

namespace gannet {
namespace {

std::shared_ptr<const std::vector<PortInfo>> describe(const Graph& graph, const std::vector<Port>& ports) {
  auto infos = std::make_shared<std::vector<PortInfo>>();
  for (const auto& [name, value] : ports) infos->push_back({name, graph[value].type});
  return infos;
}

}  // namespace

Program::Program(const Network& network, const CompileOptions& options) {
  require(!network.graph().outputs.empty(), "the network has no outputs");
  executable_ = std::make_shared<Executable>(network.graph(), options);
  const Graph& graph = executable_->graph;
  inputs_ = describe(graph, graph.inputs);
  outputs_ = describe(graph, graph.outputs);
}

std::vector<Placement> Program::placements() const {
  const Graph& graph = executable_->graph;
  std::vector<Placement> placements;
  for (std::size_t index = 0; index < executable_->steps.size(); ++index) {
    const Step& step = executable_->steps[index];
    for (const std::size_t position : step.kernel.nodes) {
      const Node& node = graph.nodes[position];
      std::vector<TensorType> results;
      for (const Value output : node.outputs) results.push_back(graph[output].type);
      placements.push_back({node.number, node.name, std::string{name_of(node.op)}, std::move(results),
                            step.backend, index, executable_->refusals[position]});
    }
  }
  return placements;
}

}  // namespace gannet
