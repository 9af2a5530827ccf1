// Results worked out by hand, on every backend and instruction set.
#include <cmath>

#include "support/running.h"

namespace gannet::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Floats = std::vector<float>;
using Bytes = std::vector<std::int8_t>;

GANNET_SUITE_ON_EVERY_ENGINE(KnownAnswers);

TEST_P(KnownAnswers, OneDimensionalChannelsFirstConv) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 2, 5}});
  const Value filter = network.constant(Tensor::of<float>({1, 2, 3}, {1, 0, 0, 0, 2, -1.5}));
  network.output(
      "y", network.add(Conv{.window{.before{2}, .after{2}}, .layout = Layout::ChannelsFirst}, {x, filter}));
  const Tensor y = run(network, {Tensor::of<float>({1, 2, 5}, {5, -2, 2.5, 0, 1, -3, 3.2, 5, 2, 3})})[0];
  EXPECT_EQ(y.type().shape, (Shape{1, 1, 7}));
  EXPECT_THAT(elements<float>(y), Pointwise(FloatNear(1e-5), Floats{4.5, -10.8, 3.9, 5, 2, 6, 1}));
}

TEST_P(KnownAnswers, ThreeDimensionalConv) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 3, 1, 2, 1}});
  network.output(
      "y",
      network.add(Conv{}, {x, network.constant(Tensor::of<float>({1, 2, 1, 2, 1}, {1, 10, 100, 1000}))}));
  EXPECT_THAT(elements<float>(run(network, {Tensor::of<float>({1, 3, 1, 2, 1}, {1, 2, 3, 4, 5, 6})})[0]),
              ElementsAre(4321, 6543));
}

TEST_P(KnownAnswers, GroupsSeeOnlyTheirOwnChannels) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 1, 1, 4}});
  const Value filter = network.constant(Tensor::of<float>({4, 1, 1, 2}, {1, 1, 1, -1, 1, 1, 1, -1}));
  network.output("y",
                 network.add(Conv{}, {x, filter, network.constant(Tensor::of<float>({4}, {0, 0, 0, 0.5}))}));
  EXPECT_THAT(elements<float>(run(network, {Tensor::of<float>({1, 1, 1, 4}, {1, 2, 30, 40})})[0]),
              ElementsAre(3, -1, 70, -9.5));
}

TEST_P(KnownAnswers, LargestProductsDoNotSaturate) {
  Network network;
  const Value x = network.input("x", {DataType::UInt8, {1, 2}, {1, 0}});
  const Value weights = network.constant(Tensor::of<std::int8_t>({1, 2}, {127, 127}, {1, 0}));
  network.output(
      "y", network.add(FullyConnected{}, {x, weights}, TensorType{DataType::UInt8, Shape::any(), {255, 0}}));
  EXPECT_THAT(elements<std::uint8_t>(run(network, {Tensor::of<std::uint8_t>({1, 2}, {255, 255})})[0]),
              ElementsAre(254));
}

TEST_P(KnownAnswers, GeluIsCloseEnoughForAHybridLayerAfterIt) {
  Floats inputs;
  Floats expected;
  for (int step = 0; step < 6000; ++step) {
    const double x = inputs.emplace_back(static_cast<float>(-step) / 1000);
    expected.push_back(static_cast<float>(x / 2 * std::erfc(-x * std::sqrt(0.5))));
  }
  Network network;
  network.output("y",
                 network.add(Unary{Unary::Kind::Gelu}, {network.input("x", {DataType::Float32, {6000}})}));
  EXPECT_THAT(elements<float>(run(network, {Tensor::of({6000}, inputs)})[0]),
              Pointwise(FloatNear(8e-8), expected));
}

TEST_P(KnownAnswers, RoundsTwice) {
  // A quarter is 1/2, then a shift by 1. So 1 gives 0.5, which rounds to 1, which gives 0.5 and again 1.
  Network network;
  const Value x = network.input("x", {DataType::Int8, {6, 1}, {1, 0}});
  const Value weights = network.constant(Tensor::of<std::int8_t>({1, 1}, {1}, {1, 0}));
  network.output(
      "y", network.add(FullyConnected{}, {x, weights}, TensorType{DataType::Int8, Shape::any(), {4, 0}}));
  EXPECT_EQ(elements<std::int8_t>(run(network, {Tensor::of<std::int8_t>({6, 1}, {1, 2, 5, -1, -2, -5})})[0]),
            (Bytes{1, 1, 2, 0, -1, -1}));
}

TEST_P(KnownAnswers, PoolsIgnorePadding) {
  Network network;
  const Value x = network.input("x", {DataType::Int8, {1, 3, 1}, {1, 0}});
  for (const Pool::Kind kind : {Pool::Kind::Average, Pool::Kind::Max}) {
    network.output("y", network.add(Pool{kind, {3}, {.padding = Padding::Same}}, {x}));
  }
  const std::vector<Tensor> y = run(network, {Tensor::of<std::int8_t>({1, 3, 1}, {-1, -2, -9})});
  EXPECT_EQ(elements<std::int8_t>(y[0]), (Bytes{-2, -4, -6}));
  EXPECT_EQ(elements<std::int8_t>(y[1]), (Bytes{-1, -1, -2}));
}

TEST_P(KnownAnswers, Float16IsComputedInFloatAndRoundedOnce) {
  Network network;
  const Value x = network.input("x", {DataType::Float16, {1, 3}});
  network.output(
      "y", network.add(FullyConnected{}, {x, network.constant(Tensor::of({1, 3}, std::vector(3, Half{1})))}));
  const Tensor y = run(network, {Tensor::of<Half>({1, 3}, {Half{2048}, Half{1}, Half{1}})})[0];
  EXPECT_EQ(static_cast<float>(y.as<Half>()[0]), 2050);
}

TEST_P(KnownAnswers, NanStaysNan) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 1, 2, 1}});
  const Value one = network.constant(Tensor::of<float>({1, 1, 1, 1}, {1}));
  const auto add = [&](Op op, std::vector<Value> inputs) {
    network.output("y", network.add(std::move(op), std::move(inputs)));
  };
  add(Conv{.activation = Activation::relu6()}, {x, one});
  add(Clamp{Activation::relu6()}, {x});
  add(Pool{Pool::Kind::Max, {1, 2}}, {x});
  add(Reduce{Reduce::Kind::Max}, {x, network.integers({2})});
  add(Softmax{}, {x});
  for (const auto kind : {Unary::Kind::Exp, Unary::Kind::HardSwish, Unary::Kind::Logistic, Unary::Kind::Tanh})
    add(Unary{kind}, {x});
  for (const auto kind : {Binary::Kind::Max, Binary::Kind::Min}) {
    add(Binary{kind}, {x, one});
    add(Binary{kind}, {one, x});
  }
  for (const Tensor& y : run(network, {Tensor::of<float>({1, 1, 2, 1}, {NAN, 1})}))
    EXPECT_TRUE(std::isnan(y.as<float>()[0]));
}

TEST_P(KnownAnswers, FunctionsReachTheirLimits) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {5}});
  for (const auto kind : {Unary::Kind::Exp, Unary::Kind::Logistic, Unary::Kind::Tanh})
    network.output("y", network.add(Unary{kind}, {x}));
  const std::vector<Tensor> y =
      run(network, {Tensor::of<float>({5}, {-INFINITY, -200, 1e-20F, 200, INFINITY})});
  EXPECT_THAT(elements<float>(y[0]), ElementsAre(0, 0, 1, INFINITY, INFINITY));
  EXPECT_THAT(elements<float>(y[1]), ElementsAre(0, 0, 0.5, 1, 1));
  EXPECT_THAT(elements<float>(y[2]), Pointwise(testing::FloatEq(), Floats{-1, -1, 1e-20F, 1, 1}));
}

TEST_P(KnownAnswers, EmptyTensorsPassThrough) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {unknown, 2}});
  const Value dense = network.add(FullyConnected{}, {x, network.constant(Tensor::of<float>({1, 2}, {1, 2}))});
  network.output("joined", network.add(Concat{0}, {dense, network.constant(Tensor::of<float>({1, 1}, {7}))}));
  network.output("sum", network.add(Reduce{Reduce::Kind::Sum}, {x, network.integers({0})}));
  const std::vector<Tensor> y = run(network, {Tensor::of<float>({0, 2}, {})});
  EXPECT_THAT(elements<float>(y[0]), ElementsAre(7));
  EXPECT_THAT(elements<float>(y[1]), ElementsAre(0, 0));
}

TEST_P(KnownAnswers, WeightsMayArriveAtRunTime) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 2}});
  network.output("y",
                 network.add(FullyConnected{}, {x, network.input("weights", {DataType::Float32, {1, 2}})}));
  EXPECT_THAT(elements<float>(
                  run(network, {Tensor::of<float>({1, 2}, {1, 2}), Tensor::of<float>({1, 2}, {3, 4})})[0]),
              ElementsAre(11));
}

TEST_P(KnownAnswers, HugeVectorsHaveADirection) {
  Network network;
  network.output("y", network.add(L2Normalize{}, {network.input("x", {DataType::Float32, {2}})}));
  EXPECT_THAT(elements<float>(run(network, {Tensor::of<float>({2}, {3e19F, 4e19F})})[0]),
              testing::Pointwise(testing::FloatNear(1e-6F), {0.6F, 0.8F}));
}

TEST_P(KnownAnswers, ABackwardSliceFromBeforeTheStartTakesTheFirstElement) {
  Network network;
  const auto list = [&](int number) { return network.integers({number}); };
  network.output("y", network.add(SliceAxes{}, {network.input("x", {DataType::Float32, {3}}), list(-9),
                                                list(-9), list(-1), list(0)}));
  EXPECT_THAT(elements<float>(run(network, {Tensor::of<float>({3}, {7, 8, 9})})[0]), testing::ElementsAre(7));
}

}  // namespace
}  // namespace gannet::test
