// Builds a one-dimensional convolution with a ReLU, and runs it on a signal of any length.
#include <gannet/gannet.h>

#include <iostream>
#include <vector>

int main() try {
  using namespace gannet;

  Network network;
  const Value signal = network.input("signal", {DataType::Float32, {1, 2, unknown}});
  const Value filter = network.constant(Tensor::of<float>({1, 2, 3}, {1, 0, 0, 0, 2, -1.5}));
  const Conv conv{.window = {.before = {2}, .after = {2}},
                  .activation = Activation::relu(),
                  .layout = Layout::ChannelsFirst};
  network.output("filtered", network.add(conv, {signal, filter}));

  Runner runner{Program{network}};
  const std::vector<float> samples{5, -2, 2.5, 0, 1, -3, 3.2, 5, 2, 3};
  const TensorView filtered = runner.run({TensorView{{1, 2, 5}, samples}})[0];
  for (const float value : filtered.as<float>()) std::cout << value << ' ';
  std::cout << '\n';
} catch (const gannet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
