#include "backends/reference/tasks.h"

namespace gannet::reference {

Task task_for(const Custom& op, const Operands& in, const ResultTypes& out) {
  std::vector<TensorView> inputs(in.size());
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < in.size(); ++i) {
    inputs[i].data_type = in[i].data_type;
    inputs[i].shape = in[i].shape;
    sizes.push_back(in[i].bytes());
  }
  return {[op, implementation = find_operator(op.code), inputs, sizes, out,
           outputs = std::vector<std::span<std::byte>>(out.size())](const Call& call) mutable {
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].bytes = {call.inputs[i], sizes[i]};
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = {call.outputs[i], out[i].bytes()};
    implementation->run(op, inputs, out, outputs);
  }};
}

}  // namespace gannet::reference
