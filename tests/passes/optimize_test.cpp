#include <cmath>

#include "support/draw.h"
#include "support/running.h"

namespace gannet::test {
namespace {

class Optimize : public testing::Test {
 protected:
  Value constant(const TensorType& type) { return network.constant(draw.tensor(type)); }

  Value conv(Value input, const Conv& op = {}) {
    return network.add(op, {input, constant({DataType::Float32, {4, 3, 3, 4}})});
  }

  /// Expects these operators to be left, and the results to be those of the network as it was built.
  void expect_left(Value output, const std::vector<std::string>& operators) {
    network.output("y", output);
    EXPECT_EQ(operators_of(Program{network}), operators);
    expect_engines_agree(network, draw.inputs(network), false);
  }

  Draw draw{1};
  Network network;
  Value x = network.input("x", {DataType::Float32, {1, 4, 6, 4}});
};

TEST_F(Optimize, FoldsWeightsBehindConversions) {
  const Value halves = network.add(Convert{}, {constant({DataType::Float16, {5, 4}})}, TensorType{});
  const Value bytes =
      network.add(Convert{}, {constant({DataType::Int8, {5, 4}, Quantization::per_channel({1, 2, 3, 4}, 1)})},
                  TensorType{});
  expect_left(network.add(FullyConnected{}, {x, network.add(Binary{}, {halves, bytes})}), {"FullyConnected"});
}

TEST_F(Optimize, FindsFunctionsThatAreSpelledOut) {
  using Kind = Binary::Kind;
  const auto with = [&](Value value, Kind kind, float number) {
    return network.add(Binary{kind}, {value, network.constant(Tensor::of<float>({}, {number}))});
  };
  const auto times = [&](Value a, Value b) { return network.add(Binary{Kind::Mul}, {a, b}); };
  const Value swish = times(network.add(Unary{Unary::Kind::Logistic}, {x}), x);
  const Value hard =
      times(swish, network.add(Clamp{{0, 1}}, {with(with(swish, Kind::Mul, 1.0F / 6), Kind::Add, 0.5F)}));
  const Value erf = network.add(Unary{Unary::Kind::Erf}, {with(hard, Kind::Div, std::sqrt(2.0F))});
  expect_left(with(times(hard, with(erf, Kind::Add, 1)), Kind::Mul, 0.5F), {"Swish", "HardSwish", "Gelu"});
}

TEST_F(Optimize, DropsDeadNodes) {
  conv(x);
  expect_left(network.add(Softmax{}, {x}), {"Softmax"});
}

TEST_F(Optimize, FusesPaddingAndActivation) {
  const Value padded = network.add(Pad{}, {x, network.integers({0, 0, 1, 2, 0, 1, 0, 0})});
  expect_left(network.add(Clamp{Activation::relu()}, {conv(padded)}), {"Conv"});
}

TEST_F(Optimize, KeepsAValueThatIsAlsoAnOutput) {
  const Value sum = conv(x);
  network.output("sum", sum);
  expect_left(network.add(Clamp{Activation::relu()}, {sum}), {"Conv", "Clamp"});
}

TEST_F(Optimize, KeepsAValueThatHasASecondReader) {
  const Value sum = conv(x);
  expect_left(network.add(Binary{}, {network.add(Clamp{Activation::relu()}, {sum}), sum}),
              {"Conv", "Clamp", "Add"});
}

TEST_F(Optimize, KeepsZerosThatAMaxPoolSees) {
  const Value padded = network.add(Pad{}, {x, network.integers({0, 0, 1, 1, 1, 1, 0, 0})});
  expect_left(network.add(Pool{Pool::Kind::Max, {2, 2}}, {padded}), {"Pad", "Pool"});
}

TEST_F(Optimize, KeepsPaddingOfAnotherValue) {
  const Value padded =
      network.add(Pad{}, {x, network.integers({0, 0, 1, 1, 1, 1, 0, 0}), constant({DataType::Float32, {1}})});
  expect_left(conv(padded), {"Pad", "Conv"});
}

TEST_F(Optimize, ChannelsFirstCostsOneTransposeAtEachEnd) {
  const Conv first{.window{.padding = Padding::Same}, .layout = Layout::ChannelsFirst};
  const auto layer = [&](Value input) {
    return network.add(first, {input, constant({DataType::Float32, {4, 4, 3, 3}})});
  };
  const Value a = network.add(Clamp{Activation::relu()}, {layer(x)});
  const Value b =
      network.add(Binary{Binary::Kind::Mul}, {layer(a), constant({DataType::Float32, {4, 1, 1}})});
  expect_left(
      network.add(Pool{.size{2, 2}, .layout = Layout::ChannelsFirst}, {network.add(Binary{}, {a, b})}),
      {"Transpose", "Conv", "Conv", "Mul", "Add", "Pool", "Transpose"});
}

TEST_F(Optimize, TurnsAChainOfFunctionsIntoOneTable) {
  const Value bytes = network.input("bytes", draw.type(DataType::Int8, {900}));
  const Value real = network.add(Unary{Unary::Kind::Exp}, {network.add(Convert{}, {bytes}, TensorType{})});
  const Value stored = network.add(Convert{}, {real}, draw.type(DataType::Int8));
  const Value scaled =
      network.add(Binary{Binary::Kind::Mul}, {stored, constant(draw.type(DataType::Int8, {}))});
  expect_left(network.add(Binary{}, {scaled, bytes}), {"Lookup"});
}

TEST(Transposes, StayAheadOfAQuantizedProduct) {
  Network network;
  const Value x = network.input("x", {DataType::Int8, {2, 2}, {0.25F, 0}});
  const Value turned = network.add(Transpose{}, {x, network.integers({1, 0})});
  network.output("y", network.add(Reduce{Reduce::Kind::Product}, {turned, network.integers({0, 1})},
                                  TensorType{DataType::Int8, {}, {1, 0}}));
  // 0.25 * 25 * 0.25 * 1 rounds to 2. With the two small factors first, the running product rounds to 0.
  Runner runner{Program{network}};
  EXPECT_EQ(run(runner, {Tensor::of<std::int8_t>({2, 2}, {1, 1, 100, 4})})[0].as<std::int8_t>()[0], 2);
}

TEST_F(Optimize, CancelsTransposesAroundArithmeticWithAVector) {
  const auto turn = [&](Value value) {
    return network.add(Transpose{}, {value, network.integers({0, 1, 3, 2})});
  };
  const Value vector = network.input("v", {DataType::Float32, {6}});
  expect_left(turn(network.add(Binary{Binary::Kind::Sub}, {turn(x), vector})),
              {"ExpandDims", "Transpose", "Sub"});
}

TEST_F(Optimize, KeepsTheCheckOfADeclaredSizeWhenItMovesATranspose) {
  Network open;
  const Value turned =
      open.add(Transpose{}, {open.input("x", {DataType::Float32, {3, unknown}}), open.integers({1, 0})});
  open.output("y", open.add(Unary{Unary::Kind::Neg}, {open.add(Cast{DataType::Float32}, {turned},
                                                               TensorType{DataType::Float32, {2, 3}})}));
  Runner runner{Program{open}};
  EXPECT_EQ(run(runner, {draw.tensor({DataType::Float32, {3, 2}})})[0].type().shape, (Shape{2, 3}));
  EXPECT_THROW(run(runner, {draw.tensor({DataType::Float32, {3, 4}})}), Error);
}

}  // namespace
}  // namespace gannet::test
