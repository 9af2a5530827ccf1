#include "runtime/constants.h"

namespace gannet {

ConstantKeeper::ConstantKeeper(Graph& graph) : graph_(graph), holds_(graph.values.size()) {
  for (const Node& node : graph.nodes) {
    for (const Value input : node.inputs) {
      if (input) ++holds_[input.id];
    }
  }
}

void ConstantKeeper::settle(const Kernel& kernel) {
  for (const Value input : kernel.inputs) {
    if (input) ++holds_[input.id];
  }
  for (const std::size_t position : kernel.nodes) {
    const Node& node = graph_.nodes[position];
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Value input = node.inputs[i];
      if (input && !signature_of(node.op).decides_shape(i) && --holds_[input.id] == 0)
        graph_[input].constant.reset();
    }
  }
}

void ConstantKeeper::copy_the_rest() {
  for (std::size_t id = 0; id < holds_.size(); ++id) {
    std::optional<Tensor>& constant = graph_.values[id].constant;
    if (holds_[id] == 0) constant.reset();
    if (constant) constant = Tensor{constant->type(), constant->view().bytes};
  }
}

}  // namespace gannet
