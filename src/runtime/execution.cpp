#include "runtime/execution.h"

#include <algorithm>

#include "core/require.h"

namespace gannet {

Execution::Execution(const Executable& executable, ThreadPool& threads)
    : executable_(executable),
      threads_(threads),
      plans_(executable.stages.size()),
      slots_(executable.graph.values.size()),
      storage_(slots_.size()),
      output_numbers_(slots_.size(), -1),
      previous_outputs_(executable.graph.outputs.size()),
      results_(previous_outputs_.size()) {
  for (int i = 0; i < std::ssize(results_); ++i) output_numbers_[executable.graph.outputs[i].value.id] = i;
}

Plan& Execution::plan_for(std::size_t stage) {
  std::list<Plan>& plans = plans_[stage];
  const auto found = std::ranges::find_if(plans, [&](const Plan& plan) { return plan.suits(slots_); });
  if (found != plans.end()) {
    plans.splice(plans.begin(), plans, found);
  } else {
    plans.emplace_front(executable_, executable_.stages[stage], slots_, threads_.size());
    if (plans.size() > max_plans) plans.pop_back();
  }
  return plans.front();
}

std::byte* Execution::memory_for(const Plan::Result& result, std::span<const std::span<std::byte>> outputs) {
  const int number = output_numbers_[result.value.id];
  if (number < 0 || outputs.empty()) return room_in(storage_[result.value.id], result.bytes);
  require(outputs[number].size() >= result.bytes, "output '{}' has shape {} and needs {} bytes, but got {}",
          executable_.graph.outputs[number].name, result.shape, result.bytes, outputs[number].size());
  return outputs[number].data();
}

std::span<const TensorView> Execution::run(std::span<const TensorView> inputs,
                                           std::span<const std::span<std::byte>> outputs) {
  static std::byte nothing{};
  const Graph& graph = executable_.graph;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // Null would mean an absent input. Kernels see inputs as const.
    std::byte* data = inputs[i].bytes.empty() ? &nothing : const_cast<std::byte*>(inputs[i].bytes.data());
    slots_[graph.inputs[i].value.id] = {inputs[i].shape, data};
  }
  for (std::size_t stage = 0; stage < plans_.size(); ++stage) {
    Plan& plan = plan_for(stage);
    for (const Plan::Result& result : plan.results()) {
      slots_[result.value.id] = {result.shape, memory_for(result, outputs)};
    }
    plan.run(slots_, room_in(arena_, plan.arena_bytes()), threads_, seconds_);
  }
  for (std::size_t i = 0; i < results_.size(); ++i) {
    const Value value = graph.outputs[i].value;
    TensorView& result = results_[i];
    result.data_type = graph[value].type.data_type;
    result.shape = slots_[value.id].shape;
    result.bytes = {slots_[value.id].data, result.shape.count() * size_of(result.data_type)};
    if (!outputs.empty()) continue;
    previous_outputs_[i].swap(storage_[value.id]);
    room_in(storage_[value.id], result.bytes.size());
  }
  return results_;
}

}  // namespace gannet
