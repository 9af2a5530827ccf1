#include "runtime/execution.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/require.h"
#include "graph/infer.h"

namespace gannet {

namespace {

/// Never null, which would mean an absent input. Kernels see inputs as const.
std::byte* address_of(std::span<const std::byte> bytes) {
  static std::byte nothing{};
  return bytes.empty() ? &nothing : const_cast<std::byte*>(bytes.data());
}

}  // namespace

Execution::Execution(const Executable& executable)
    : executable_(executable),
      plans_(executable.stages.size()),
      slots_(executable.graph.values.size()),
      storage_(slots_.size()),
      output_numbers_(slots_.size(), std::numeric_limits<std::size_t>::max()),
      previous_outputs_(executable.graph.outputs.size()),
      grown_outputs_(previous_outputs_.size()),
      results_(previous_outputs_.size()) {
  for (std::size_t i = 0; i < results_.size(); ++i) output_numbers_[executable.graph.outputs[i].value.id] = i;
  for (const Stage& stage : executable.stages) {
    const auto& control = executable.steps[stage.first].control;
    controls_.push_back(control ? std::make_unique<ControlExecution>(*control) : nullptr);
  }
}

void Execution::start_profile() {
  profile_.clear();
  for (std::size_t step = 0; step < executable_.steps.size(); ++step) profile_.push_back({step});
}

Plan& Execution::plan_for(std::size_t stage, const RunContext& context) {
  std::list<Plan>& plans = plans_[stage];
  const auto found = std::ranges::find_if(plans, [&](const Plan& plan) { return plan.suits(slots_); });
  if (found != plans.end()) {
    plans.splice(plans.begin(), plans, found);
  } else {
    plans.emplace_front(executable_, executable_.stages[stage], slots_, context);
    if (plans.size() > max_plans) plans.pop_back();
  }
  return plans.front();
}

void Execution::place(const Plan::Result& result, Buffers outputs) {
  Slot& slot = slots_[result.value.id];
  slot.shape = result.shape;
  slot.bytes = result.bytes;
  const std::size_t number = output_numbers_[result.value.id];
  if (number >= outputs.size()) {
    slot.data = room_in(storage_[result.value.id], result.bytes);
    return;
  }
  require(outputs[number].size() >= result.bytes, "output '{}' has shape {} and needs {} bytes, but got {}",
          executable_.graph.outputs[number].name, result.shape, result.bytes, outputs[number].size());
  slot.data = address_of(outputs[number]);
}

void Execution::view(Value value, TensorView& view) const {
  const ValueInfo& info = executable_.graph[value];
  if (info.constant) {
    view = info.constant->view();
    return;
  }
  const Slot& slot = slots_[value.id];
  view.data_type = info.type.data_type;
  view.shape = slot.shape;
  view.bytes = {slot.data, slot.bytes};
}

void Execution::run_control(std::size_t stage, Buffers outputs, const RunContext& context) {
  const std::size_t step = executable_.stages[stage].first;
  const Node& node = executable_.steps[step].control->node;
  ControlExecution& control = *controls_[stage];
  const auto start = profile_.empty() ? RunLimits::Clock::time_point{} : RunLimits::Clock::now();
  for (std::size_t i = 0; i < node.inputs.size(); ++i) view(node.inputs[i], control.arguments()[i]);
  within_node(node, [&] {
    const std::span<const TensorView> results = control.run(context);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Value value = node.outputs[i];
      if (!executable_.is_external[value.id]) continue;
      place({value, merge_shapes(executable_.graph[value].type.shape, results[i].shape),
             results[i].bytes.size()},
            outputs);
      std::ranges::copy(results[i].bytes, slots_[value.id].data);
    }
  });
  if (!profile_.empty())
    profile_[step].seconds += std::chrono::duration<double>(RunLimits::Clock::now() - start).count();
}

void Execution::alternate_outputs(std::size_t first) {
  // The previous outputs are the Runner's state until nothing more can fail, so all allocation comes first.
  for (std::size_t i = first; i < results_.size(); ++i) {
    const std::size_t bytes = results_[i].bytes.size();
    if (previous_outputs_[i].size() <= bytes) room_in(grown_outputs_[i], bytes);
  }
  for (std::size_t i = first; i < results_.size(); ++i) {
    Buffer& next = storage_[executable_.graph.outputs[i].value.id];
    previous_outputs_[i].swap(next);
    if (!grown_outputs_[i].empty()) next = std::exchange(grown_outputs_[i], {});
  }
}

std::span<const TensorView> Execution::run(std::span<const TensorView> inputs, Buffers outputs,
                                           const RunContext& context) {
  const Graph& graph = executable_.graph;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TensorView& input = inputs[i];
    const auto& [name, value] = graph.inputs[i];
    const TensorType& type = graph[value].type;
    require(input.data_type == type.data_type && type.shape.agrees_with(input.shape),
            "input '{}' got {}{}, but takes {}{}", name, input.data_type, input.shape, type.data_type,
            type.shape);
    slots_[value.id] = {input.shape, address_of(input.bytes), input.bytes.size()};
  }
  for (std::size_t stage = 0; stage < plans_.size(); ++stage) {
    if (controls_[stage]) {
      run_control(stage, outputs, context);
      continue;
    }
    Plan& plan = plan_for(stage, context);
    for (const Plan::Result& result : plan.results()) place(result, outputs);
    plan.run(slots_, room_in(arena_, plan.arena_bytes()), context, profile_);
  }
  for (std::size_t i = 0; i < results_.size(); ++i) view(graph.outputs[i].value, results_[i]);
  alternate_outputs(outputs.size());
  return results_;
}

}  // namespace gannet
