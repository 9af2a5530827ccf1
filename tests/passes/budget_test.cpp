// A model with no large constants has 128 MiB to spend.
#include <algorithm>

#include "support/running.h"

namespace gannet::test {
namespace {

Index count_left(const Network& network, const std::string& op) {
  return std::ranges::count(operators_of(Program{network, {.backends = {"CpuRef"}}}), op);
}

TEST(CompileBudget, BoundsTheBytesThatAreFolded) {
  Network network;
  const Value one = network.constant(Tensor::of<float>({}, {1}));
  for (int i = 0; i < 40; ++i)
    network.output("y", network.add(Broadcast{}, {one, network.integers({1 << 20})}));
  EXPECT_EQ(count_left(network, "Broadcast"), 40 - 128 / 4);
}

TEST(CompileBudget, BoundsTheWorkOfOneNode) {
  Network network;
  const Value image = network.constant(Tensor::zeros({DataType::Float32, {1, 512, 512, 1}}));
  network.output("y", network.add(Pool{.size{512, 512}, .window{.padding = Padding::Same}}, {image}));
  EXPECT_EQ(count_left(network, "Pool"), 1);
}

TEST(CompileBudget, BoundsWideTablesButNotThoseOfBytes) {
  Network network;
  const Value wide = network.input("wide", {DataType::Int16, {4096}, {1, 0}});
  // Each table has 128 KiB.
  for (int i = 0; i < 1024 + 6; ++i) network.output("y", network.add(Clamp{Activation::relu()}, {wide}));
  network.output(
      "z", network.add(Clamp{Activation::relu()}, {network.input("bytes", {DataType::Int8, {9}, {1, 0}})}));
  EXPECT_EQ(count_left(network, "Clamp"), 6);
}

}  // namespace
}  // namespace gannet::test
