// Seeded random convolutions, alone and in graphs: every engine must agree with the plain reference.
#include <numeric>

#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

class RandomLayers : public testing::TestWithParam<DataType> {};

INSTANTIATE_TEST_SUITE_P(Of, RandomLayers,
                         testing::Values(DataType::Float32, DataType::Int8, DataType::UInt8),
                         [](const auto& info) { return std::string{to_string(info.param)}; });

Value add_depthwise(Draw& draw, Network& network, Value input) {
  const int size = draw.pick({3, 3, 3, 5, draw.integer(1, 7)});
  const Conv conv{draw_window(draw, size, true), draw.activation()};
  return add_weighted(draw, network, conv, input,
                      {network.type(input).shape.back(), draw.one_in(8) ? 1 : size, size, 1});
}

Value add_pointwise(Draw& draw, Network& network, Value input, Index outputs) {
  return add_weighted(draw, network, Conv{.activation = draw.activation()}, input,
                      {outputs, 1, 1, network.type(input).shape.back()});
}

TEST_P(RandomLayers, Conv) {
  for_each_draw(120, [](Draw& draw) {
    const int axes = draw.pick({1, 2, 2, 2});
    const int size = draw.integer(1, 4);
    const Index groups = draw.pick({1, 1, 1, 2, draw.integer(3, 9)});
    const Index depth = draw.pick({1, 3, draw.integer(1, 20)});
    Shape image{draw.integer(1, 2)};
    Shape filter{groups * draw.pick({draw.integer(1, 5), 16, draw.integer(1, groups == 1 ? 70 : 20)})};
    for (int axis = 0; axis < axes; ++axis) {
      image.push_back(draw.integer(1, 20));
      filter.push_back(draw.integer(1, size));
    }
    image.push_back(groups * depth);
    filter.push_back(depth);
    Network network;
    const Value x = network.input("x", draw.type(GetParam(), image));
    network.output(
        "y", add_weighted(draw, network, Conv{draw_window(draw, size, true), draw.activation()}, x, filter));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, Depthwise) {
  for_each_draw(200, [](Draw& draw) {
    Network network;
    const Shape image{draw.integer(1, 2), draw.integer(1, 9), draw.integer(1, 22), draw.integer(2, 40)};
    network.output("y", add_depthwise(draw, network, network.input("x", draw.type(GetParam(), image))));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, FullyConnected) {
  for_each_draw(60, [](Draw& draw) {
    Network network;
    const Shape shape{draw.pick({1, draw.integer(1, 100)}), draw.integer(1, 150)};
    const Value x = network.input("x", draw.type(GetParam(), shape));
    network.output("y", add_weighted(draw, network, FullyConnected{draw.activation()}, x,
                                     {draw.integer(1, 120), shape[1]}));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, ChannelsFirstEqualsChannelsLastBetweenTransposes) {
  for_each_draw(20, [](Draw& draw) {
    Network network;
    const TensorType type = draw.type(GetParam(), {2, 6, draw.integer(3, 9), draw.integer(3, 9)});
    const Value x = network.input("x", type);
    const Value filter = network.constant(draw.tensor(draw.type(GetParam(), {4, 3, 2, 3}, 1e-3F)));
    const Window window = draw_window(draw, 3, true);
    const auto transpose = [&](Value value, const std::vector<int>& order) {
      return network.add(Transpose{}, {value, network.integers(order)});
    };
    network.output("first",
                   network.add(Conv{.window = window, .layout = Layout::ChannelsFirst}, {x, filter}));
    network.output(
        "last",
        transpose(network.add(Conv{window}, {transpose(x, {0, 2, 3, 1}), transpose(filter, {0, 2, 3, 1})}),
                  {0, 3, 1, 2}));
    const std::vector<Tensor> inputs = draw.inputs(network);
    const std::vector<Tensor> y = run_plainly(network, inputs);
    expect_same({y[0]}, {y[1]});
    expect_engines_agree(network, inputs);
  });
}

TEST_P(RandomLayers, Graphs) {
  for_each_draw(100, [](Draw& draw) {
    Network network;
    const bool is_open = draw.one_in(3);
    const TensorType type = draw.type(
        GetParam(), {draw.integer(1, 2), draw.integer(1, 30), draw.integer(1, 30), draw.integer(1, 24)});
    Value x = network.input(
        "x", {type.data_type, is_open ? Shape{unknown, unknown, unknown, type.shape[3]} : type.shape,
              type.quantization});
    for (int layers = draw.integer(2, 7); layers > 0; --layers) {
      const Index channels = network.type(x).shape.back();
      switch (draw.integer(0, 7)) {
        case 0:
          x = add_weighted(draw, network, Conv{draw_window(draw, 3, true), draw.activation()}, x,
                           {draw.integer(1, 20), 3, 3, channels});
          break;
        case 1:
          x = network.add(Binary{}, {x, add_pointwise(draw, network, x, channels)}, draw.type(GetParam()));
          break;
        case 2:
          x = network.add(Clamp{draw.activation()}, {add_pointwise(draw, network, x, draw.integer(1, 50))});
          break;
        case 3:
          x = add_depthwise(draw, network,
                            network.add(Pad{}, {x, network.integers({0, 0, 1, 0, 2, 1, 0, 0})}));
          break;
        case 4:
        case 5: x = add_depthwise(draw, network, x); break;
        default: x = add_pointwise(draw, network, x, draw.pick({16, draw.integer(1, 70)}));
      }
      if (draw.one_in(10)) network.output("inner", x);
    }
    network.output("y", x);
    expect_engines_agree(network, {draw.tensor(type)});
  });
}

TEST(Rounding, IsExactOnBothSidesOfEveryStep) {
  // With one weight of 1, the sums are the bias plus the input: 256 in a row around a step of the result.
  for_each_draw(150, [](Draw& draw) {
    constexpr Index channels = 96;
    const int shift = draw.integer(0, 23);
    std::vector<float> scales;
    std::vector<std::int32_t> biases;
    for (Index channel = 0; channel < channels; ++channel) {
      scales.push_back(std::ldexp(draw.one_in(8) ? 0.5F : draw.scale(0.5F, 0.999F), -shift));
      biases.push_back(
          static_cast<std::int32_t>(((draw.integer(-127, 127) >> draw.integer(0, 3)) + 0.5) / scales.back()));
    }
    Network network;
    const Value x = network.input("x", {DataType::Int8, {256, 1}, {draw.scale(0.999F, 1), 0}});
    const Tensor ones = Tensor::of({channels, 1}, std::vector<std::int8_t>(channels, 1),
                                   Quantization::per_channel(scales, 0));
    const TensorType result =
        draw.type(DataType::Int8, Shape::any(),
                  network.type(x).quantization.scale() * draw.scale(0.9999999F, 1.0000002F));
    network.output(
        "y",
        network.add(FullyConnected{},
                    {x, network.constant(ones), network.constant(Tensor::of({channels}, biases))}, result));
    std::vector<std::int8_t> every_byte(256);
    std::iota(every_byte.begin(), every_byte.end(), -128);
    expect_engines_agree(network, {Tensor::of({256, 1}, every_byte)});
  });
}

}  // namespace
}  // namespace gannet::test
