#include "runtime/executable.h"

#include <algorithm>
#include <utility>

#include "core/require.h"
#include "passes/passes.h"
#include "runtime/control.h"
#include "runtime/evaluate.h"
#include "runtime/registry.h"

namespace gannet {
namespace {

/// The position in `names` of the first backend that takes each node. If and While need none.
std::vector<std::size_t> assign_backends(Executable& executable, const std::vector<std::string>& names) {
  std::vector<std::size_t> owners;
  std::vector<std::string> orphans;
  for (const Node& node : executable.graph.nodes) {
    std::vector<std::string>& reasons = executable.refusals.emplace_back();
    if (is_control(node)) {
      owners.push_back(names.size());
      continue;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::optional<std::string> reason = executable.backends[i]->refusal(executable.graph, node);
      if (!reason) break;
      reasons.push_back(fmt::format("{}: {}", names[i], *reason));
    }
    owners.push_back(reasons.size());
    if (reasons.size() == names.size()) {
      orphans.push_back(fmt::format("{} ({})", to_string(node), fmt::join(reasons, "; ")));
    }
  }
  require(orphans.empty(), "no backend on the list runs {}; CpuRef runs every operator",
          fmt::join(orphans, ", "));
  return owners;
}

void compile_partitions(Executable& executable, Build& build) {
  const std::vector<std::string>& names = build.options.backends;
  const std::vector<std::size_t> owners = assign_backends(executable, names);
  for (std::size_t first = 0, last = 0; first < owners.size(); first = last) {
    if (const Node& node = executable.graph.nodes[first]; is_control(node)) {
      executable.steps.push_back(
          {{{last++}, node.inputs, node.outputs, {}}, "", std::make_shared<Control>(node, build)});
      continue;
    }
    while (last < owners.size() && owners[last] == owners[first]) ++last;
    for (Kernel& kernel :
         executable.backends[owners[first]]->compile(executable.graph, first, last, build.cache)) {
      executable.steps.push_back({std::move(kernel), names[owners[first]]});
    }
  }
}

/// The values, other than constants, whose elements decide a shape in `kernel`.
std::vector<Value> shape_inputs(const Graph& graph, const Kernel& kernel) {
  std::vector<Value> values;
  for (const std::size_t position : kernel.nodes) {
    const Node& node = graph.nodes[position];
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Value input = node.inputs[i];
      if (input && signature_of(node.op).decides_shape(i) && !graph[input].constant) values.push_back(input);
    }
  }
  return values;
}

void add_once(std::vector<Value>& values, Value value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

void divide_into_stages(Executable& executable) {
  const Graph& graph = executable.graph;
  std::vector<Stage>& stages = executable.stages;
  executable.is_external.resize(graph.values.size());
  for (const Port& output : graph.outputs) executable.is_external[output.value.id] = true;
  // Stages count from 1 here, so that 0 stands for the caller.
  std::vector<std::size_t> written_in(graph.values.size());
  const auto is_of_this_stage = [&](Value value) { return written_in[value.id] == stages.size(); };

  for (std::size_t index = 0; index < executable.steps.size(); ++index) {
    const Kernel& kernel = executable.steps[index].kernel;
    const std::vector<Value> deciders = shape_inputs(graph, kernel);
    const bool borders_control =
        index == 0 || executable.steps[index].control || executable.steps[index - 1].control;
    if (borders_control || std::ranges::any_of(deciders, is_of_this_stage))
      stages.push_back({index, index, {}, {}});
    Stage& stage = stages.back();
    stage.last = index + 1;
    for (const Value decider : deciders) add_once(stage.shape_arguments, decider);
    for (const Value input : kernel.inputs) {
      if (!input || graph[input].constant || is_of_this_stage(input)) continue;
      add_once(stage.arguments, input);
      executable.is_external[input.id] = true;
    }
    for (const Value output : kernel.outputs) written_in[output.id] = stages.size();
  }
}

}  // namespace

Executable::Executable(Graph source, Build& build) : graph(std::move(source)) {
  const CompileOptions& options = build.options;
  require(!options.backends.empty(), "the list of backends is empty");
  for (const std::string& name : options.backends) backends.push_back(make_backend(name));
  for (const StateVariable& state : std::exchange(graph.states, {})) {
    graph.inputs.push_back({state.name, state.current});
    graph.outputs.push_back({state.name, state.next});
    initial_state.push_back(state.initial);
  }
  widen_float16(graph);
  if (options.optimize) optimize(graph, evaluate);
  separate_outputs(graph);
  compile_partitions(*this, build);
  divide_into_stages(*this);
}

}  // namespace gannet
