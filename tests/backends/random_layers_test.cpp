// Seeded random convolutions, alone and in graphs: every engine must agree with the plain reference.
#include <numeric>

#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

class RandomLayers : public testing::TestWithParam<DataType> {};

INSTANTIATE_TEST_SUITE_P(Of, RandomLayers,
                         testing::Values(DataType::Float32, DataType::Int8, DataType::UInt8, DataType::Int16),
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

TEST_P(RandomLayers, ConvsThatSuitWinograd) {
  for_each_draw(20, [](Draw& draw) {
    Network network;
    const Shape image{draw.integer(1, 2), draw.integer(7, 22), draw.integer(9, 30), draw.integer(16, 70)};
    Window window = draw_window(draw, 3, false);
    window.strides = {1, 1, 1};
    const Value y =
        add_weighted(draw, network, Conv{window, draw.activation()},
                     network.input("x", draw.type(GetParam(), image)), {draw.integer(1, 52), 3, 3, image[3]});
    network.output("y", draw.one_in(3) ? add_pointwise(draw, network, y, draw.integer(1, 20)) : y);
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, TransposeConv) {
  for_each_draw(60, [](Draw& draw) {
    Shape image{draw.integer(1, 2)};
    Shape filter{draw.integer(1, 20)};
    TransposeConv op{.activation = draw.activation()};
    for (int axis = 0, axes = draw.pick({1, 2, 2, 2}); axis < axes; ++axis) {
      image.push_back(draw.integer(3, 10));
      const int size = draw.integer(1, 6);
      filter.push_back(size);
      op.window.strides[axis] = draw.integer(1, 3);
      op.window.before[axis] = draw.integer(0, size);
      op.window.after[axis] = draw.integer(0, 1);
      op.extra[axis] = draw.integer(0, 3);
    }
    image.push_back(draw.integer(1, 20));
    filter.push_back(image.back());
    Network network;
    const Value y = add_weighted(draw, network, op, network.input("x", draw.type(GetParam(), image)), filter);
    network.output("y", draw.one_in(2) ? y : network.add(Binary{}, {network.input("z", network.type(y)), y}));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, ElementwiseNodesAfterAChain) {
  for_each_draw(60, [](Draw& draw) {
    using Kind = Binary::Kind;
    Network network;
    std::vector<Tensor> inputs;
    const Shape shape{2, draw.integer(1, 20), draw.integer(1, 20), draw.integer(2, 40)};
    // The batches differ only when it runs, so the nodes then cannot work in place.
    const auto add_input = [&] {
      TensorType type = draw.type(GetParam(), shape);
      type.shape[0] = draw.one_in(4) ? 1 : 2;
      inputs.push_back(draw.tensor(type));
      type.shape[0] = unknown;
      return network.input("x", type);
    };
    Value x = add_pointwise(draw, network, add_input(), shape[3]);
    for (int nodes = draw.integer(1, 3); nodes > 0; --nodes) {
      const Value other =
          draw.one_in(2)
              ? add_input()
              : network.constant(draw.tensor(draw.type(GetParam(), {draw.pick<Index>({1, shape[3]})})));
      x = network.add(Binary{draw.pick({Kind::Add, Kind::Sub, Kind::Mul,
                                        GetParam() == DataType::Int16 ? Kind::Max : Kind::Prelu})},
                      draw.one_in(2) ? std::vector{x, other} : std::vector{other, x}, draw.type(GetParam()));
      if (draw.one_in(3)) x = network.add(Unary{Unary::Kind::LeakyRelu, 0.1F}, {x});
    }
    network.output("y", x);
    expect_engines_agree(network, inputs, GetParam() != DataType::Int16);
  });
}

TEST_P(RandomLayers, ProductsOfRunTimeMatrices) {
  for_each_draw(40, [](Draw& draw) {
    const Index rows = draw.integer(1, draw.one_in(8) ? 400 : 30);
    const Index depth = draw.integer(1, rows < 30 && draw.one_in(4) ? 700 : 70);
    const Index columns = draw.pick({32, draw.integer(1, 100)});
    const MatMul op{draw.one_in(2), draw.one_in(2),
                    draw.pick({RoundingRule::TiesAway, RoundingRule::TiesToEven})};
    const auto shape = [&](Index first, Index second, bool transposed) {
      return Shape{draw.pick({1, 2}), transposed ? second : first, transposed ? first : second};
    };
    Network network;
    const Value a = network.input("a", draw.type(GetParam(), shape(rows, depth, op.transpose_a)));
    const Value b = network.input("b", draw.type(GetParam(), shape(depth, columns, op.transpose_b)));
    network.output("y", network.add(op, {a, b}, draw.type(GetParam(), Shape::any(), 5)));
    const Value weights = network.input("w", draw.type(GetParam(), {columns, depth}));
    const Value bias =
        network.input("c", {GetParam() == DataType::Float32 ? GetParam() : DataType::Int32, {columns}});
    network.output("z", network.add(FullyConnected{draw.activation()}, {a, weights, bias},
                                    draw.type(GetParam(), Shape::any(), 5)));
    expect_engines_agree(network, draw.inputs(network), GetParam() != DataType::Int16);
  });
}

TEST(ByteLayers, DoNotOverflowOnTheLargestInputs) {
  constexpr Index depth = 64;
  for (int weight = -128; weight < 128; ++weight) {
    Network network;
    const Value x = network.input("x", {DataType::UInt8, {8, depth}, {1, 0}});
    const Value weights = network.constant(
        Tensor::of({16, depth}, std::vector(16 * depth, static_cast<std::int8_t>(weight)), {1, 0}));
    // Each step of the result is one of the weight.
    network.output("y", network.add(FullyConnected{}, {x, weights},
                                    TensorType{DataType::UInt8, Shape::any(), {255 * depth, 128}}));
    const Tensor full = Tensor::of({8, depth}, std::vector<std::uint8_t>(8 * depth, 255), {1, 0});
    EXPECT_EQ(elements<std::uint8_t>(Tensor{Runner{Program{network}}.run(std::array{full.view()})[0]}),
              std::vector(Index{8} * 16, static_cast<std::uint8_t>(128 + weight)));
    expect_engines_agree(network, {full});
  }
}

TEST(SparseLayers, Agree) {
  for_each_draw(30, [](Draw& draw) {
    Network network;
    Value x =
        network.input("x", {DataType::Float32,
                            {draw.integer(1, 2), draw.integer(1, 9),
                             draw.pick({draw.integer(1, 9), draw.integer(1, 110)}), draw.integer(30, 90)}});
    for (int layers = draw.integer(1, 2); layers > 0; --layers) {
      if (draw.one_in(2)) x = add_depthwise(draw, network, x);
      const Shape filter{draw.integer(30, 90), 1, 1, network.type(x).shape.back()};
      std::vector<float> weights = elements<float>(draw.tensor({DataType::Float32, filter}));
      for (float& weight : weights) weight = draw.one_in(8) ? weight / 4 : 0;
      const Value bias =
          draw.one_in(3) ? Value{} : network.constant(draw.tensor({DataType::Float32, {filter[0]}}));
      x = network.add(Conv{.activation = draw.activation()},
                      {x, network.constant(Tensor::of(filter, weights)), bias});
    }
    network.output("y", x);
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST(LongLayers, CanBeCancelledHalfway) {
  const auto zeros = [](const Shape& shape) { return Tensor::zeros({DataType::Float32, shape}); };
  for (const auto& [op, image, second] : std::vector<std::tuple<Op, Tensor, std::optional<Tensor>>>{
           {Conv{{.padding = Padding::Same}}, zeros({1, 192, 192, 8}), zeros({8, 32, 32, 8})},
           {Pool{.size{32, 32}, .window{.padding = Padding::Same}}, zeros({1, 128, 128, 8}), {}},
           {MatMul{}, zeros({1024, 1024}), zeros({1024, 1024})}}) {
    Network network;
    std::vector inputs{network.input("x", image.type())};
    if (second) inputs.push_back(network.constant(*second));
    network.output("y", network.add(op, inputs));
    int checks = 0;
    EXPECT_THROW(Runner{Program{network}}.run(std::array{image.view()}, {},
                                              {.should_stop = [&] { return ++checks > 1; }}),
                 Interrupted)
        << name_of(op);
  }
}

TEST(HybridLayers, Agree) {
  for_each_draw(60, [](Draw& draw) {
    Network network;
    const Index channels = draw.integer(1, 40);
    const Value x = network.input(
        "x", {DataType::Float32, {draw.integer(1, 3), draw.integer(1, 12), draw.integer(1, 12), channels}});
    const int size = draw.pick({1, 3, 3, 4});
    const Shape filter =
        draw.one_in(3) ? Shape{channels, size, size, 1} : Shape{draw.integer(1, 40), size, size, channels};
    std::vector<float> scales(filter[0]);
    for (float& scale : scales) scale = draw.scale(1e-3F, 1e-2F);
    const Conv op{draw_window(draw, size, true), draw.activation(), Layout::ChannelsLast, draw.one_in(2)};
    network.output("y", network.add(op, {x,
                                         network.constant(draw.weights(
                                             {DataType::Int8, filter, Quantization::per_channel(scales, 0)})),
                                         network.constant(draw.tensor({DataType::Float32, {filter[0]}}))}));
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

TEST(RealLayers, DepthwiseReadsLongRowsOfWholeVectorsInPlace) {
  for_each_draw(100, [](Draw& draw) {
    Network network;
    const Shape image{draw.integer(1, 2), draw.integer(1, 7), draw.integer(14, 45), draw.pick({8, 16, 48})};
    const int size = draw.pick({3, 5});
    const Conv conv{draw_window(draw, size, false), draw.activation()};
    network.output("y", add_weighted(draw, network, conv, network.input("x", {DataType::Float32, image}),
                                     {image[3], size, size, 1}));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST(RealLayers, ShortcutsWithFewerChannelsAgree) {
  for_each_draw(100, [](Draw& draw) {
    Network network;
    const Value x = network.input(
        "x", {DataType::Float32,
              {draw.integer(1, 2), draw.integer(1, 40), draw.integer(1, 40), draw.integer(1, 35)}});
    const int before = draw.pick({0, 0, 0, 1});
    const int after = draw.integer(1, 20);
    const Value wide = network.add(Pad{}, {x, network.integers({0, 0, 0, 0, 0, 0, before, after})});
    const Value y = add_pointwise(draw, network, x, network.type(wide).shape.back());
    const Binary op{draw.pick({Binary::Kind::Add, Binary::Kind::Add, Binary::Kind::Mul}), draw.activation()};
    network.output("y", network.add(op, draw.one_in(2) ? std::vector{y, wide} : std::vector{wide, y}));
    if (draw.one_in(6)) network.output("wide", wide);
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomLayers, FullyConnected) {
  for_each_draw(60, [](Draw& draw) {
    Network network;
    const Shape shape{draw.pick({1, draw.integer(1, 100)}), draw.integer(1, draw.one_in(8) ? 1500 : 150)};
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
    const Value filter = network.constant(
        draw.tensor(GetParam() == DataType::Int16 ? TensorType{DataType::Int8, {4, 3, 2, 3}, {1e-3F, 0}}
                                                  : draw.type(GetParam(), {4, 3, 2, 3}, 1e-3F)));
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
    // A small int16 clamp gets no table.
    expect_engines_agree(network, {draw.tensor(type)}, GetParam() != DataType::Int16);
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
