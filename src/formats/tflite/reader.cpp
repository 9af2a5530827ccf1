#include "formats/tflite/reader.h"

#include <algorithm>

#include "formats/tflite/scope.h"

namespace gannet::tflite {
namespace {

/// TFLite resets a variable tensor to its zero point if it is int8, and to stored zeros otherwise.
Tensor reset_value(const TensorType& type) {
  if (type.data_type != DataType::Int8) return Tensor::zeros(type);
  return Tensor::of(type.shape,
                    std::vector(type.shape.count(), static_cast<std::int8_t>(type.quantization.zero_point())),
                    type.quantization);
}

/// Makes a state variable of each variable tensor, in any subgraph, that is not an input.
void declare_variable_tensors(Scope& main) {
  const bool has_open_sizes = main.has_open_sizes();
  for (Index subgraph = 0; subgraph < static_cast<Index>(length_of(main.model().root().subgraphs()));
       ++subgraph) {
    const Scope scope{main.model(), subgraph, main.network()};
    const std::vector<Index> inputs = scope.inputs();
    for (Index index = 0; index < scope.tensor_count(); ++index) {
      const file::Tensor& tensor = scope.tensor(index);
      if (!tensor.is_variable() || std::ranges::count(inputs, index) != 0) continue;
      // Converters fix the batch of a state at 1 when they leave the input's open.
      Shape shape = open_shape_of(tensor);
      if (has_open_sizes && shape.rank() == 2 && shape[0] == 1) shape[0] = unknown;
      main.states[scope.variable_name(index)] =
          main.network().state(name_of(tensor), reset_value(type_of(tensor)), shape);
    }
  }
  main.variables = main.states;
}

}  // namespace

Network read(std::shared_ptr<const Buffer> bytes) {
  const Model model{std::move(bytes)};
  Network network;
  Scope main{model, 0, network};
  require_supported(model);
  for (const Index index : main.inputs()) {
    const file::Tensor& tensor = main.tensor(index);
    TensorType type = type_of(tensor);
    type.shape = open_shape_of(tensor);
    main.bind(index, network.input(name_of(tensor), type));
  }
  declare_variable_tensors(main);
  main.translate_operators();
  for (const Index index : main.outputs()) network.output(name_of(main.tensor(index)), main.value(index));
  for (const auto& [name, state] : main.states) network.update(state, main.variables.at(name));
  return network;
}

}  // namespace gannet::tflite
