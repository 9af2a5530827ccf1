#include "runtime/executable.h"

#include <algorithm>
#include <utility>

#include "core/type_switch.h"
#include "passes/passes.h"
#include "runtime/constants.h"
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
  std::vector<std::string> names;
  std::ranges::transform(build.options.backends, std::back_inserter(names), backend_name);
  const std::vector<std::size_t> owners = assign_backends(executable, names);
  const Uses uses{executable.graph};
  ConstantKeeper constants{executable.graph};
  for (std::size_t first = 0, last = 0; first < owners.size(); first = last) {
    if (const Node& node = executable.graph.nodes[first]; is_control(node)) {
      executable.steps.push_back(
          {{{last++}, node.inputs, node.outputs, {}}, "", std::make_shared<Control>(node, build)});
      continue;
    }
    while (last < owners.size() && owners[last] == owners[first]) ++last;
    const auto deliver = [&](Kernel kernel) {
      constants.settle(kernel);
      executable.steps.push_back({std::move(kernel), names[owners[first]]});
    };
    executable.backends[owners[first]]->compile({executable.graph, uses, first, last, build.cache, deliver});
  }
  if (build.options.copy_constants) constants.copy_the_rest();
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

/// Cuts the steps into stages. Stages count from 1 here, so that 0 stands for the caller.
class Stager {
 public:
  explicit Stager(Executable& executable)
      : executable_(executable),
        graph_(executable.graph),
        stages_(executable.stages),
        origins_(graph_.values.size()) {}

  void divide() {
    executable_.is_external.resize(graph_.values.size());
    for (const Port& output : graph_.outputs) executable_.is_external[output.value.id] = true;
    for (std::size_t index = 0; index < executable_.steps.size(); ++index) add_step(index);
  }

 private:
  struct Origin {
    std::size_t stage = 0;
    std::size_t step = 0;
    /// Its elements follow from what is known when its stage is planned.
    bool is_early = false;
  };

  /// Elements of arguments that are short lists of integers may decide a plan. Others would change too often.
  bool can_be_early(Value value) const {
    if (!value || graph_[value].constant) return true;
    if (origins_[value.id].stage == stages_.size()) return origins_[value.id].is_early;
    const TensorType& type = graph_[value].type;
    return is_integer(type.data_type) && !type.is_quantized() && type.shape.is_known() &&
           type.shape.count() <= Shape::max_rank;
  }

  bool reads_only_shape(const Kernel& kernel) const {
    return std::holds_alternative<ShapeOf>(graph_.nodes[kernel.nodes[0]].op);
  }

  void need_elements(std::vector<Value> values) {
    while (!values.empty()) {
      const Value value = values.back();
      values.pop_back();
      if (!value || graph_[value].constant) continue;
      if (origins_[value.id].stage != stages_.size()) {
        add_once(stages_.back().shape_arguments, value);
        continue;
      }
      Step& step = executable_.steps[origins_[value.id].step];
      if (!std::exchange(step.runs_early, true) && !reads_only_shape(step.kernel))
        values.insert(values.end(), step.kernel.inputs.begin(), step.kernel.inputs.end());
    }
  }

  void add_step(std::size_t index) {
    const std::vector<Step>& steps = executable_.steps;
    const Kernel& kernel = steps[index].kernel;
    const std::vector<Value> deciders = shape_inputs(graph_, kernel);
    const auto is_late = [&](Value value) {
      return origins_[value.id].stage == stages_.size() && !origins_[value.id].is_early;
    };
    if (index == 0 || steps[index].control || steps[index - 1].control ||
        std::ranges::any_of(deciders, is_late))
      stages_.push_back({index, index, {}, {}});
    stages_.back().last = index + 1;
    need_elements(deciders);
    for (const Value input : kernel.inputs) {
      if (!input || graph_[input].constant || origins_[input.id].stage == stages_.size()) continue;
      if (std::exchange(last_read_in_[input.id], stages_.size()) != stages_.size())
        stages_.back().arguments.push_back(input);
      executable_.is_external[input.id] = true;
    }
    const bool is_early = is_foldable(graph_.nodes[kernel.nodes[0]].op) &&
                          (reads_only_shape(kernel) || std::ranges::all_of(kernel.inputs, [&](Value input) {
                             return can_be_early(input);
                           }));
    for (const Value output : kernel.outputs) origins_[output.id] = {stages_.size(), index, is_early};
  }

  Executable& executable_;
  const Graph& graph_;
  std::vector<Stage>& stages_;
  // By value.
  std::vector<Origin> origins_;
  std::vector<std::size_t> last_read_in_ = std::vector<std::size_t>(origins_.size());
};

}  // namespace

Build::Build(const CompileOptions& options) : options(options) {
  require(!options.backends.empty(), "the list of backends is empty");
  for (const std::string& name : options.backends) backends.push_back(make_backend(name));
}

Executable::Executable(Graph source, Build& build) : graph(std::move(source)), backends(build.backends) {
  for (const StateVariable& state : std::exchange(graph.states, {})) {
    graph.inputs.push_back({state.name, state.current});
    graph.outputs.push_back({state.name, state.next});
    initial_state.emplace_back(state.initial.type(), state.initial.view().bytes);
  }
  widen_float16(graph);
  if (build.options.optimize) optimize(graph, evaluate_within, build.budget);
  separate_outputs(graph);
  compile_partitions(*this, build);
  Stager{*this}.divide();
}

}  // namespace gannet
