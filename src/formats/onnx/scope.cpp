#include "formats/onnx/scope.h"

#include "core/limits.h"
#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

std::string full_name(const NodeMessage& node) {
  return node.domain.empty() ? std::string{node.type} : fmt::format("{}.{}", node.domain, node.type);
}

const Converter* converter_for(const std::string& name) {
  static const std::map<Text, const Converter*> by_name = [] {
    std::map<Text, const Converter*> all;
    for (const auto family :
         {attention_converters(), control_converters(), indexing_converters(), layer_converters(),
          math_converters(), movement_converters(), quantized_converters(), recurrent_converters(),
          reduction_converters(), sampling_converters(), signal_converters()}) {
      for (const Converter& converter : family) all[converter.name] = &converter;
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : nullptr;
}

/// Adds the names that `graph` reads and does not define.
void add_free_names(const GraphMessage& graph, std::set<Text>& free) {
  std::set<Text> read;
  for (const Declaration& output : graph.outputs) read.insert(output.name);
  for (const NodeMessage& node : graph.nodes) {
    read.insert(node.inputs.begin(), node.inputs.end());
    for (const auto& [name, attribute] : node.attributes) {
      if (attribute.graph) add_free_names(*attribute.graph, read);
    }
  }
  for (const NodeMessage& node : graph.nodes) {
    for (const Text output : node.outputs) read.erase(output);
  }
  for (const Declaration& input : graph.inputs) read.erase(input.name);
  for (const auto& [name, tensor] : graph.initializers) read.erase(name);
  free.merge(read);
}

void call_function(const Translation& source, const FunctionMessage& function) {
  Attributes arguments = function.defaults;
  for (const auto& [name, attribute] : source.node().attributes) {
    if (const Attribute* given = source.attribute(name)) arguments[name] = *given;
  }
  Scope inner{source.scope(), function, arguments};
  for (std::size_t i = 0; i < function.body.inputs.size(); ++i)
    inner.bind(function.body.inputs[i].name, source.input(i));
  source.bind_outputs(inner.translate());
}

void call_custom(const Translation& source) {
  const NodeMessage& node = source.node();
  for (const auto& [name, attribute] : node.attributes) source.ignore({name});
  const std::vector<Term> results = source.builder().steps(
      Custom{full_name(node), {node.message.begin(), node.message.end()}, node.outputs.size()},
      source.inputs());
  source.bind_outputs({results.begin(), results.end()});
}

}  // namespace

Scope::Scope(Reading& reading, Builder& builder)
    : reading(reading), builder(builder), opsets(&reading.model.opsets), graph_(reading.model.graph) {}

Scope::Scope(Scope& outer, const GraphMessage& graph, Builder& builder)
    : reading(outer.reading),
      builder(builder),
      opsets(outer.opsets),
      arguments(outer.arguments),
      graph_(graph),
      outer_(&outer),
      depth_(outer.depth_ + 1),
      numbers_nodes_(&builder != &outer.builder) {
  require(depth_ <= 2 * deepest_subgraph, "graphs and functions are nested more than {} deep",
          2 * deepest_subgraph);
}

Scope::Scope(Scope& caller, const FunctionMessage& function, const Attributes& arguments)
    : Scope(caller, function.body, caller.builder) {
  if (function.opsets.contains("")) opsets = &function.opsets;
  this->arguments = &arguments;
  outer_ = nullptr;
}

Value Scope::value(Text name) {
  if (name.empty()) return {};
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  if (const auto stored = graph_.initializers.find(name); stored != graph_.initializers.end()) {
    try {
      return values_[name] =
                 builder.network.constant(reading.tensors.decode(stored->second), std::string{name});
    } catch (const Error& cause) {
      throw cause.within(fmt::format("initializer '{}'", name));
    }
  }
  require(outer_ != nullptr, "'{}' is read before anything writes it", name);
  const Value outside = outer_->value(name);
  if (&builder == &outer_->builder || !outside) return outside;
  const std::optional<Tensor> elements = outer_->builder.known(outside);
  if (!elements) fail("'{}' is read before anything writes it", name);
  return values_[name] = builder.constant(*elements);
}

std::set<Text> Scope::captures(const GraphMessage& graph) {
  std::set<Text> names;
  add_free_names(graph, names);
  std::erase_if(names, [&](Text name) { return builder.is_fixed(value(name)); });
  return names;
}

void Scope::translate(const NodeMessage& node) {
  const Translation source{*this, node};
  const std::string name = full_name(node);
  builder.name = !node.name.empty() || node.outputs.empty() ? node.name : node.outputs[0];
  if (const FunctionMessage* function = reading.model.function_for(node)) {
    call_function(source, *function);
  } else if (find_operator(name) != nullptr) {
    call_custom(source);
  } else {
    converter_for(name)->convert(source);
  }
  source.require_complete();
}

std::vector<Value> Scope::translate() {
  int number = 0;
  for (const NodeMessage& node : graph_.nodes) {
    require(--reading.operators_left >= 0,
            "the model has more than {} operators, counting each call of a subgraph",
            most_translated_operators);
    if (numbers_nodes_) builder.network.number_nodes_as(number);
    try {
      translate(node);
    } catch (const Error& cause) {
      throw cause.within(fmt::format("node {} '{}' ({})", number, node.name, full_name(node)));
    }
    ++number;
  }
  std::vector<Value> outputs;
  for (const Declaration& output : graph_.outputs) outputs.push_back(value(output.name));
  return outputs;
}

void require_supported(const ModelMessage& model) {
  std::set<std::string> missing;
  std::set<const GraphMessage*> seen;
  for (std::vector pending{&model.graph}; !pending.empty();) {
    const GraphMessage* graph = pending.back();
    pending.pop_back();
    if (!seen.insert(graph).second) continue;
    for (const NodeMessage& node : graph->nodes) {
      const std::string name = full_name(node);
      if (const FunctionMessage* function = model.function_for(node)) {
        pending.push_back(&function->body);
        for (const auto& [key, attribute] : function->defaults) {
          if (attribute.graph) pending.push_back(attribute.graph.get());
        }
      } else if (converter_for(name) == nullptr && find_operator(name) == nullptr) {
        missing.insert(name);
      }
      for (const auto& [key, attribute] : node.attributes) {
        if (attribute.graph) pending.push_back(attribute.graph.get());
      }
    }
  }
  require(missing.empty(), "unsupported operators: {}", fmt::join(missing, ", "));
}

}  // namespace gannet::onnx
