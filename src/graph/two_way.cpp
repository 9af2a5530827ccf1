#include "graph/two_way.h"

#include <algorithm>

namespace gannet {

std::vector<Value> add_direction(Network& network, const Op& op, bool backwards, Value sequence,
                                 Value auxiliary, Direction direction) {
  std::vector<Value>& inputs = direction.inputs;
  const std::vector<Value>& extra = direction.auxiliary_weights;
  if (std::ranges::all_of(extra, std::logical_not{})) {
    inputs[0] = backwards && auxiliary ? auxiliary : sequence;
    return network.add_node(op, inputs);
  }
  // [W A] [x; aux] = W x + A aux.
  const auto real = [&](Value weights) {
    return network.type(weights).is_quantized() ? network.add(Convert{}, {weights}, TensorType{}) : weights;
  };
  inputs[0] = network.add(Concat{-1}, {sequence, auxiliary});
  for (std::size_t i = 0; i < extra.size(); ++i) {
    if (inputs[1 + i]) inputs[1 + i] = network.add(Concat{-1}, {real(inputs[1 + i]), real(extra[i])});
  }
  return network.add_node(op, inputs);
}

}  // namespace gannet
