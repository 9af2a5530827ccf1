// Seeded random graphs that branch and join, on every engine, with the passes on and off.
#include "core/type_switch.h"
#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

/// Adds a node that reads the image `x`, and perhaps `other`.
Value add_any_node(Draw& draw, Network& network, Value x, Value other) {
  const TensorType type = network.type(x);
  const Shape& shape = type.shape;
  const TensorType result = draw.type(type.data_type);
  const Value twin = network.type(other).shape == shape ? other : x;
  const auto conv = [&](int size, Index outputs, Index depth) {
    return add_weighted(draw, network, Conv{draw_window(draw, size, true), draw.activation()}, x,
                        {outputs, size, size, depth});
  };
  switch (draw.integer(0, 12)) {
    case 0: return conv(3, draw.integer(1, 20), shape[3]);
    case 1: return conv(1, draw.integer(1, 24), shape[3]);
    case 2: return conv(draw.pick({3, 5}), shape[3], 1);
    case 3:
      return network.add(
          Pool{draw.pick({Pool::Kind::Max, Pool::Kind::Average}), {2, 2}, draw_window(draw, 2, false)}, {x});
    case 4: return network.add(Binary{draw.pick({Binary::Kind::Add, Binary::Kind::Sub})}, {x, twin}, result);
    case 5:
      return network.add(
          Binary{Binary::Kind::Mul},
          {x, network.constant(draw.tensor(draw.type(type.data_type, {draw.pick<Index>({1, shape[3]})})))},
          result);
    case 6:
      return network.add(
          Unary{draw.pick({Unary::Kind::HardSwish, Unary::Kind::LeakyRelu, Unary::Kind::Tanh}), 0.2F}, {x},
          result);
    case 7:
      return network.add(Clamp{draw.activation()}, {x},
                         draw.one_in(2) ? std::optional{result} : std::nullopt);
    case 8: return network.add(Pad{}, {x, network.integers({0, 0, 1, 0, 0, 2, 0, draw.integer(0, 1)})});
    case 9:
      return network.add(Transpose{},
                         {x, network.integers(draw.pick<std::vector<int>>({{0, 3, 1, 2}, {0, 2, 3, 1}}))});
    case 10: return network.add(Concat{draw.integer(1, 3)}, {x, twin}, result);
    case 11:
      return network.add(Resize{draw.pick({Resize::Kind::Nearest, Resize::Kind::Bilinear})},
                         {x, network.integers({draw.integer(1, 12), draw.integer(1, 12)})});
    default:
      return network.add(Reduce{Reduce::Kind::Mean, true}, {x, network.integers({draw.integer(1, 3)})},
                         result);
  }
}

TEST(RandomGraphs, Agree) {
  for_each_draw(200, [](Draw& draw) {
    Network network;
    const DataType type = draw.pick({DataType::Float32, DataType::Int8, DataType::UInt8});
    std::vector values{network.input("x", draw.type(type, {draw.integer(1, 2), draw.integer(1, 12),
                                                           draw.integer(1, 12), draw.integer(1, 18)}))};
    const auto recent = [&] {
      return values[values.size() - std::min<std::size_t>(values.size(), draw.pick({1, 1, 1, 2, 3}))];
    };
    for (int nodes = draw.integer(3, 12); nodes > 0; --nodes) {
      const Value first = recent();
      values.push_back(add_any_node(draw, network, first, recent()));
      if (nodes == 1 || draw.one_in(6)) network.output("y", values.back());
    }
    const std::vector<Tensor> inputs = draw.inputs(network);
    expect_engines_agree(network, inputs);
    for (const Engine& engine : every_engine()) {
      Runner unoptimized{engine.compile(network, false)};
      expect_same(run(unoptimized, inputs), run_plainly(network, inputs));
    }
  });
}

}  // namespace
}  // namespace gannet::test
