#include "runtime/plan.h"

#include <algorithm>
#include <chrono>
#include <unordered_map>

#include "gannet/error.h"
#include "graph/infer.h"
#include "runtime/arena_layout.h"
#include "runtime/work.h"

namespace gannet {
namespace {

std::size_t aligned(std::size_t bytes) { return round_up(static_cast<Index>(bytes), buffer_alignment); }

/// For a task on one thread: its scratch, then that of the thread.
std::size_t serial_scratch_bytes(const Task& task) {
  return aligned(task.scratch_bytes) + task.thread_scratch_bytes;
}

std::span<std::byte> serial_thread_scratch(const Task& task, std::byte* scratch) {
  return {scratch + aligned(task.scratch_bytes), task.thread_scratch_bytes};
}

}  // namespace

class Plan::Builder final : public PlanContext {
 public:
  Builder(Plan& plan, std::span<const Slot> slots, const RunContext& context)
      : plan_(plan), executable_(plan.executable_), graph_(executable_.graph), context_(context) {
    for (const Value argument : plan.stage_.arguments) {
      try {
        resolve(argument, slots[argument.id].shape);
      } catch (const Error& cause) {
        throw cause.within("tensor '" + graph_[argument].name + "'");
      }
      plan.argument_shapes_.push_back(slots[argument.id].shape);
    }
    for (const Value argument : plan.stage_.shape_arguments) {
      const std::byte* data = slots[argument.id].data;
      elements_[argument.id] = data;
      plan.shape_argument_bytes_.emplace_back(data, data + type(argument).bytes());
    }
  }

  const TensorType& type(Value value) const override {
    const auto resolved = types_.find(value.id);
    return resolved != types_.end() ? resolved->second : graph_[value].type;
  }

  Operands operands(const Node& node) const override {
    std::vector<Operand> operands;
    for (const Value input : node.inputs)
      operands.push_back(input ? Operand{&type(input), data(input)} : Operand{});
    return Operands{std::move(operands)};
  }

  int threads() const override { return context_.threads.size(); }

  void build() {
    for (std::size_t step = plan_.stage_.first; step < plan_.stage_.last; ++step) add_step(step);
    const ArenaLayout layout = lay_out_arena(blocks_);
    plan_.arena_bytes_ = aligned(layout.bytes) + plan_.thread_scratch_bytes_;
    for (Binding& binding : plan_.arena_bindings_) binding.source = layout.offsets[binding.source];
    for (PlannedStep& planned : plan_.steps_) planned.scratch_offset = layout.offsets[planned.scratch_offset];
  }

 private:
  const std::byte* data(Value value) const {
    if (const auto& constant = graph_[value].constant) return constant->data();
    const auto known = elements_.find(value.id);
    return known != elements_.end() ? known->second : nullptr;
  }

  void resolve(Value value, const Shape& shape) {
    TensorType resolved = graph_[value].type;
    refine_shape(resolved, shape);
    types_[value.id] = std::move(resolved);
  }

  Task plan_task(const Kernel& kernel) {
    const Node* node = nullptr;
    try {
      for (const std::size_t position : kernel.nodes) {
        node = &graph_.nodes[position];
        const Shapes shapes = infer_shapes(node->op, operands(*node));
        for (std::size_t i = 0; i < shapes.size(); ++i) resolve(node->outputs[i], shapes[i]);
      }
      const bool is_empty =
          std::ranges::all_of(kernel.outputs, [&](Value out) { return type(out).bytes() == 0; });
      return is_empty ? Task{} : kernel.plan(*this);
    } catch (const Error& cause) {
      throw cause.within(to_string(*node));
    }
  }

  bool is_early(Value value) const {
    return !executable_.is_external[value.id] && elements_.contains(value.id);
  }

  void run_early(const Kernel& kernel, const Task& task) {
    std::vector<const std::byte*> inputs;
    for (const Value input : kernel.inputs) inputs.push_back(input ? data(input) : nullptr);
    std::vector<std::byte*> outputs;
    for (const Value output : kernel.outputs)
      elements_[output.id] =
          outputs.emplace_back(room_in(plan_.early_results_.emplace_back(), type(output).bytes()));
    if (!task.run) return;
    Buffer buffer;
    std::byte* scratch = room_in(buffer, serial_scratch_bytes(task));
    ThreadPool one_thread{1};
    within_node(graph_.nodes[kernel.nodes[0]], [&] {
      task.run({inputs, outputs, scratch, one_thread, context_.limits, serial_thread_scratch(task, scratch)});
    });
  }

  std::size_t add_block(std::size_t bytes, std::size_t step) {
    blocks_.push_back({bytes, step, step});
    return blocks_.size() - 1;
  }

  /// Until the arena is laid out, its bindings and scratch offsets hold block numbers.
  void add_step(std::size_t step) {
    const Kernel& kernel = executable_.steps[step].kernel;
    Task task = plan_task(kernel);
    if (executable_.steps[step].runs_early) {
      run_early(kernel, task);
      // A later stage, or the caller, gets its own copy.
      if (std::ranges::none_of(kernel.outputs,
                               [&](Value output) { return executable_.is_external[output.id]; }))
        return;
    }
    if (task.is_view && !is_early(kernel.inputs[0]) && block_of_.contains(kernel.inputs[0].id) &&
        !executable_.is_external[kernel.outputs[0].id]) {
      block_of_[kernel.outputs[0].id] = block_of_.at(kernel.inputs[0].id);
      return;
    }
    for (const Value output : kernel.outputs) {
      if (executable_.is_external[output.id]) {
        plan_.results_.push_back({output, type(output).shape, type(output).bytes()});
      } else {
        block_of_[output.id] = add_block(type(output).bytes(), step);
      }
    }
    if (!task.run) return;
    const std::size_t scratch =
        add_block(threads() > 1 ? task.scratch_bytes : serial_scratch_bytes(task), step);
    if (threads() > 1)
      plan_.thread_scratch_bytes_ =
          std::max(plan_.thread_scratch_bytes_, threads() * aligned(task.thread_scratch_bytes));
    plan_.steps_.push_back({step, &graph_.nodes[kernel.nodes[0]], std::move(task), plan_.pointers_.size(),
                            kernel.inputs.size(), kernel.outputs.size(), scratch,
                            work_of(graph_, kernel, *this)});
    for (const Value input : kernel.inputs) bind(input, step);
    for (const Value output : kernel.outputs) bind(output, step);
  }

  void bind(Value value, std::size_t step) {
    const std::size_t pointer = plan_.pointers_.size();
    plan_.pointers_.push_back(nullptr);
    if (!value) return;
    if (graph_[value].constant || is_early(value)) {
      plan_.pointers_.back() = const_cast<std::byte*>(data(value));  // Kernels see inputs as const.
    } else if (executable_.is_external[value.id]) {
      plan_.external_bindings_.push_back({pointer, static_cast<std::size_t>(value.id)});
    } else {
      blocks_[block_of_.at(value.id)].last = step;
      plan_.arena_bindings_.push_back({pointer, block_of_.at(value.id)});
    }
  }

  Plan& plan_;
  const Executable& executable_;
  const Graph& graph_;
  const RunContext& context_;
  std::unordered_map<int, TensorType> types_;
  std::unordered_map<int, const std::byte*> elements_;
  std::unordered_map<int, std::size_t> block_of_;
  std::vector<Lifetime> blocks_;
};

Plan::Plan(const Executable& executable, const Stage& stage, std::span<const Slot> slots,
           const RunContext& context)
    : executable_(executable), stage_(stage) {
  Builder{*this, slots, context}.build();
}

bool Plan::suits(std::span<const Slot> slots) const {
  for (std::size_t i = 0; i < argument_shapes_.size(); ++i) {
    if (slots[stage_.arguments[i].id].shape != argument_shapes_[i]) return false;
  }
  for (std::size_t i = 0; i < shape_argument_bytes_.size(); ++i) {
    const std::vector<std::byte>& bytes = shape_argument_bytes_[i];
    if (!std::equal(bytes.begin(), bytes.end(), slots[stage_.shape_arguments[i].id].data)) return false;
  }
  return true;
}

void Plan::run_step(const PlannedStep& planned, const RunContext& context) const {
  std::byte* const* inputs = pointers_.data() + planned.first_pointer;
  std::byte* scratch = bound_arena_ + planned.scratch_offset;
  const std::span<std::byte> thread_scratch =
      context.threads.size() > 1
          ? std::span{bound_arena_ + arena_bytes_ - thread_scratch_bytes_, thread_scratch_bytes_}
          : serial_thread_scratch(planned.task, scratch);
  context.limits.check();
  within_node(*planned.node, [&] {
    planned.task.run({{inputs, planned.inputs},
                      {inputs + planned.inputs, planned.outputs},
                      scratch,
                      context.threads,
                      context.limits,
                      thread_scratch});
  });
}

void Plan::run(std::span<const Slot> slots, std::byte* arena, const RunContext& context,
               std::span<KernelTime> profile) {
  if (arena != bound_arena_) {
    for (const auto& [pointer, offset] : arena_bindings_) pointers_[pointer] = arena + offset;
    bound_arena_ = arena;
  }
  for (const auto& [pointer, id] : external_bindings_) pointers_[pointer] = slots[id].data;
  for (const PlannedStep& planned : steps_) {
    if (profile.empty()) {
      run_step(planned, context);
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    run_step(planned, context);
    KernelTime& total = profile[planned.step];
    total.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    total.real_multiply_adds += planned.work.real_multiply_adds;
    total.integer_multiply_adds += planned.work.integer_multiply_adds;
  }
}

}  // namespace gannet
