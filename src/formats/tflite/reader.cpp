#include "formats/tflite/reader.h"

#include <algorithm>

#include "formats/tflite/scope.h"

namespace gannet::tflite {
namespace {

/// TFLite resets a variable tensor to its zero point if it is int8, and to stored zeros otherwise.
Tensor reset_value(const TensorType& type) {
  require(type.shape.is_known(), "a variable tensor needs a complete shape, but has {}", type.shape);
  if (type.data_type != DataType::Int8) return Tensor::zeros(type);
  return Tensor::of(type.shape,
                    std::vector(type.shape.count(), static_cast<std::int8_t>(type.quantization.zero_point())),
                    type.quantization);
}

/// Makes a state variable of each variable tensor, in any subgraph that may run, that is not an input.
void declare_variable_tensors(Scope& main) {
  const bool has_open_sizes = main.has_open_sizes();
  for (const Index subgraph : reachable_subgraphs(main.model(), main.subgraph())) {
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

/// A subgraph, with the name and tensor of each input and output.
struct Entry {
  Index subgraph = 0;
  std::vector<std::pair<std::string, Index>> inputs{}, outputs{};
};

Entry main_entry(const Model& model) {
  const file::Subgraph& main = entry_of(model.root().subgraphs(), 0, "subgraph");
  Entry entry;
  for (const auto& [ports, tensors] :
       {std::pair{&entry.inputs, main.inputs()}, {&entry.outputs, main.outputs()}}) {
    for (const Index index : numbers_of<Index>(tensors))
      ports->emplace_back(name_of(entry_of(main.tensors(), index, "tensor")), index);
  }
  return entry;
}

Entry signature_entry(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  for (const file::Signature* signature : tables_of(model.root().signatures())) {
    if (names.emplace_back(flatbuffers::GetString(signature->name())) != name) continue;
    Entry entry{signature->subgraph()};
    for (const auto& [ports, stored] :
         {std::pair{&entry.inputs, signature->inputs()}, {&entry.outputs, signature->outputs()}}) {
      for (const file::SignaturePort* port : tables_of(stored))
        ports->emplace_back(flatbuffers::GetString(port->name()), port->tensor());
    }
    return entry;
  }
  fail("there is no signature '{}'; the model has [{}]", name, fmt::join(names, ", "));
}

}  // namespace

Network read(const Model& model, const std::string& signature, std::span<const Shape> shapes) {
  const Entry entry = signature.empty() ? main_entry(model) : signature_entry(model, signature);
  require(shapes.empty() || shapes.size() == entry.inputs.size(),
          "the model has {} inputs, but got {} shapes", entry.inputs.size(), shapes.size());
  Network network;
  Scope main{model, entry.subgraph, network};
  require_supported(model, entry.subgraph);
  for (const auto& [name, index] : entry.inputs) {
    TensorType type = variable_type_of(main.tensor(index));
    type.shape = shapes.empty() ? open_shape_of(main.tensor(index)) : shapes[network.graph().inputs.size()];
    main.bind(index, network.input(name, type));
  }
  declare_variable_tensors(main);
  main.translate_operators();
  for (const auto& [name, index] : entry.outputs) network.output(name, main.value(index));
  for (const auto& [name, state] : main.states) network.update(state, main.variables.at(name));
  return network;
}

}  // namespace gannet::tflite
