#include <cmath>
#include <numeric>

#include "support/cells.h"
#include "support/running.h"

namespace gannet::test {
namespace {

void output_all(Network& network, const std::vector<Value>& results) {
  for (const Value result : results) network.output("y", result);
}

void check_random_lstm(Draw& draw, DataType input_type, DataType kind, Index most_steps) {
  Network network;
  const Shape shape{draw.integer(1, static_cast<int>(most_steps)),
                    draw.integer(1, static_cast<int>(most_steps)), draw.integer(1, 40)};
  TensorType type = draw.type(input_type, shape, 0.02F);
  if (input_type == DataType::UInt8) type.quantization = {1.0F / 128, 128};
  const RandomLstm lstm{draw, network, network.input("x", type), kind, 1};
  output_all(network, network.add_node(lstm.op, lstm.inputs));
  expect_engines_agree(network, draw.inputs(network));
}

TEST(RandomCells, FloatLstm) {
  for_each_draw(50, [](Draw& draw) { check_random_lstm(draw, DataType::Float32, DataType::Float32, 5); });
}

TEST(RandomCells, Int8Lstm) {
  for_each_draw(80, [](Draw& draw) { check_random_lstm(draw, DataType::Int8, DataType::Int8, 12); });
}

TEST(RandomCells, UInt8Lstm) {
  for_each_draw(20, [](Draw& draw) { check_random_lstm(draw, DataType::UInt8, DataType::UInt8, 12); });
}

TEST(RandomCells, RnnAndGru) {
  for_each_draw(60, [](Draw& draw) {
    Network network;
    const bool is_gru = draw.one_in(2);
    // A hybrid cell takes one step, since a last-bit difference could round its next input another way.
    const DataType kind = draw.pick({DataType::Float32, DataType::Float32, DataType::Int8});
    const Shape shape = kind == DataType::Int8 ? draw.shape(2, 30) : draw.shape(3, 11);
    const Traversal traversal{draw.one_in(2), draw.one_in(2)};
    const Index units = draw.integer(1, 40);
    const Index rows = is_gru ? 3 * units : units;
    const auto bias = [&] {
      return draw.one_in(4) ? Value{} : network.constant(draw.tensor({DataType::Float32, {rows}}));
    };
    std::vector inputs{network.input("x", {DataType::Float32, shape}),
                       random_matrix(draw, network, kind, rows, shape.back()),
                       random_matrix(draw, network, kind, rows, units), bias(),
                       draw.one_in(4) ? Value{}
                                      : network.input("state", {DataType::Float32,
                                                                {Sequence{traversal, shape}.batch, units}})};
    if (is_gru) inputs.push_back(bias());
    const Op op = is_gru ? Op{Gru{traversal, kind == DataType::Int8 || draw.one_in(2), draw.one_in(2)}}
                         : Op{Rnn{traversal, static_cast<Squash>(draw.integer(0, 5)), draw.one_in(2)}};
    output_all(network, network.add_node(op, inputs));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST(IntegerLstm, ActivationsAgreeOnEveryInput) {
  // With no weights, each gate is its bias. So 65,536 batch rows and cells meet every int16 somewhere.
  constexpr Index size = 256;
  for (int exponent = -15; exponent <= -9; ++exponent) {
    Network network;
    std::vector<Value> inputs(Lstm::input_count);
    inputs[Lstm::input] = network.input("x", {DataType::Int8, {size, 1}, {1, 0}});
    std::vector<std::int32_t> biases(size);
    std::ranges::generate(biases, [next = -128]() mutable { return 128 + 256 * next++; });
    for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate) {
      inputs[Lstm::input_weights + gate] =
          network.constant(Tensor::of({size, 1}, std::vector<std::int8_t>(size, 1), {0x1p-12F, 0}));
      inputs[Lstm::recurrent_weights + gate] =
          network.constant(Tensor::zeros({DataType::Int8, {size, size}, {1, 0}}));
      std::ranges::rotate(biases, biases.begin() + 37 - exponent);
      inputs[Lstm::biases + gate] = network.constant(Tensor::of({size}, biases));
    }
    std::vector<std::int16_t> cells(size * size);
    std::iota(cells.begin(), cells.end(), -32768);
    inputs[Lstm::output_state] =
        network.constant(Tensor::zeros({DataType::Int8, {1, size}, {1.0F / 128, 0}}));
    inputs[Lstm::cell_state] =
        network.constant(Tensor::of({size, size}, cells, {std::ldexp(1.0F, exponent), 0}));
    output_all(network, network.add_node(Lstm{}, inputs));
    std::vector<std::int8_t> every_byte(size);
    std::iota(every_byte.begin(), every_byte.end(), -128);
    expect_engines_agree(network, {Tensor::of({size, 1}, every_byte)});
  }
}

GANNET_SUITE_ON_EVERY_ENGINE(KnownCells);

TEST_P(KnownCells, GruFollowsItsEquations) {
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  for (const bool reset_after : {false, true}) {
    Network network;
    const auto column = [&](const Shape& shape, const std::vector<float>& values) {
      return network.constant(Tensor::of(shape, values));
    };
    const Value x = network.input("x", {DataType::Float32, {1, 2, 1}});
    network.output("y", network.add_node(Gru{.reset_after = reset_after}, {x,
                                                                           column({3, 1}, {1, 2, 0.5}),
                                                                           column({3, 1}, {-1, 0.25, 3}),
                                                                           column({3}, {0.125, 0, -1}),
                                                                           {},
                                                                           column({3}, {0, -2, 0.5})})[1]);
    double h = 0;
    for (const double step : {1.0, -0.5}) {
      const double update = logistic(step - h + 0.125);
      const double reset = logistic(2 * step + 0.25 * h - 2);
      const double recurrent = reset_after ? reset * (3 * h + 0.5) : 3 * reset * h + 0.5;
      h = update * h + (1 - update) * std::tanh(0.5 * step - 1 + recurrent);
    }
    EXPECT_NEAR(run(network, {Tensor::of<float>({1, 2, 1}, {1, -0.5})})[0].as<float>()[0], h, 1e-6);
  }
}

}  // namespace
}  // namespace gannet::test
