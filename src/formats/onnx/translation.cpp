#include "formats/onnx/translation.h"

#include <utility>

namespace gannet::onnx {

Index Translation::opset() const {
  require(scope_.opsets->contains(""), "the model does not import the standard operators");
  return scope_.opsets->at("");
}

Term Translation::input(std::size_t index) const {
  read_inputs_.insert(index);
  return builder().term(index < node_.inputs.size() ? scope_.value(node_.inputs[index]) : Value{});
}

std::vector<Value> Translation::inputs(std::size_t first) const {
  std::vector<Value> values;
  for (std::size_t i = first; i < node_.inputs.size(); ++i) values.push_back(input(i));
  return values;
}

Term Translation::real(std::size_t index) const {
  const Term value = input(index);
  return value && value.data_type() == DataType::Float16 ? value.cast(DataType::Float32) : value;
}

std::optional<double> Translation::known_number(std::size_t index, double fallback) const {
  if (!input(index)) return fallback;
  if (!builder().is_fixed(input(index))) return {};
  const Tensor elements = builder().known(input(index).cast(DataType::Float64)).value();
  require(elements.type().shape.count() == 1, "input {} must be one number, but has shape {}", index,
          elements.type().shape);
  return elements.as<double>()[0];
}

int Translation::packed_bits(std::size_t index) const {
  const Value value = input(index);
  if (!value) return 0;
  const std::optional<Tensor>& constant = builder().graph()[value].constant;
  return constant ? scope_.reading.tensors.packed_bits(*constant) : 0;
}

Term Translation::list(std::size_t index, Text attribute_name) const {
  if (attribute(attribute_name) != nullptr) return builder().list(integers(attribute_name));
  return input(index) ? input(index).cast(DataType::Int64) : input(index);
}

const Attribute* Translation::attribute(Text name) const {
  read_attributes_.insert(name);
  const auto found = node_.attributes.find(name);
  if (found == node_.attributes.end()) return nullptr;
  const Text reference = found->second.reference;
  if (reference.empty()) return &found->second;
  return scope_.arguments != nullptr && scope_.arguments->contains(reference)
             ? &scope_.arguments->at(reference)
             : nullptr;
}

int Translation::integer(Text name, std::optional<int> fallback) const {
  const Attribute* given = attribute(name);
  if (given == nullptr && fallback) return *fallback;
  require(given != nullptr && given->integers.size() == 1 && std::in_range<int>(given->integers[0]),
          "attribute '{}' must be one 32-bit integer", name);
  return static_cast<int>(given->integers[0]);
}

float Translation::number(Text name, float fallback) const {
  const Attribute* given = attribute(name);
  require(given == nullptr || given->reals.size() == 1, "attribute '{}' must be one float", name);
  return given != nullptr ? given->reals[0] : fallback;
}

Text Translation::text(Text name, Text fallback) const {
  const Attribute* given = attribute(name);
  require(given == nullptr || given->texts.size() == 1, "attribute '{}' must be one string", name);
  return given != nullptr ? given->texts[0] : fallback;
}

std::vector<Index> Translation::integers(Text name) const {
  const Attribute* given = attribute(name);
  require(given == nullptr || (given->reals.empty() && given->texts.empty() && !given->tensor),
          "attribute '{}' must hold integers", name);
  return given != nullptr ? given->integers : std::vector<Index>{};
}

const GraphMessage& Translation::graph(Text name) const {
  const Attribute* given = attribute(name);
  require(given != nullptr && given->graph != nullptr, "attribute '{}' must be a graph", name);
  return *given->graph;
}

std::optional<Tensor> Translation::tensor(Text name) const {
  const Attribute* given = attribute(name);
  if (given == nullptr) return {};
  if (!given->tensor) fail("attribute '{}' must be a tensor", name);
  return scope_.reading.tensors.decode(*given->tensor);
}

void Translation::bind(Value value, std::size_t output) const {
  if (!wants(output)) return;
  require(static_cast<bool>(value), "output {} has no value", output);
  scope_.bind(node_.outputs[output], value);
  bound_outputs_.insert(output);
}

void Translation::bind_outputs(const std::vector<Value>& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) bind(values[i], i);
}

void Translation::require_complete() const {
  for (const auto& [name, value] : node_.attributes)
    require(read_attributes_.contains(name), "attribute '{}' is not supported", name);
  for (std::size_t i = 0; i < node_.inputs.size(); ++i)
    require(node_.inputs[i].empty() || read_inputs_.contains(i), "input {} is not supported", i);
  for (std::size_t i = 0; i < node_.outputs.size(); ++i)
    require(!wants(i) || bound_outputs_.contains(i), "output {} is not supported", i);
}

}  // namespace gannet::onnx
