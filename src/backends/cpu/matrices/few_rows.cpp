#include "backends/cpu/matrices/few_rows.h"

#include <memory>

#include "backends/cpu/matrices/matrix.h"

namespace gannet::cpu {

bool has_few_rows(const Layer& layer) {
  constexpr Index most_rows = 4;
  // A hybrid convolution has one grid for each image, and not for each row.
  if (layer.is_hybrid()) return std::holds_alternative<FullyConnected>(layer.node->op);
  if (!layer.is_pointwise() || layer.is_wide()) return false;
  // An open batch is most often 1.
  Shape shape = layer.input->shape;
  if (shape.rank() > 1 && shape[0] == unknown) shape[0] = 1;
  return shape.is_known() && shape.count() <= most_rows * layer.inputs;
}

Kernel few_rows_kernel(const Workshop& shop, std::size_t position) {
  const Isa& isa = shop.isa;
  const Graph& graph = shop.graph;
  const Node& node = graph.nodes[position];
  const Layer layer{graph, graph.nodes[position]};
  const auto matrix = std::make_shared<const Matrix>(
      shop, *layer.input, std::vector{MatrixPart{layer.weights, layer.bias}}, layer.asymmetric_inputs);
  std::shared_ptr<const ChannelRounder> round;
  if (layer.result->is_quantized()) {
    round = std::make_shared<ChannelRounder>(
        isa, channel_rescales(node.op, graph.operands(node), *layer.result), *layer.result);
  }
  Kernel kernel =
      node_kernel(graph, position, [=, &isa](const Operands& in, const ResultTypes& /*out*/) -> Task {
        const Index rows = in[0].shape.count() / layer.inputs;
        const Index chunk = std::min<Index>(rows, 24);
        const auto size = static_cast<Index>(size_of(in[0].data_type));
        ScratchLayout scratch;
        const Index staged = scratch.take(chunk * matrix->staged_bytes());
        const Index sums = scratch.take(chunk * matrix->result_bytes());
        const auto run = [=, &isa, inputs = layer.inputs, outputs = layer.outputs,
                          activation = layer.activation, gives_sums = layer.gives_sums()](const Call& call) {
          for (Index first = 0; first < rows; first += chunk) {
            if (first > 0) call.limits.check();
            const Index count = std::min(chunk, rows - first);
            for (Index i = 0; i < count; ++i) {
              matrix->stage(call.inputs[0] + (first + i) * inputs * size,
                            call.scratch + staged + i * matrix->staged_bytes());
            }
            matrix->multiply(call.scratch + staged, count, call.scratch + sums, call.threads);
            for (Index i = 0; i < count; ++i) {
              const std::byte* row = call.scratch + sums + i * matrix->result_bytes();
              const Index at = (first + i) * outputs;
              if (round) {
                (*round)(row, call.outputs[0] + at);
              } else if (gives_sums) {
                std::copy_n(row, outputs * word_bytes, call.outputs[0] + at * word_bytes);
              } else {
                isa.tensors.real_clamp(activation, reinterpret_cast<const float*>(row),
                                       call.out<float>() + at, outputs);
              }
            }
          }
        };
        return {run, scratch.bytes()};
      });
  kernel.inputs.resize(1);
  return kernel;
}

}  // namespace gannet::cpu
