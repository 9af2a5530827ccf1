#include "adapters/nnapi/converters.h"
#include "graph/compose.h"

namespace gannet::nnapi {
namespace {

std::vector<TensorType> types_from(const Translation& source, std::size_t first) {
  std::vector<TensorType> types;
  for (std::size_t i = first; i < source.input_count(); ++i) types.push_back(source.type(i));
  return types;
}

/// The model at input `index`, translated for arguments of `types`.
Network translate(const Translation& source, std::size_t index, const std::vector<TensorType>& types) {
  const std::shared_ptr<const Model>& model = source.operand(index).subgraph;
  require(model != nullptr, "input {} has no model", index);
  std::vector<InputFact> inputs;
  for (const TensorType& type : types) inputs.push_back({type});
  return Scope{*model, inputs, &source.scope()}.finish();
}

void convert_if(Translation& source) {
  const std::vector<TensorType> types = types_from(source, 3);
  const If op{translate(source, 1, types).as_subgraph(), translate(source, 2, types).as_subgraph()};
  require(op.results() == source.output_count(), "it has {} outputs, but its models have {}",
          source.output_count(), op.results());
  std::vector<Value> inputs = source.inputs(2, types.size() + 1);
  inputs[0] = source.input(0);
  source.bind_outputs(source.network().add_node(op, inputs));
}

/// The body returns only the arguments that it changes, which come first. Some of those are the outputs.
void convert_while(Translation& source) {
  std::vector<TensorType> types = types_from(source, 2);
  const Subgraph body = settle_loop_body(types, [&] {
    Network network = translate(source, 1, types);
    const Graph& graph = network.graph();
    require(source.output_count() <= graph.outputs.size(), "it has more outputs than its body");
    while (graph.outputs.size() < graph.inputs.size())
      network.output("unchanged", graph.inputs[graph.outputs.size()].value);
    return network;
  });
  source.bind_outputs(source.network().add_node(While{translate(source, 0, types).as_subgraph(), body},
                                                source.inputs(2, types.size())));
}

constexpr Converter control_table[] = {
    {ANEURALNETWORKS_IF, "*", "BMM?*+>*+", convert_if},
    {ANEURALNETWORKS_WHILE, "*", "MM*+>*+", convert_while},
};

}  // namespace

std::span<const Converter> control_converters() { return control_table; }

}  // namespace gannet::nnapi
