#include "support/running.h"

namespace gannet::test {
namespace {

Value zeros(Network& network, const Shape& shape) {
  return network.constant(Tensor::zeros({DataType::Float32, shape}));
}

TEST(Network, InfersWhatItCanOfOpenShapes) {
  Network network;
  const Value image = network.input("image", {DataType::Float32, {unknown, 9, unknown, 4}});
  const Value conv =
      network.add(Conv{{.strides{2, 2}, .dilations{2, 1}}}, {image, zeros(network, {6, 3, 3, 2})});
  EXPECT_EQ(to_string(network.type(conv).shape), "[?,3,?,6]");
  EXPECT_EQ(to_string(network.type(network.add(Binary{}, {conv, zeros(network, {5, 1})})).shape),
            "[?,3,5,6]");
  const Value sizes = network.input("sizes", {DataType::Int32, {2}});
  EXPECT_EQ(to_string(network.type(network.add(Reshape{}, {conv, sizes})).shape), "[?,?]");
}

TEST(Network, ChecksAndMergesADeclaredShape) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {unknown, 3}});
  EXPECT_EQ(network.type(network.add(Softmax{}, {x}, TensorType{DataType::Float32, {2, unknown}})).shape,
            (Shape{2, 3}));
  EXPECT_THAT(([&] { network.add(Softmax{}, {x}, TensorType{DataType::Float32, {2, 4}}); }),
              fails_with("the result has shape [?,3], but was declared as [2,4]"));
}

TEST(Network, AnErrorNamesTheNodeAndLeavesNoTrace) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 30, 2, 2}});
  EXPECT_THAT(([&] { network.add(DepthToSpace{2, Layout::ChannelsFirst}, {x}, {}, "shuffle"); }),
              fails_with("node 0 'shuffle' (DepthToSpace): 30 channels do not fill tiles of 4 pixels"));
  EXPECT_EQ(network.graph().values.size(), 1);
  EXPECT_TRUE(network.graph().nodes.empty());
}

TEST(Network, RefusesBadNodes) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {1, 4, 4, 3}});
  const Value raw = network.input("raw", {DataType::Int8, {1, 4, 4, 3}});
  const auto refuses = [&](const Op& op, const std::vector<Value>& inputs, const std::string& cause) {
    EXPECT_THAT([&] { network.add(op, inputs); }, fails_with(cause));
  };
  refuses(Conv{}, {x}, "needs 2 inputs, but got 1");
  refuses(Conv{}, {x, {}}, "input 1 is absent");
  refuses(Conv{}, {x, Value{99}}, "value 99 is not of this network");
  refuses(Conv{}, {x, zeros(network, {2, 1, 1, 2})}, "3 channels do not split into groups of the filter's 2");
  refuses(Conv{}, {x, zeros(network, {2, 5, 1, 3})}, "a window that spans 5 does not fit in 4 elements");
  refuses(Conv{}, {x, zeros(network, {2, 1, 1, 3}), zeros(network, {3})}, "the bias must have 2 elements");
  refuses(Conv{{.before{-1}}}, {x, zeros(network, {2, 1, 1, 3})}, "padding cannot be negative");
  refuses(Pool{.window{.before{1}}}, {x}, "a window lies wholly in the padding");
  refuses(Softmax{}, {raw}, "the input needs one scale and zero point");
  refuses(Binary{}, {x, raw}, "the second input must be float32, but is int8");
  refuses(Binary{}, {x, zeros(network, {2})}, "shapes [1,4,4,3] and [2] do not broadcast");
  refuses(Reshape{}, {x, network.integers({5, -1})}, "cannot reshape [1,4,4,3] to [5,?]");
  refuses(Transpose{}, {x, network.integers({0, 1, 1, 2})}, "is not an order of 4 axes");
  refuses(Resize{}, {x, network.integers({1 << 20, 1 << 20})}, "over the limit");
}

TEST(Tensor, ChecksItsSizeTypeAndScales) {
  EXPECT_THAT(([] { Tensor::of<float>({2, 2}, {1, 2, 3}); }),
              fails_with("float32[2,2] takes 16 bytes, but has 12"));
  EXPECT_THAT([] { Tensor::of<float>({1}, {1}).as<int>(); }, fails_with("holds float32, not int32"));
  EXPECT_THAT(([] { Tensor::of<std::int8_t>({1}, {1}, {1, 128}); }),
              fails_with("zero point 128 does not fit int8"));
  EXPECT_THAT(([] { Tensor::of<std::int8_t>({1}, {1}, Quantization::per_channel({1, 2}, 0)); }),
              fails_with("axis 0 of [1] has 2 scales"));
}

TEST(Network, RefusesScalesThatKernelsCannotUse) {
  Network network;
  const auto stored = [&](DataType type, const Shape& shape, float scale = 1) {
    return network.constant(Tensor::zeros({type, shape, {scale, 0}}));
  };
  const std::vector detected{zeros(network, {1, 1, 4}), stored(DataType::Int16, {1, 1, 1}),
                             zeros(network, {1, 4})};
  EXPECT_THAT([&] { network.add_node(DetectionPostProcess{}, detected); },
              fails_with("input 1 cannot be int16"));

  const Value byte = stored(DataType::Int8, {1, 1});
  const TensorType joined{DataType::Int8, {2, 1}, Quantization::per_channel({1, 2}, 0)};
  EXPECT_THAT(([&] { network.add(Concat{}, {byte, byte}, joined); }),
              fails_with("the result needs one scale"));

  std::vector<Value> cell(Lstm::norm_weights);
  std::fill_n(cell.begin(), int{Lstm::peepholes}, byte);
  std::fill_n(cell.begin() + Lstm::biases, int{Lstm::gate_count}, stored(DataType::Int32, {1}));
  cell[Lstm::output_state] = byte;
  cell[Lstm::cell_state] = stored(DataType::Int16, {1, 1}, 0x1p-11F);
  Lstm lstm;
  lstm.hidden.scales = {1};
  EXPECT_THAT([&] { network.add_node(lstm, cell); },
              fails_with("the cell's output: 1 scales have 0 zero points"));
}

TEST(Network, FindsEachStateAmongOtherValues) {
  Network network;
  std::vector<std::pair<Value, Value>> pairs;
  for (int i = 0; i < 5; ++i) {
    const Value next = zeros(network, {1});
    pairs.emplace_back(network.state("state", Tensor::of<float>({1}, {0})), next);
  }
  for (const auto& [state, next] : pairs) network.update(state, next);
  for (std::size_t i = 0; i < pairs.size(); ++i) EXPECT_EQ(network.graph().states[i].next, pairs[i].second);
  EXPECT_THAT(([&] { network.update(pairs[2].second, pairs[2].first); }),
              fails_with("value 4 is not a state variable"));
}

TEST(Network, AStateKeepsItsScale) {
  Network network;
  const auto zero = [](const Quantization& quantization) {
    return Tensor::zeros({DataType::Int16, {1}, quantization});
  };
  const Value state = network.state("cell", zero({0.5F, 0}));
  for (const Quantization& other : {Quantization{0.25F, 0}, Quantization{0.5F, 1}})
    EXPECT_THAT(([&] { network.update(state, network.constant(zero(other))); }), fails_with("cannot become"));
  EXPECT_NO_THROW(network.update(state, network.constant(zero({0.5F, 0}))));
  EXPECT_NO_THROW(network.update(network.state("unscaled", zero({})), state));
}

}  // namespace
}  // namespace gannet::test
