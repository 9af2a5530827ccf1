#include "formats/tflite/translation.h"

namespace gannet::tflite {

Translation::Translation(Scope& scope, const file::Operator& source)
    : NetworkComposer(scope.network(),
                      length_of(source.outputs()) > 0 ? name_of(scope.tensor(source.outputs()->Get(0))) : ""),
      scope_(scope),
      source_(source),
      inputs_(numbers_of<Index>(source.inputs())),
      outputs_(numbers_of<Index>(source.outputs())) {}

Term Translation::input(std::size_t index) const {
  return term(index < inputs_.size() && inputs_[index] != -1 ? scope_.value(inputs_[index]) : Value{});
}

Term Translation::ranked(std::size_t index) const {
  const Term value = input(index);
  return value.type().shape.has_rank() ? value
                                       : value.with_rank(open_shape_of(scope_.tensor(inputs_[index])).rank());
}

std::vector<Value> Translation::inputs() const {
  std::vector<Value> values;
  for (std::size_t i = 0; i < inputs_.size(); ++i) values.push_back(input(i));
  return values;
}

TensorType Translation::output_type(std::size_t index) const {
  require(index < outputs_.size(), "output {} is missing", index);
  return elements_of(variable_type_of(scope_.tensor(outputs_[index])));
}

std::span<const std::uint8_t> Translation::custom_options() const {
  if (source_.custom_options_offset() > 1) {
    const std::span<const std::byte> outside =
        scope_.model().range(source_.custom_options_offset(), source_.custom_options_size());
    return {reinterpret_cast<const std::uint8_t*>(outside.data()), outside.size()};
  }
  const auto* bytes = source_.custom_options();
  return bytes != nullptr ? std::span{bytes->data(), bytes->size()} : std::span<const std::uint8_t>{};
}

void Translation::emit(Op op, std::vector<Value> inputs) const {
  require(!outputs_.empty(), "it has no outputs");
  std::vector<std::optional<TensorType>> declared;
  for (std::size_t i = 0; i < outputs_.size(); ++i) declared.emplace_back(output_type(i));
  // The converter leaves the zeros that start an int16 cell without a scale.
  const bool computes = std::holds_alternative<FullyConnected>(op) || std::holds_alternative<Binary>(op);
  for (Value& input : inputs) {
    if (!computes || !input || !output_type().is_quantized()) continue;
    const TensorType type = term(input).type();
    if (type.data_type == DataType::Int16 && !type.is_quantized())
      input = term(input).declared(type.shape, {1e-20F, 0});
  }
  const std::vector<Value> results = network().add_node(std::move(op), std::move(inputs), declared, name());
  for (std::size_t i = 0; i < results.size(); ++i) bind_output(i, results[i]);
}

void Translation::bind_output(std::size_t index, Value value) const {
  require(index < outputs_.size(), "output {} is missing", index);
  scope_.bind(outputs_[index], value);
}

Activation activation_of(file::Fused fused) {
  switch (fused) {
    case file::Fused::None: return {};
    case file::Fused::Relu: return Activation::relu();
    case file::Fused::Relu6: return Activation::relu6();
    case file::Fused::ReluMinusOneToOne: return {-1, 1};
    default: fail("fused activation {} ({}) is not supported", static_cast<int>(fused), EnumNameFused(fused));
  }
}

}  // namespace gannet::tflite
