#include <thread>

#include "support/allocations.h"
#include "support/cells.h"
#include "support/running.h"

namespace gannet::test {
namespace {

constexpr Index features = 24;

/// A time-major int8 LSTM of any batch and length, with its states held by the Runner or passed through.
Network open_lstm(bool holds_state) {
  Draw draw{4};
  Network network;
  const TensorType input{DataType::Int8, {unknown, unknown, features}, {0.02F, 5}};
  Network scratch;
  const RandomLstm drawn{draw, scratch, scratch.input("x", input), DataType::Int8, unknown};
  std::vector<Value> inputs(Lstm::input_count);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!drawn.inputs[i]) continue;
    const auto& [name, type, constant] = scratch.graph()[drawn.inputs[i]];
    if (constant) {
      inputs[i] = network.constant(*constant);
    } else if (holds_state && i != Lstm::input) {
      inputs[i] = network.state(name, Tensor::zeros({type.data_type, {1, type.shape[1]}, type.quantization}),
                                type.shape);
    } else {
      inputs[i] = network.input(name, type);
    }
  }
  Lstm op = drawn.op;
  op.peepholes_wrap_at_units = false;
  op.traversal = {.time_major = true};
  const std::vector<Value> results =
      network.add_node(op, inputs, {{}, {}, TensorType{DataType::Int16, Shape::any()}});
  network.output("y", results[0]);
  if (holds_state) {
    network.update(inputs[Lstm::output_state], results[1]);
    network.update(inputs[Lstm::cell_state], results[2]);
  } else {
    network.output("output", results[1]);
    network.output("cell", results[2]);
  }
  return network;
}

Tensor sequence(Index steps, Index batch) {
  return Draw{7}.tensor({DataType::Int8, {steps, batch, features}});
}

Tensor steps_of(const Tensor& whole, Index first, Index last) {
  TensorType type = whole.type();
  const std::size_t step_bytes = type.bytes() / type.shape[0];
  type.shape[0] = last - first;
  return {type, whole.view().bytes.subspan(first * step_bytes, type.bytes())};
}

GANNET_SUITE_ON_EVERY_ENGINE(State);

TEST_P(State, ChunksGiveWhatTheWholeGives) {
  const Network network = open_lstm(true);
  const Tensor x = sequence(70, 3);
  const Tensor whole = run_plainly(network, {x})[0];
  Runner runner{GetParam().compile(network)};
  for (const auto& [first, last] : {std::pair{0, 1}, {1, 1}, {1, 9}, {9, 70}}) {
    expect_same(test::run(runner, {steps_of(x, first, last)}), {steps_of(whole, first, last)});
  }
}

TEST_P(State, IsSavedRestoredAndReset) {
  const Network network = open_lstm(true);
  const Tensor x = sequence(20, 2);
  const Tensor whole = run_plainly(network, {x})[0];
  const Program program = GetParam().compile(network);
  ASSERT_EQ(program.states().size(), 2);
  Runner first{program};
  test::run(first, {steps_of(x, 0, 8)});
  const std::vector<Tensor> saved = first.save();
  EXPECT_THAT([&] { test::run(first, {sequence(1, 3)}); },
              fails_with("the output state must have shape [3,"));
  expect_same(first.save(), saved);
  first.reset();
  expect_same(test::run(first, {x}), {whole});
  Runner second{program};
  second.restore(saved);
  expect_same(test::run(second, {steps_of(x, 8, 20)}), {steps_of(whole, 8, 20)});
  EXPECT_THAT(([&] { second.restore({saved[1], saved[0]}); }), fails_with("state 'output' got int16"));
}

TEST_P(State, MayBePlainInputsAndOutputsOfInferredRank) {
  Runner holder{GetParam().compile(open_lstm(true))};
  Runner passer{GetParam().compile(open_lstm(false))};
  EXPECT_TRUE(passer.program().states().empty());
  EXPECT_EQ(passer.program().outputs()[2].type.shape.rank(), 2);
  std::vector<Tensor> state = holder.save();
  for (int call = 0; call < 3; ++call) {
    const std::vector<Tensor> results = test::run(passer, {sequence(4, 2), state[0], state[1]});
    state = {results[1], results[2]};
    expect_same({results[0]}, test::run(holder, {sequence(4, 2)}));
    expect_same(state, holder.save());
  }
}

TEST(Streams, NewSizesDoNotRepackTheWeights) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {unknown, unknown, 512}});
  Draw draw{1};
  const Value weights = network.constant(draw.tensor({DataType::Float32, {512, 512}}));
  network.output("y", network.add_node(Rnn{.squash = Squash::ReluMinusOneToOne}, {x, weights, weights})[1]);
  Runner runner{Program{network}};
  for (const Shape& shape : {Shape{1, 9, 512}, Shape{4, 1, 512}, Shape{2, 5, 512}}) {
    const Tensor input = draw.tensor({DataType::Float32, shape});
    const std::size_t before = allocated_bytes();
    EXPECT_EQ(runner.run({input.view()})[0].shape, (Shape{shape[0], 512}));
    EXPECT_LT(allocated_bytes() - before, network.type(weights).bytes() / 4);
    const std::size_t planned = allocated_bytes();
    runner.run({input.view()});
    EXPECT_EQ(allocated_bytes(), planned);
  }
}

TEST(Streams, RunnersOnManyThreadsKeepTheirOwnState) {
  const Network network = open_lstm(true);
  const Program program{network};
  std::vector<std::jthread> threads;
  for (Index batch = 1; batch <= 4; ++batch) {
    threads.emplace_back(
        [&program, x = sequence(50, batch), whole = run_plainly(network, {sequence(50, batch)})[0]] {
          Runner runner{program};
          for (Index step = 0; step < 50; ++step)
            expect_same(run(runner, {steps_of(x, step, step + 1)}), {steps_of(whole, step, step + 1)});
        });
  }
}

}  // namespace
}  // namespace gannet::test
