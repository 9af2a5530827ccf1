// GpuAcc. A whole partition is one kernel to the runtime, so its tensors stay on the device.
#include <set>

#include "backends/opencl/steps.h"
#include "gannet/plugin.h"

namespace gannet::opencl {
namespace {

template <class T>
concept IsView = std::is_same_v<T, Reshape> || std::is_same_v<T, Squeeze> || std::is_same_v<T, ExpandDims>;

template <class T>
concept HasWeights =
    requires(const T& op, const Operands& in, const TensorType& result) { prepare(op, in, result); };

template <class T>
concept IsRecorded = requires(const T& op, const Site& site) { record(op, site); };

/// A partition, with its constants on the device.
struct DeviceProgram {
  struct Stage {
    const Node* node;
    /// Empty if the result has the bytes of the first input.
    Step step;
  };

  std::vector<Stage> stages;
  std::vector<Value> inputs, outputs;
  // By value.
  std::map<int, cl::Buffer> constants;
  std::map<int, Index> reads;
};

/// Hands out buffers, and takes each back after its last read.
class BufferPool {
 public:
  explicit BufferPool(const DeviceProgram& program) : program_(program) {}

  cl::Buffer of(Value value) const {
    if (const auto constant = program_.constants.find(value.id); constant != program_.constants.end())
      return constant->second;
    return blocks_.contains(value.id) ? blocks_.at(value.id)->buffer : cl::Buffer{};
  }

  cl::Buffer make(Value value, std::size_t bytes) {
    const auto spare = spares_.lower_bound(bytes);
    auto block = spare != spares_.end()
                     ? spares_.extract(spare).mapped()
                     : std::make_shared<Block>(Block{Device::get().allocate(bytes), bytes});
    hold(value, block);
    return block->buffer;
  }

  void alias(Value value, Value source) {
    hold(value, blocks_.contains(source.id) ? blocks_.at(source.id)
                                            : std::make_shared<Block>(Block{of(source), 0, 1}));
  }

  void note_read(Value value) {
    if (!blocks_.contains(value.id)) return;
    const std::shared_ptr<Block>& block = blocks_.at(value.id);
    if (--block->reads_left == 0) spares_.emplace(block->bytes, block);
  }

 private:
  struct Block {
    cl::Buffer buffer;
    std::size_t bytes;
    Index reads_left = 0;
  };

  void hold(Value value, const std::shared_ptr<Block>& block) {
    block->reads_left += program_.reads.contains(value.id) ? program_.reads.at(value.id) : 0;
    blocks_[value.id] = block;
  }

  const DeviceProgram& program_;
  std::map<int, std::shared_ptr<Block>> blocks_;
  std::multimap<std::size_t, std::shared_ptr<Block>> spares_;
};

Task plan_program(const DeviceProgram& program, const PlanContext& context) {
  const auto recording = std::make_shared<Recording>();
  BufferPool pool{program};
  for (const Value input : program.inputs) {
    const std::size_t bytes = context.type(input).bytes();
    recording->inputs.push_back({pool.make(input, bytes), bytes});
  }
  for (const auto& [node, step] : program.stages) {
    Site site{*recording, context.operands(*node), result_types(*node, context), {}, {}};
    for (const Value input : node->inputs) site.inputs.push_back(pool.of(input));
    if (step) {
      for (const Value output : node->outputs)
        site.outputs.push_back(pool.make(output, context.type(output).bytes()));
      if (std::ranges::any_of(site.out, &TensorType::bytes)) step(site);
    } else {
      pool.alias(node->outputs[0], node->inputs[0]);
    }
    for (const Value input : node->inputs) pool.note_read(input);
  }
  for (const Value output : program.outputs)
    recording->outputs.push_back({pool.of(output), context.type(output).bytes()});
  return {[recording](const Call& call) { on_device([&] { recording->play(call); }); }};
}

void add_stage(DeviceProgram& program, const Graph& graph, const Node& node) {
  const Operands in = graph.operands(node);
  bool has_weights = false;
  const auto step_of = [&]<class T>(const T& op) -> Step {
    has_weights = HasWeights<T>;
    if constexpr (HasWeights<T>) return prepare(op, in, graph[node.outputs[0]].type);
    if constexpr (IsRecorded<T>) return [&op](const Site& site) { record(op, site); };
    return {};
  };
  program.stages.push_back({&node, std::visit(step_of, node.op)});
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_uploaded = has_weights && i != 0 && i != Lstm::output_state && i != Lstm::cell_state;
    if (in.data(i) != nullptr && !is_uploaded && !signature_of(node.op).decides_shape(i))
      program.constants[node.inputs[i].id] = Device::get().upload(std::span{in.data(i), in[i].bytes()});
  }
}

class GpuBackend final : public Backend {
 public:
  GpuBackend() { Device::get(); }

  Refusal refusal(const Graph& graph, const Node& node) const override {
    const Operands in = graph.operands(node);
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (in.has(i) && signature_of(node.op).decides_shape(i) && in.data(i) == nullptr)
        return "a shape is known only at run time";
    }
    return std::visit(
        [&]<class T>(const T& op) -> Refusal {
          if constexpr (requires(const TensorType& result) { refusal_of(op, in, result); }) {
            return refusal_of(op, in, graph[node.outputs[0]].type);
          } else if constexpr (IsRecorded<T> || IsView<T>) {
            return type_refusal(in[0]);
          } else {
            return fmt::format("it has no kernel for {}", name_of(node.op));
          }
        },
        node.op);
  }

  void compile(const Partition& partition) const override {
    const auto& [graph, uses, first, last, cache, deliver] = partition;
    const auto program = std::make_shared<DeviceProgram>();
    std::vector<std::size_t> positions;
    for (std::size_t position = first; position < last; ++position) {
      const Node& node = graph.nodes[position];
      positions.push_back(position);
      on_device([&] { add_stage(*program, partition.graph, node); });
      for (const Value input : node.inputs) {
        if (!input || graph[input].constant) continue;
        if (program->reads[input.id]++ == 0 && std::cmp_less(uses.producer(input), first))
          program->inputs.push_back(input);
      }
    }
    for (const std::size_t position : positions) {
      for (const Value output : graph.nodes[position].outputs) {
        if (!uses.is_output(output) && std::cmp_less(uses.last_reader(output), last)) continue;
        program->outputs.push_back(output);
        // Copying it back is one more read, which comes last.
        ++program->reads[output.id];
      }
    }
    deliver({positions, program->inputs, program->outputs, [program](const PlanContext& context) {
               return on_device([&] { return plan_program(*program, context); });
             }});
  }
};

}  // namespace
}  // namespace gannet::opencl

constinit const gannet::Plugin gannet_plugin = gannet::Plugin::of<gannet::opencl::GpuBackend>();
