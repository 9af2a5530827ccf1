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

Term rank_of(Term value, DataType type) { return value.sizes().then(ShapeOf{type}).squeeze(0); }

Term l2_pool(Term image, Pool pool) {
  const Clamp clamp{std::exchange(pool.activation, {})};
  pool.kind = Pool::Kind::Average;
  return (image * image).then(pool).map(Unary::Kind::Sqrt).then(clamp);
}

std::pair<Term, Term> look_up(Term wanted, Term keys, Term rows) {
  const std::vector<Term> found = wanted.composer().steps(Find{}, {wanted, keys});
  return {found[1].expand(axes_from(1, rows.rank())).select(rows.gather(found[0]), rows.like(0)), found[1]};
}

Term one_hot(Term indices, Term depth, Index axis) {
  const Term spread = indices.cast(DataType::Int64).expand({axis});
  const Term classes = indices.composer().count_to(depth.cast(DataType::Int64));
  return spread.is(Compare::Kind::Equal, classes.expand(axes_from(1, spread.rank() - spread.axis(axis))));
}

Term reverse_sequences(Term data, Term lengths, Index batch_axis, Index time_axis) {
  const Index batch = data.axis(batch_axis);
  const Index time = data.axis(time_axis);
  require(batch != time, "the batch and time axes are both {}", batch);
  const Term batch_first = data.move_axis(batch, 0);
  const Term steps = data.composer().count_to(data.size(time));
  const Term ends = lengths.cast(DataType::Int64).reshape({-1, 1});
  const Term sources = (steps < ends).select(ends - 1 - steps, steps);
  return batch_first.then(Gather{static_cast<int>(time < batch ? time + 1 : time), 1}, {sources})
      .move_axis(0, batch);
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
