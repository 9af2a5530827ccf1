// The While node carries the turn's number, the limit, whether to go on, and the loop's own values. For each
// stack, it also carries the elements so far, flat, and the shape of the latest entry.
#include "formats/onnx/loops.h"

#include <algorithm>
#include <array>

#include "core/require.h"
#include "graph/compose.h"

namespace gannet::onnx {
namespace {

enum Carried : std::uint8_t { number_slot, limit_slot, going_slot, first_value_slot };

std::vector<Term> add_inputs(const Builder& builder, const std::vector<TensorType>& types) {
  std::vector<Term> inputs;
  for (const TensorType& type : types) inputs.push_back(builder.input("carried", type));
  return inputs;
}

Term as_scalar(Term value) {
  return value.type().shape == Shape{} ? value : value.reshape(value.composer().list({}));
}

/// Appending to a stack copies it. So a long loop runs as batches of batches of these many turns, each batch
/// with stacks of its own. The smallest batch has few enough shapes for the runtime to keep all their plans.
constexpr std::array<Index, 2> batch_turns{12, 480};

/// A loop that does what `loop` does, `turns` at a time. It does not change slots [first_kept, first_stack).
While in_batches(const Builder& outer, const While& loop, Index turns, const std::vector<TensorType>& types,
                 std::size_t first_kept, std::size_t first_stack) {
  const Builder builder{outer.evaluate};
  const std::vector<Term> inputs = add_inputs(builder, types);
  std::vector<Value> initial(inputs.begin(), inputs.end());
  initial[limit_slot] =
      (inputs[number_slot] + builder.number(turns)).with(Binary::Kind::Min, inputs[limit_slot]);
  for (std::size_t slot = first_stack; slot < types.size(); slot += 2)
    initial[slot] = builder.constant(Tensor::zeros({types[slot].data_type, {0}}));
  std::vector<Term> next = builder.steps(loop, initial);
  next[limit_slot] = inputs[limit_slot];
  for (std::size_t slot = first_kept; slot < first_stack; ++slot) next[slot] = inputs[slot];
  for (std::size_t slot = first_stack; slot < types.size(); slot += 2)
    next[slot] = builder.concat({inputs[slot], next[slot]});
  for (const Value value : next) builder.network.output("carried", value);
  return {loop.condition, builder.network.as_subgraph()};
}

}  // namespace

std::vector<Term> add_loop(const Builder& outer, Term limit, Term starts, const std::vector<Value>& values,
                           const LoopBody& body) {
  std::vector<Value> initial{outer.number(0),
                             limit ? as_scalar(limit) : outer.number(std::numeric_limits<Index>::max()),
                             starts ? as_scalar(starts) : outer.scalar(1, DataType::Bool)};
  initial.insert(initial.end(), values.begin(), values.end());
  const auto first_stack = std::ssize(initial);
  std::vector<TensorType> types;
  for (const Value value : initial) types.push_back(outer.term(value).type());

  std::size_t changed = 0;
  std::vector<TensorType> entries;
  const auto build = [&] {
    Builder builder{outer.evaluate};
    const std::vector<Term> inputs = add_inputs(builder, types);
    const Turn turn =
        body(builder, inputs[number_slot], {inputs.begin() + first_value_slot, inputs.begin() + first_stack});
    std::vector<Value> next(inputs.begin(), inputs.end());
    next[number_slot] = inputs[number_slot] + 1;
    if (turn.goes_on) next[going_slot] = as_scalar(builder.term(turn.goes_on));
    changed = turn.changed.size();
    std::ranges::copy(turn.changed, next.begin() + first_value_slot);
    entries.clear();
    for (std::size_t slot = first_stack; const Value value : turn.collected) {
      const Term entry = builder.term(value);
      entries.push_back(entry.type());
      if (slot == next.size()) continue;
      next[slot] = builder.concat({inputs[slot], entry.reshape({-1})});
      next[slot + 1] = entry.sizes();
      slot += 2;
    }
    for (const Value value : next) builder.network.output("carried", value);
    return std::move(builder.network);
  };
  // A first translation tells the types of the stacks.
  build();
  for (const TensorType& entry : entries) {
    std::vector<Index> sizes(entry.shape.begin(), entry.shape.end());
    std::ranges::replace(sizes, unknown, 0);
    initial.insert(initial.end(), {outer.constant(Tensor::zeros({entry.data_type, {0}})), outer.list(sizes)});
    types.insert(types.end(), {{entry.data_type, {unknown}}, {DataType::Int64, {std::ssize(sizes)}}});
  }
  const Subgraph settled = settle_loop_body(types, build);
  const Builder condition{outer.evaluate};
  const std::vector<Term> state = add_inputs(condition, types);
  condition.network.output(
      "goes on", (state[number_slot] < state[limit_slot]).with(Binary::Kind::And, state[going_slot]));

  While loop{condition.network.as_subgraph(), settled};
  const Index most_turns = outer.known_sizes(initial[limit_slot]).value_or(std::vector{unknown}).at(0);
  for (const Index turns : batch_turns) {
    if (!entries.empty() && (most_turns == unknown || most_turns > turns))
      loop = in_batches(outer, loop, turns, types, first_value_slot + changed, first_stack);
  }
  const std::vector<Term> last = outer.steps(loop, initial);
  std::vector<Term> results(last.data() + first_value_slot, last.data() + first_value_slot + changed);
  for (std::size_t slot = first_stack; const TensorType& entry : entries) {
    Shape shape{unknown};
    for (const Index size : entry.shape) shape.push_back(size);
    const Term stack = last[slot].reshape(outer.concat({last[number_slot].expand({0}), last[slot + 1]}));
    results.push_back(entry.shape.has_rank() ? stack.declared(shape, {}) : stack);
    slot += 2;
  }
  return results;
}

}  // namespace gannet::onnx
