#include "backends/cpu/maps/apart.h"

namespace gannet::cpu {

Task run_apart(const Isa& isa, std::vector<Part> parts, std::span<const Node* const> nodes,
               const std::vector<Value>& inputs, const PlanContext& context) {
  for (const Node* node : nodes)
    parts.push_back({node_task(isa, *node, context), {node->input(0), node->input(1)}, node->outputs[0]});
  ScratchLayout scratch;
  std::map<int, Index> offsets;
  std::size_t most_scratch = 0;
  std::size_t most_thread_scratch = 0;
  for (const Part& part : parts) {
    if (&part != &parts.back())
      offsets[part.output.id] = scratch.take(static_cast<Index>(context.type(part.output).bytes()));
    most_scratch = std::max(most_scratch, part.task.scratch_bytes);
    most_thread_scratch = std::max(most_thread_scratch, part.task.thread_scratch_bytes);
  }
  const Index shared = scratch.take(static_cast<Index>(most_scratch));
  const auto run = [=](const Call& call) {
    const auto address_of = [&](Value value) -> const std::byte* {
      if (!value) return nullptr;
      return offsets.contains(value.id) ? call.scratch + offsets.at(value.id)
                                        : call.inputs[std::ranges::find(inputs, value) - inputs.begin()];
    };
    for (const Part& part : parts) {
      const std::array operands{address_of(part.inputs[0]), address_of(part.inputs[1])};
      std::byte* result =
          &part != &parts.back() ? call.scratch + offsets.at(part.output.id) : call.outputs[0];
      part.task.run(
          {operands, {&result, 1}, call.scratch + shared, call.threads, call.limits, call.thread_scratch});
    }
  };
  return {.run = run, .scratch_bytes = scratch.bytes(), .thread_scratch_bytes = most_thread_scratch};
}

}  // namespace gannet::cpu
