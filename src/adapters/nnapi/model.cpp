#include "adapters/nnapi/model.h"

#include <algorithm>
#include <queue>
#include <set>

#include "adapters/nnapi/converters.h"
#include "core/limits.h"
#include "core/quantization.h"

namespace gannet::nnapi {

const ModelOperand& Model::operand(Index index) const {
  require(index >= 0 && index < std::ssize(operands_), "there is no operand {}", index);
  return operands_[index];
}

ModelOperand& Model::settable(std::int32_t index) {
  require_unfinished();
  const Lifetime lifetime = operand(index).lifetime;
  require(lifetime != Lifetime::Input && lifetime != Lifetime::Output,
          "operand {} is an input or output of the model", index);
  return operands_[index];
}

void Model::add_operand(const ANeuralNetworksOperandType& type) {
  require_unfinished();
  operands_.push_back({OperandType{type}});
}

void Model::set_scales(std::int32_t index, const ANeuralNetworksSymmPerChannelQuantParams& scales) {
  require_unfinished();
  const OperandType& type = operand(index).type;
  require(type.code == ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL, "operand {} has no per-channel type",
          index);
  TensorType tensor = type.tensor;
  const auto axis = static_cast<int>(std::min<std::uint32_t>(scales.channelDim, Shape::max_rank));
  require(axis < tensor.shape.rank() && tensor.shape[axis] == scales.scaleCount,
          "axis {} of {} does not have {} channels", scales.channelDim, tensor.shape, scales.scaleCount);
  const std::span<const float> values = list_of(scales.scales, scales.scaleCount);
  require(std::ranges::all_of(values, [](float scale) { return scale > 0; }), "every scale must be positive");
  tensor.quantization = Quantization::per_channel({values.begin(), values.end()}, axis);
  check_type(tensor);
  operands_[index].type.tensor = tensor;
}

void Model::set_constant(std::int32_t index, std::span<const std::byte> bytes,
                         std::shared_ptr<const void> owner) {
  ModelOperand& target = settable(index);
  const TensorType& type = target.type.tensor;
  require(target.type.code != ANEURALNETWORKS_MODEL && type.shape.is_known(),
          "operand {} has no complete shape, so it cannot be a constant", index);
  require(bytes.size() == type.bytes(), "operand {}, {}, takes {} bytes, but got {}", index, type,
          type.bytes(), bytes.size());
  target = {target.type, Lifetime::Constant, bytes, std::move(owner)};
}

void Model::set_value(std::int32_t index, const void* buffer, std::size_t length) {
  const std::span bytes = list_of(static_cast<const std::byte*>(buffer), length);
  if (buffer == nullptr) {
    ModelOperand& target = settable(index);
    target = {target.type, Lifetime::Omitted};
  } else if (length > ANEURALNETWORKS_MAX_SIZE_OF_IMMEDIATELY_COPIED_VALUES) {
    set_constant(index, bytes, nullptr);
  } else {
    const auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
    set_constant(index, *copy, copy);
  }
}

void Model::set_value(std::int32_t index, const std::shared_ptr<const Memory>& memory, std::size_t offset,
                      std::size_t length) {
  require_unfinished();
  require(!memory->description, "memory made from a description cannot hold a constant");
  set_constant(index, memory->range(offset, length, Side::Input), memory);
}

void Model::set_value(std::int32_t index, std::shared_ptr<const Model> subgraph) {
  ModelOperand& target = settable(index);
  subgraph->require_finished();
  require(target.type.code == ANEURALNETWORKS_MODEL, "operand {} is not of type MODEL", index);
  // Translating and freeing both recurse through the chain.
  require(subgraph->depth_ < deepest_subgraph, "models refer to each other more than {} deep",
          deepest_subgraph);
  depth_ = std::max(depth_, subgraph->depth_ + 1);
  target = {target.type, Lifetime::Subgraph, {}, {}, std::move(subgraph)};
}

void Model::add_operation(std::int32_t code, std::span<const std::uint32_t> inputs,
                          std::span<const std::uint32_t> outputs) {
  require_unfinished();
  const Converter& converter = converter_for(code);
  ModelOperation operation{converter.code, {inputs.begin(), inputs.end()}, {outputs.begin(), outputs.end()}};
  check_signature(converter, *this, operation);
  operations_.push_back(std::move(operation));
}

void Model::identify(std::span<const std::uint32_t> inputs, std::span<const std::uint32_t> outputs) {
  require_unfinished();
  require(inputs_.empty() && outputs_.empty(), "the model's inputs and outputs are identified already");
  std::set<std::uint32_t> seen;
  for (const auto& side : {inputs, outputs}) {
    for (const std::uint32_t index : side) {
      require(operand(index).lifetime == Lifetime::Temporary &&
                  operand(index).type.code != ANEURALNETWORKS_MODEL && seen.insert(index).second,
              "operand {} has a value or a role already", index);
    }
  }
  for (const std::uint32_t index : inputs) operands_[index].lifetime = Lifetime::Input;
  for (const std::uint32_t index : outputs) operands_[index].lifetime = Lifetime::Output;
  inputs_.assign(inputs.begin(), inputs.end());
  outputs_.assign(outputs.begin(), outputs.end());
}

void Model::sort_operations() {
  const auto is_computed = [&](std::uint32_t index) {
    return operands_[index].lifetime == Lifetime::Temporary || operands_[index].lifetime == Lifetime::Output;
  };
  std::vector<std::vector<std::size_t>> readers(operands_.size());
  std::vector<std::size_t> missing(operations_.size());
  // The earliest first, so that a model which is in order stays as it is.
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t position = 0; position < operations_.size(); ++position) {
    for (const std::uint32_t input : operations_[position].inputs) {
      if (!is_computed(input)) continue;
      readers[input].push_back(position);
      ++missing[position];
    }
    if (missing[position] == 0) ready.push(position);
  }
  std::vector<bool> is_written(operands_.size());
  while (!ready.empty()) {
    order_.push_back(ready.top());
    ready.pop();
    for (const std::uint32_t output : operations_[order_.back()].outputs) {
      require(is_computed(output) && !is_written[output], "operand {} gets its value twice", output);
      is_written[output] = true;
      for (const std::size_t reader : readers[output]) {
        if (--missing[reader] == 0) ready.push(reader);
      }
    }
  }
  require(order_.size() == operations_.size(),
          "an operation reads an operand that has no value, or depends on itself");
  for (const std::uint32_t output : outputs_)
    require(is_written[output], "no operation writes output operand {}", output);
}

void Model::finish() {
  require_unfinished();
  is_finished_ = true;
  require(!outputs_.empty(), "the model has no outputs");
  for (const ModelOperand& operand : operands_) {
    require(operand.type.code != ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL ||
                operand.type.tensor.is_quantized(),
            "a per-channel operand has no scales");
  }
  sort_operations();
  is_valid_ = true;
}

}  // namespace gannet::nnapi
