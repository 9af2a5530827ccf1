#include "adapters/nnapi/translation.h"

#include <algorithm>

#include "adapters/nnapi/converters.h"
#include "core/limits.h"
#include "graph/infer.h"

namespace gannet::nnapi {

Scope::Scope(const Model& model, const std::vector<InputFact>& inputs, const Scope* outer)
    : model(model),
      values_(model.operand_count()),
      depth_(outer != nullptr ? outer->depth_ + 1 : 0),
      operations_left_(outer != nullptr ? outer->operations_left_
                                        : std::make_shared<Index>(most_translated_operators)) {
  const std::vector<std::uint32_t>& ports = model.ports(Side::Input);
  require(inputs.size() == ports.size(), "a model takes {} inputs, but gets {}", ports.size(), inputs.size());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const auto& [type, value] = inputs[i];
    if (!type) continue;
    const TensorType& declared = model.operand(ports[i]).type.tensor;
    require(type->data_type == declared.data_type && type->quantization == declared.quantization,
            "input {} is {}, but gets {}", i, declared, *type);
    values_[ports[i]] =
        network.input(std::to_string(i),
                      {declared.data_type, merge_shapes(declared.shape, type->shape), declared.quantization});
    if (value) values_[ports[i]] = network.constant(*value);
  }
}

void Scope::translate(std::size_t position) {
  require(--*operations_left_ >= 0, "the model has more than {} operations, counting each call of a model",
          most_translated_operators);
  const ModelOperation& operation = model.operations()[position];
  Translation translation{*this, operation};
  network.number_nodes_as(static_cast<int>(position));
  try {
    converter_for(operation.code).convert(translation);
  } catch (const Error& cause) {
    throw cause.within(fmt::format("operation {}, of type {}", position, static_cast<int>(operation.code)));
  }
}

Network Scope::finish() && {
  for (const std::size_t position : model.order()) translate(position);
  for (const std::uint32_t operand : model.ports(Side::Output)) {
    network.output(std::to_string(network.graph().outputs.size()), values_[operand]);
  }
  return std::move(network);
}

Value Scope::value(std::uint32_t operand) {
  const ModelOperand& stored = model.operand(operand);
  if (!values_[operand] && stored.lifetime == Lifetime::Constant) {
    // Without an owner, the application has promised to keep the bytes.
    static const auto application = std::make_shared<bool>();
    values_[operand] =
        network.constant({stored.type.tensor, stored.bytes, stored.owner ? stored.owner : application});
  }
  return values_[operand];
}

Tensor Scope::known(std::uint32_t operand) {
  const Value found = value(operand);
  require(static_cast<bool>(found), "operand {} is omitted, but not optional", operand);
  if (const auto& constant = network.graph()[found].constant) return *constant;
  const std::vector<std::uint32_t>& ports = model.ports(Side::Input);
  const auto port = std::ranges::find(ports, operand);
  require(depth_ == 0 && port != ports.end(), "operand {} must be a constant or an input of the main model",
          operand);
  throw NeedsValue(port - ports.begin());
}

std::vector<Value> Translation::inputs(std::size_t first, std::size_t count) const {
  std::vector<Value> values;
  for (std::size_t i = first; i < first + count; ++i) values.push_back(input(i));
  return values;
}

Term Translation::required(std::size_t index) const {
  const Value value = input(index);
  require(static_cast<bool>(value), "input {} is omitted, but not optional", index);
  return term(value);
}

int Translation::integer(std::size_t index, int fallback) const {
  return index < input_count() ? integers(index)[0] : fallback;
}

float Translation::real(std::size_t index) const {
  const Tensor value = scope_.known(operation_.inputs[index]);
  return value.type().data_type == DataType::Float16 ? static_cast<float>(value.as<Half>()[0])
                                                     : value.as<float>()[0];
}

bool Translation::flag(std::size_t index) const {
  return index < input_count() && *scope_.known(operation_.inputs[index]).data() != std::byte{0};
}

std::vector<int> Translation::integers(std::size_t index) const {
  const Tensor value = scope_.known(operation_.inputs[index]);
  return {value.as<int>().begin(), value.as<int>().end()};
}

Activation Translation::activation(std::size_t index) const {
  switch (const int code = integer(index)) {
    case ANEURALNETWORKS_FUSED_NONE: return {};
    case ANEURALNETWORKS_FUSED_RELU: return Activation::relu();
    case ANEURALNETWORKS_FUSED_RELU1: return {-1, 1};
    case ANEURALNETWORKS_FUSED_RELU6: return Activation::relu6();
    default: fail("there is no fused activation {}", code);
  }
}

TensorType Translation::output_type(std::size_t index) const {
  const TensorType& declared = scope_.model.operand(operation_.outputs[index]).type.tensor;
  return {declared.data_type, Shape::any(), declared.quantization};
}

Value Translation::convert(Value value, const TensorType& type) const {
  const TensorType& given = network().type(value);
  if (given.data_type == type.data_type && given.quantization == type.quantization) return value;
  const bool is_plain = !given.is_quantized() && !type.is_quantized();
  return step(is_plain ? Op{Cast{type.data_type}} : Op{Convert{}}, {value},
              TensorType{type.data_type, Shape::any(), type.quantization});
}

void Translation::emit(Op op, std::vector<Value> inputs) const {
  std::vector<std::optional<TensorType>> declared;
  for (std::size_t i = 0; i < output_count(); ++i) declared.emplace_back(output_type(i));
  bind_outputs(network().add_node(std::move(op), std::move(inputs), declared));
}

void Translation::bind_output(std::size_t index, Value value) const {
  const OperandType& declared = scope_.model.operand(operation_.outputs[index]).type;
  const Shape given = network().type(value).shape;
  const bool must_be_vector = declared.tensor.shape.rank() == 1 && !given.has_rank();
  if (declared.is_tensor() && (given == Shape{} || must_be_vector))
    value = step(Broadcast{}, {value, network().integers({1})});
  TensorType type = declared.tensor;
  type.shape = merge_shapes(type.shape, network().type(value).shape);
  scope_.bind(operation_.outputs[index], type == network().type(value)
                                             ? value
                                             : step(Cast{network().type(value).data_type}, {value}, type));
}

Value Translation::image(std::size_t index, std::size_t layout) const {
  const Value value = required(index).with_rank(4);
  return flag(layout) ? step(Transpose{}, {value, network().integers({0, 2, 3, 1})}) : value;
}

Value Translation::in_layout(Value image, std::size_t layout) const {
  return flag(layout) ? step(Transpose{}, {image, network().integers({0, 3, 1, 2})}) : image;
}

}  // namespace gannet::nnapi
