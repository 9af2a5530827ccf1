// Runs a model on standard input, call after call, and writes the outputs to standard output. It lets a test
// drive an emulated processor, for which there is no Python. An open size is 1.
#include <gannet/gannet.h>

#include <iostream>

int main(int /*argc*/, char** argv) try {
  using namespace gannet;
  Runner runner{compile_model(argv[1])};
  std::cout << cpu_isa() << '\n';
  while (std::cin.peek() != EOF) {
    std::vector<Tensor> tensors;
    std::vector<TensorView> inputs;
    for (auto [name, type, value] : runner.program().inputs()) {
      for (int axis = 0; axis < type.shape.rank(); ++axis) type.shape[axis] = std::abs(type.shape[axis]);
      std::string bytes(type.bytes(), '\0');
      std::cin.read(bytes.data(), std::ssize(bytes));
      inputs.push_back(tensors.emplace_back(type, std::as_bytes(std::span{bytes})).view());
    }
    for (const TensorView& output : runner.run(inputs))
      std::cout.write(reinterpret_cast<const char*>(output.bytes.data()), std::ssize(output.bytes));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
