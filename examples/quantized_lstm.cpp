// The 16-bit quantized LSTM, with its states as inputs and outputs.
#include <gannet/gannet.h>

#include <iostream>
#include <vector>

int main() try {
  using namespace gannet;
  const TensorType bytes{DataType::UInt8, {1, 2}, {1.0F / 128, 128}};
  const TensorType cells{DataType::Int16, {1, 2}, {1.0F / 2048, 0}};
  const Quantization weight_scale{1.0F / 64, 128};

  // INetwork::Create, AddInputLayer and AddQuantizedLstmLayer
  Network network;
  std::vector<Value> operands(Lstm::input_count);
  operands[Lstm::input] = network.input("input", bytes);
  operands[Lstm::cell_state] = network.input("cell", cells);
  operands[Lstm::output_state] = network.input("hidden", bytes);
  const Value identity =
      network.constant(Tensor::of<std::uint8_t>({2, 2}, {192, 128, 128, 192}, weight_scale));
  for (std::size_t gate = 0; gate < Lstm::gate_count; ++gate) {
    operands[Lstm::input_weights + gate] = operands[Lstm::recurrent_weights + gate] = identity;
    operands[Lstm::biases + gate] = network.integers({0, 0});
  }
  const std::vector<Value> results = network.add_node(Lstm{}, operands);
  network.output("cell", results[2]);
  network.output("hidden", results[1]);

  // Optimize and LoadNetwork
  Runner runner{Program{network, {.backends = {"CpuAcc", "CpuRef"}}}};

  // EnqueueWorkload. A run's results can be the next one's inputs.
  const std::vector<std::uint8_t> input{192, 64};
  const std::vector<std::int16_t> no_cell{0, 0};
  const std::vector<std::uint8_t> no_hidden{128, 128};
  TensorView cell{{1, 2}, no_cell};
  TensorView hidden{{1, 2}, no_hidden};
  for (int step = 0; step < 2; ++step) {
    const std::span<const TensorView> outputs = runner.run({TensorView{{1, 2}, input}, cell, hidden});
    cell = outputs[0];
    hidden = outputs[1];
    for (const int stored : hidden.as<std::uint8_t>()) std::cout << stored << ' ';
  }
  std::cout << '\n';
} catch (const gannet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
