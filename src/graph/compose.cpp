#include "graph/compose.h"

#include <algorithm>
#include <utility>

#include "core/require.h"
#include "graph/infer.h"

namespace gannet {

Value logical_not(Network& network, Value flags) {
  return network.add(Compare{Compare::Kind::Equal},
                     {flags, network.constant(Tensor::zeros({DataType::Bool, {}}))});
}

std::vector<Value> with_new_axis(Network& network, std::vector<Value> values, int axis) {
  const Value position = network.integers({axis});
  for (Value& value : values) value = network.add(ExpandDims{}, {value, position});
  return values;
}

Subgraph settle_loop_body(std::vector<TensorType>& types, const std::function<Network()>& build) {
  while (true) {
    const Network body = build();
    const std::vector<Port>& outputs = body.graph().outputs;
    require(outputs.size() == types.size(), "its body has {} outputs for {} inputs", outputs.size(),
            types.size());
    bool changed = false;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const Shape shape = common_shape(types[i].shape, body.type(outputs[i].value).shape);
      changed |= std::exchange(types[i].shape, shape) != shape;
    }
    if (!changed) return body.as_subgraph();
  }
}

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
