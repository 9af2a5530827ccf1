#include "gannet/graph.h"

#include "core/require.h"

namespace gannet {

std::string to_string(const Node& node) {
  if (node.name.empty()) return fmt::format("node {} ({})", node.number, name_of(node.op));
  return fmt::format("node {} '{}' ({})", node.number, node.name, name_of(node.op));
}

Value Graph::add_value(ValueInfo info) {
  values.push_back(std::move(info));
  return {static_cast<int>(values.size()) - 1};
}

Value Graph::add_constant(const Tensor& tensor, std::string name) {
  return add_value({std::move(name), tensor.type(), tensor});
}

Operands Graph::operands(const Node& node) const {
  std::vector<Operand> operands(node.inputs.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!node.inputs[i]) continue;
    const ValueInfo& info = (*this)[node.inputs[i]];
    operands[i] = {&info.type, info.constant ? info.constant->data() : nullptr};
  }
  return Operands{std::move(operands)};
}

}  // namespace gannet
