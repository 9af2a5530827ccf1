// Seeded random operators without weights: every engine must agree with the plain reference.
#include "core/type_switch.h"
#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

class RandomOperators : public testing::TestWithParam<DataType> {
 protected:
  /// Checks `op` on one random input of this shape, with any constant inputs after it.
  static void check(Draw& draw, const Op& op, const Shape& shape, const std::vector<int>& constant = {},
                    const std::optional<TensorType>& result = {}) {
    Network network;
    std::vector<Value> inputs{network.input("x", draw.type(GetParam(), shape))};
    if (!constant.empty()) inputs.push_back(network.integers(constant));
    network.output("y", network.add(op, inputs, result));
    expect_engines_agree(network, draw.inputs(network));
  }

  static Shape draw_image(Draw& draw) {
    return {draw.integer(1, 2), draw.integer(1, 12), draw.integer(1, 12),
            draw.pick({1, 3, draw.integer(1, 140)})};
  }
};

INSTANTIATE_TEST_SUITE_P(Of, RandomOperators,
                         testing::Values(DataType::Float32, DataType::Int8, DataType::UInt8, DataType::Int16),
                         [](const auto& info) { return std::string{to_string(info.param)}; });

TEST_P(RandomOperators, Pool) {
  for_each_draw(60, [](Draw& draw) {
    const int size = draw.integer(1, 5);
    const Pool::Kind kind = draw.pick({Pool::Kind::Max, Pool::Kind::Average});
    check(draw, Pool{kind, {size, size}, draw_window(draw, size, false), draw.activation()},
          draw_image(draw));
  });
}

TEST_P(RandomOperators, Resize) {
  for_each_draw(60, [](Draw& draw) {
    const int rule = draw.integer(0, 2);
    const Resize resize{draw.pick({Resize::Kind::Nearest, Resize::Kind::Bilinear}), rule == 1, rule == 2};
    check(draw, resize, draw_image(draw), {draw.integer(1, 40), draw.integer(1, 40)});
  });
}

TEST_P(RandomOperators, Reduce) {
  for_each_draw(60, [](Draw& draw) {
    const Reduce reduce{
        draw.pick({Reduce::Kind::Mean, Reduce::Kind::Sum, Reduce::Kind::Max, Reduce::Kind::Min}),
        draw.one_in(2)};
    check(draw, reduce, draw_image(draw), draw.pick<std::vector<int>>({{1, 2}, {-1}, {0}, {2, 3, 2}, {0, 2}}),
          draw.type(GetParam()));
  });
}

TEST_P(RandomOperators, Softmax) {
  for_each_draw(40, [](Draw& draw) {
    TensorType result{GetParam()};
    if (is_byte(GetParam())) result.quantization = {1.0F / 256, GetParam() == DataType::Int8 ? -128 : 0};
    if (GetParam() == DataType::Int16) result.quantization = {1.0F / 32768, 0};
    const bool logarithm = GetParam() != DataType::Int16 && draw.one_in(2);
    if (logarithm && result.is_quantized())
      result.quantization = {1.0F / 16, result.quantization.zero_point() + 255};
    check(draw, Softmax{draw.scale(0.1F, 30), logarithm},
          draw.one_in(8) ? Shape{draw.integer(1, 70000)}
                         : Shape{draw.integer(1, 40), draw.integer(1, draw.pick({20, 300, 2000}))},
          {}, result);
  });
}

TEST_P(RandomOperators, L2Normalize) {
  if (!is_byte(GetParam())) GTEST_SKIP() << "RandomNorms has floats, and int16 is not defined";
  for_each_draw(30, [](Draw& draw) {
    check(draw, L2Normalize{}, draw.one_in(8) ? Shape{draw.integer(1, 70000)} : draw_image(draw), {},
          TensorType{GetParam(), Shape::any(), {1.0F / 128, GetParam() == DataType::Int8 ? 0 : 128}});
  });
}

TEST_P(RandomOperators, Functions) {
  for_each_draw(GetParam() == DataType::Int16 ? 4 : 100, [](Draw& draw) {
    using enum Unary::Kind;
    Unary::Kind kind = is_byte(GetParam()) ? draw.pick({HardSwish, LeakyRelu, Logistic, Tanh}) : LeakyRelu;
    if (GetParam() == DataType::Float32) {
      kind = draw.pick({Abs,  Exp,      HardSwish, LeakyRelu, Log,      Logistic, Neg, Rsqrt,
                        Sqrt, Tanh,     Elu,       Floor,     Sin,      Ceil,     Cos, Erf,
                        Gelu, GeluTanh, Round,     Sign,      Softplus, Swish});
    }
    const Shape shape = GetParam() == DataType::Int16 ? Shape{70, 71} : draw.shape(2, 40);
    check(draw, Unary{kind, 0.2F}, shape, {}, draw.type(GetParam()));
    check(draw, Clamp{draw.activation()}, shape, {}, draw.type(GetParam()));
  });
}

TEST_P(RandomOperators, Convert) {
  for_each_draw(30, [](Draw& draw) {
    const DataType other = draw.pick({DataType::Int8, DataType::UInt8,
                                      GetParam() == DataType::Float32 ? DataType::Int16 : DataType::Float32});
    check(draw, Convert{}, draw.shape(2, 40), {}, draw.type(other));
    check(draw, Cast{draw.pick({other, DataType::Int32})}, draw.shape(2, 40));
  });
}

TEST(Quantizing, IsExactNextToEveryTie) {
  for_each_draw(30, [](Draw& draw) {
    const float scale = draw.one_in(4) ? draw.scale(1e-35F, 1e35F) : draw.scale(1e-3F, 10);
    std::vector<float> values;
    for (int step = -256; step < 256; ++step) {
      float value = (static_cast<float>(step) + 0.5F) * scale;
      for (int ulps = draw.integer(0, 3); ulps > 0; --ulps)
        value = std::nextafter(value, draw.pick({0.0F, 2 * value}));
      // Each is alone in its vector, so that no other sends it the long way.
      values.resize(values.size() + 16);
      values.push_back(value);
    }
    Network network;
    const Tensor x = Tensor::of({std::ssize(values)}, values);
    network.output("y",
                   network.add(Convert{draw.pick({RoundingRule::TiesAway, RoundingRule::TiesToEven})},
                               {network.input("x", x.type())},
                               draw.type(draw.pick({DataType::Int8, DataType::UInt8}), Shape::any(), scale)));
    expect_engines_agree(network, {x});
  });
}

TEST_P(RandomOperators, ArgReduce) {
  for_each_draw(40, [](Draw& draw) {
    check(draw, ArgReduce{draw.one_in(2), draw.pick({DataType::Int32, DataType::Int64})}, draw_image(draw),
          {draw.integer(0, 3)});
  });
}

TEST_P(RandomOperators, Pad) {
  for_each_draw(30, [](Draw& draw) {
    std::vector<int> amounts(8);
    for (int& amount : amounts) amount = draw.pick({0, 0, draw.integer(1, 9)});
    check(draw, Pad{}, draw_image(draw), amounts);
  });
}

TEST_P(RandomOperators, Transpose) {
  for_each_draw(60, [](Draw& draw) {
    std::vector<int> order{0, 1, 2, 3};
    for (int i = 1; i < 4; ++i) std::swap(order[i], order[draw.integer(0, i)]);
    check(draw, Transpose{},
          {draw.integer(1, 3), draw.pick({3, draw.integer(1, 20)}), draw.integer(1, 40),
           draw.pick({3, draw.integer(1, 70)})},
          order);
  });
}

TEST_P(RandomOperators, Compare) {
  for_each_draw(30, [](Draw& draw) {
    Network network;
    const TensorType type = draw.type(GetParam(), draw_image(draw));
    const Value a = network.input("a", type);
    const Value b =
        draw.one_in(4)
            ? a
            : network.input("b", draw.type(GetParam(), draw.one_in(2) ? type.shape : Shape{type.shape[3]},
                                           is_byte(GetParam()) ? 0 : type.quantization.scale() * 256));
    network.output("y", network.add(Compare{static_cast<Compare::Kind>(draw.integer(0, 5))}, {a, b}));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST(RandomNorms, Agree) {
  for_each_draw(40, [](Draw& draw) {
    Network network;
    const Index depth = draw.integer(2, 100);
    const Value x = network.input("x", {DataType::Float32, {draw.integer(1, 9), depth}});
    const auto vector = [&] {
      return draw.one_in(3) ? Value{} : network.constant(draw.tensor({DataType::Float32, {depth}}));
    };
    network.output("layer", network.add(LayerNorm{1e-5F, draw.one_in(2)}, {x, vector(), vector()}));
    network.output("unit", network.add(L2Normalize{}, {x}));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST_P(RandomOperators, TreesOfElementwiseNodes) {
  for_each_draw(60, [](Draw& draw) {
    const Shape shape{2, draw.integer(1, 3), draw.integer(1, 40), draw.pick({1, 16, draw.integer(1, 300)})};
    const bool is_open = draw.one_in(3);
    Network network;
    std::vector<Tensor> inputs;
    const auto add_input = [&](int rank) {
      TensorType type = draw.type(GetParam(), Shape{std::span{shape.end() - rank, shape.end()}});
      // The batches differ only when it runs, so the nodes then cannot run together.
      if (rank == 4 && is_open && draw.one_in(4)) type.shape[0] = 1;
      inputs.push_back(draw.tensor(type));
      if (rank == 4 && is_open) type.shape[0] = unknown;
      return network.input("x", type);
    };
    const std::function<Value(int)> add_tree = [&](int depth) {
      if (depth == 0) return add_input(4);
      Value x = add_tree(depth - 1);
      if (draw.one_in(8)) network.output("inner", x);
      if (draw.one_in(3)) {
        const DataType other = GetParam() == DataType::Float32 ? DataType::Int8 : DataType::Float32;
        x = network.add(Convert{}, {network.add(Convert{}, {x}, draw.type(other))}, draw.type(GetParam()));
      }
      const Value y = draw.one_in(3) ? add_tree(depth - 1) : add_input(draw.integer(0, 4));
      return network.add(Binary{draw.pick({Binary::Kind::Sub, Binary::Kind::Mul}), draw.activation()},
                         draw.one_in(2) ? std::vector{x, y} : std::vector{y, x}, draw.type(GetParam()));
    };
    network.output("y", add_tree(draw.integer(2, 4)));
    expect_engines_agree(network, inputs);
  });
}

TEST_P(RandomOperators, Binary) {
  for_each_draw(200, [](Draw& draw) {
    using Kind = Binary::Kind;
    const Shape full = draw.one_in(10) ? Shape{300, 500} : draw_image(draw);
    const float common_scale = draw.scale(0.01F, 0.2F);
    const auto draw_type = [&](const Shape& shape) {
      return draw.type(
          GetParam(), shape,
          draw.pick({common_scale, 2 * common_scale, draw.scale(0.01F, 0.2F), draw.scale(1e-6F, 100)}));
    };
    const auto draw_operand = [&] {
      Shape shape = full;
      const bool broadcasts = draw.one_in(2);
      for (int axis = 0; broadcasts && axis < shape.rank(); ++axis)
        shape[axis] = draw.one_in(2) ? 1 : shape[axis];
      return draw_type(shape);
    };
    Network network;
    const Value a = network.input("a", draw_operand());
    const Value b =
        draw.one_in(3) ? network.constant(draw.tensor(draw_operand())) : network.input("b", draw_operand());
    Kind kind = draw.pick({Kind::Add, Kind::Add, Kind::Sub, Kind::Mul, Kind::Max, Kind::Min});
    if (GetParam() != DataType::Int16 && draw.one_in(4))
      kind = draw.pick({Kind::Prelu, Kind::SquaredDifference});
    if (GetParam() == DataType::Float32 && draw.one_in(5)) kind = draw.pick({Kind::Div, Kind::Pow});
    network.output("y", network.add(Binary{kind, draw.activation()}, {a, b}, draw_type(Shape::any())));
    expect_engines_agree(network, draw.inputs(network));
  });
}

}  // namespace
}  // namespace gannet::test
