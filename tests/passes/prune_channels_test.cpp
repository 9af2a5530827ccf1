#include <cstring>

#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

/// The channels that the first node is left with.
Index first_width(const Network& network) {
  return Program{network, {.backends = {"CpuRef"}}}.placements()[0].results[0].shape.back();
}

/// With zero for each weight that reads a channel past the first `read`, but for the last channel.
Tensor reading_only(Index read, const Tensor& weights) {
  const TensorType& type = weights.type();
  const std::size_t size = size_of(type.data_type);
  std::vector bytes(weights.view().bytes.begin(), weights.view().bytes.end());
  for (Index i = 0; i < type.shape.count(); ++i) {
    if (i % type.shape.back() >= read && (i + 1) % type.shape.back() != 0)
      std::memset(&bytes[i * size], type.quantization.zero_point(), size);
  }
  return {type, bytes};
}

TEST(PruneChannels, DropsThoseThatNoWeightReads) {
  for_each_draw(60, [](Draw& draw) {
    const DataType type = draw.pick({DataType::Float32, DataType::Int8, DataType::UInt8});
    const Index channels = draw.integer(3, 40);
    const Index read = draw.integer(0, static_cast<int>(channels) - 2);
    Network network;
    Value x = network.input("x", draw.type(type, {1, 6, 7, 5}));
    x = add_weighted(draw, network, Conv{.activation = draw.activation()}, x, {channels, 1, 1, 5});
    if (draw.one_in(2))
      x = add_weighted(draw, network, Conv{{.padding = Padding::Same}, draw.activation()}, x,
                       {channels, 3, 3, 1});
    if (draw.one_in(2)) x = network.add(Pool{.size = {2, 2}}, {x});
    const bool is_output = draw.one_in(5);
    if (is_output) network.output("inner", x);
    const bool is_dense = draw.one_in(2);
    const Tensor weights =
        draw.tensor(draw.type(type, is_dense ? Shape{40, channels} : Shape{9, 2, 2, channels}, 1e-3F));
    network.output("y", network.add(is_dense ? Op{FullyConnected{}} : Op{Conv{}},
                                    {x, network.constant(reading_only(read, weights))}, draw.type(type)));
    EXPECT_EQ(first_width(network), is_output ? channels : std::max<Index>(read + 1, 2));
    expect_engines_agree(network, draw.inputs(network));
  });
}

TEST(PruneChannels, DropsADecayedWeightOnlyIfItsChannelIsNotHuge) {
  for (const auto& [gain, width, sum] : {std::tuple{1.0F, 2, 5.0F}, std::tuple{1e30F, 3, 12.0F}}) {
    Network network;
    const Value x = network.input("x", {DataType::Float32, {1, 1}});
    const Value hidden =
        network.add(FullyConnected{}, {x, network.constant(Tensor::of<float>({3, 1}, {1, gain, 1}))});
    network.output("y", network.add(FullyConnected{},
                                    {hidden, network.constant(Tensor::of<float>({1, 3}, {2, 7e-30F, 3}))}));
    EXPECT_EQ(first_width(network), width);
    Runner runner{Program{network}};
    EXPECT_NEAR(run(runner, {Tensor::of<float>({1, 1}, {1})})[0].as<float>()[0], sum, 1e-5);
  }
}

TEST(PruneChannels, KeepsADecayedWeightThatIsAllOfASum) {
  Network network;
  Value x = network.input("x", {DataType::Float32, {1, 1}});
  for (const Tensor& weights :
       {Tensor::of<float>({3, 1}, {1, 1, 1}), Tensor::of<float>({2, 3}, {1, 1, 0, 0, 0, 1e-25F}),
        Tensor::of<float>({1, 2}, {0, 1e25F})})
    x = network.add(FullyConnected{}, {x, network.constant(weights)});
  network.output("y", x);
  Runner runner{Program{network}};
  EXPECT_NEAR(run(runner, {Tensor::of<float>({1, 1}, {1})})[0].as<float>()[0], 1, 1e-5);
}

}  // namespace
}  // namespace gannet::test
