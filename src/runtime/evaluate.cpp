#include "runtime/evaluate.h"

#include "core/buffer.h"
#include "gannet/backend.h"
#include "graph/append.h"
#include "runtime/registry.h"

namespace gannet {
namespace {

class ConstantContext final : public PlanContext {
 public:
  explicit ConstantContext(const Graph& graph) : graph_(graph) {}

  const TensorType& type(Value value) const override { return graph_[value].type; }

  Operands operands(const Node& node) const override { return graph_.operands(node); }

  int threads() const override { return 1; }

 private:
  const Graph& graph_;
};

std::vector<Tensor> run_on_reference(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                                     const std::vector<TensorType>& results, const RunLimits& limits) {
  static const std::unique_ptr<Backend> reference = make_backend("CpuRef");
  Graph graph;
  Node node{op, {}, {}};
  std::vector<const std::byte*> sources;
  for (const std::optional<Tensor>& input : inputs) {
    node.inputs.push_back(input ? graph.add_constant(*input) : Value{});
    sources.push_back(input ? input->data() : nullptr);
  }
  std::vector<Tensor> tensors;
  std::vector<std::byte*> targets;
  bool any_elements = false;
  for (const Value output : append_node(graph, node, {results.begin(), results.end()})) {
    const TensorType& type = graph[output].type;
    const auto buffer = std::make_shared<Buffer>(type.bytes());
    targets.push_back(buffer->data());
    tensors.emplace_back(type, *buffer, buffer);
    any_elements |= !buffer->empty();
  }
  if (any_elements) {
    PackCache no_cache;
    Task task;
    reference->compile({graph, Uses{graph}, 0, 1, no_cache,
                        [&](const Kernel& kernel) { task = kernel.plan(ConstantContext{graph}); }});
    Buffer scratch;
    ThreadPool threads{1};
    task.run({sources, targets, room_in(scratch, task.scratch_bytes), threads, limits});
  }
  return tensors;
}

/// `tensor` cast to `to` if it is of `from`, and otherwise as it is.
Tensor recast(const Tensor& tensor, DataType from, DataType to) {
  return tensor.type().data_type == from && from != to
             ? run_on_reference(Cast{to}, {tensor}, {TensorType{to}}, {})[0]
             : tensor;
}

}  // namespace

std::vector<Tensor> evaluate(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                             const std::vector<TensorType>& results) {
  return evaluate_within(op, inputs, results, {});
}

std::vector<Tensor> evaluate_within(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                                    const std::vector<TensorType>& results, const RunLimits& limits) {
  if (signature_of(op).takes_float16) return run_on_reference(op, inputs, results, limits);
  // Readers evaluate before `widen_float16` has run, and the kernels know only float32.
  std::vector<std::optional<Tensor>> wide_inputs = inputs;
  for (std::optional<Tensor>& input : wide_inputs) {
    if (input) input = recast(*input, DataType::Float16, DataType::Float32);
  }
  std::vector<TensorType> wide_results = results;
  for (TensorType& type : wide_results) {
    if (type.data_type == DataType::Float16) type.data_type = DataType::Float32;
  }
  std::vector<Tensor> tensors = run_on_reference(op, wide_inputs, wide_results, limits);
  for (std::size_t i = 0; i < results.size(); ++i)
    tensors[i] = recast(tensors[i], DataType::Float32, results[i].data_type);
  return tensors;
}

}  // namespace gannet
