// The numbers in each switch are those of the message's fields in onnx.proto.
#include "formats/onnx/messages.h"

#include "core/limits.h"
#include "formats/onnx/fields.h"

namespace gannet::onnx {
namespace {

GraphMessage parse_graph(Text message, int depth);

Text domain_named(Text name) { return name == "ai.onnx" ? "" : name; }

void add_attribute(Attributes& attributes, Text message, int depth) {
  Text name;
  Attribute attribute;
  Index kind = 0;
  Field::for_each(message, [&](Field& field) {
    switch (field.number()) {
      case 1: name = field.text(); break;
      case 2:
      case 7: field.append_to(attribute.reals); break;
      case 3:
      case 8: field.append_to(attribute.integers); break;
      case 4:
      case 9: attribute.texts.push_back(field.text()); break;
      case 5: attribute.tensor = {field.text()}; break;
      case 22: attribute.tensor = {field.text(), true}; break;
      case 6: attribute.graph = std::make_shared<GraphMessage>(parse_graph(field.text(), depth + 1)); break;
      case 20: kind = field.integer(); break;
      case 21: attribute.reference = field.text(); break;
      default: break;
    }
  });
  // A writer may leave out a float, integer or string that is zero or empty.
  if (kind == 1) attribute.reals.resize(1);
  if (kind == 2) attribute.integers.resize(1);
  if (kind == 3) attribute.texts.resize(1);
  attributes[name] = std::move(attribute);
}

NodeMessage parse_node(Text message, int depth) {
  NodeMessage node;
  node.message = message;
  Field::for_each(message, [&](Field& field) {
    switch (field.number()) {
      case 1: node.inputs.push_back(field.text()); break;
      case 2: node.outputs.push_back(field.text()); break;
      case 3: node.name = field.text(); break;
      case 4: node.type = field.text(); break;
      case 5: add_attribute(node.attributes, field.text(), depth); break;
      case 7: node.domain = domain_named(field.text()); break;
      case 8: node.overload = field.text(); break;
      default: break;
    }
  });
  return node;
}

Shape parse_shape(Text message) {
  Shape shape;
  Field::for_each(message, [&](Field& dimension) {
    if (dimension.number() != 1) return;
    Index size = unknown;
    Field::for_each(dimension.text(), [&](Field& field) {
      if (field.number() == 1) size = std::max(field.integer(), unknown);
    });
    shape.push_back(size);
  });
  return shape;
}

Declaration parse_declaration(Text message) {
  Declaration declaration{text_field(message, 1)};
  const Text tensor_type = text_field(text_field(message, 2), 1);
  declaration.is_tensor = !tensor_type.empty();
  Field::for_each(tensor_type, [&](Field& field) {
    if (field.number() == 1) declaration.element_type = static_cast<int>(field.integer());
    if (field.number() == 2) declaration.shape = parse_shape(field.text());
  });
  return declaration;
}

GraphMessage parse_graph(Text message, int depth) {
  require(depth <= deepest_subgraph, "graphs are nested more than {} deep", deepest_subgraph);
  GraphMessage graph;
  Field::for_each(message, [&](Field& field) {
    switch (field.number()) {
      case 1: graph.nodes.push_back(parse_node(field.text(), depth)); break;
      case 5:
      case 15: {
        const bool is_sparse = field.number() == 15;
        const Text tensor = field.text();
        graph.initializers[text_field(is_sparse ? text_field(tensor, 1) : tensor, 8)] = {tensor, is_sparse};
        break;
      }
      case 11: graph.inputs.push_back(parse_declaration(field.text())); break;
      case 12: graph.outputs.push_back(parse_declaration(field.text())); break;
      default: break;
    }
  });
  return graph;
}

void add_opset(Opsets& opsets, Text message) {
  opsets[domain_named(text_field(message, 1))] = integer_field(message, 2);
}

FunctionMessage parse_function(Text message) {
  FunctionMessage function;
  Field::for_each(message, [&](Field& field) {
    switch (field.number()) {
      case 4: function.body.inputs.push_back({field.text()}); break;
      case 5: function.body.outputs.push_back({field.text()}); break;
      case 7: function.body.nodes.push_back(parse_node(field.text(), 0)); break;
      case 9: add_opset(function.opsets, field.text()); break;
      case 11: add_attribute(function.defaults, field.text(), 0); break;
      default: break;
    }
  });
  return function;
}

}  // namespace

ModelMessage::ModelMessage(Text file) {
  Field::for_each(file, [&](Field& field) {
    if (field.number() == 7) graph = parse_graph(field.text(), 0);
    if (field.number() == 8) add_opset(opsets, field.text());
    if (field.number() != 25) return;
    const Text message = field.text();
    functions[{domain_named(text_field(message, 10)), text_field(message, 1), text_field(message, 13)}] =
        parse_function(message);
  });
  require(!opsets.empty() && !graph.outputs.empty(),
          "the model is truncated or corrupt: it has no opset or no outputs");
}

const FunctionMessage* ModelMessage::function_for(const NodeMessage& node) const {
  const auto found = functions.find({node.domain, node.type, node.overload});
  return found != functions.end() ? &found->second : nullptr;
}

}  // namespace gannet::onnx
