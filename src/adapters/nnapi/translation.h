#pragma once

#include <optional>
#include <vector>

#include "adapters/nnapi/model.h"
#include "gannet/network.h"
#include "graph/composer.h"

namespace gannet::nnapi {

/// Thrown when an input of the model, at this position, holds what is an attribute to Gannet, such as a
/// stride. The model is then translated again for each value that it is run with.
struct NeedsValue : std::exception {
  explicit NeedsValue(std::size_t input) : input(input) {}

  std::size_t input;
};

/// What is known of one input of a model.
struct InputFact {
  /// Nothing if the input is omitted.
  std::optional<TensorType> type;
  std::optional<Tensor> value{};
};

/// The translation of one model into a network. It has an input for each that is not omitted.
class Scope {
 public:
  Scope(const Model& model, const std::vector<InputFact>& inputs, const Scope* outer = nullptr);

  /// Translates the operation at this position of the model. Its nodes get that number.
  void translate(std::size_t position);

  /// Translates all the operations, and returns the network with the model's outputs.
  Network finish() &&;

  /// Absent if the operand is omitted.
  Value value(std::uint32_t operand);

  void bind(std::uint32_t operand, Value value) { values_[operand] = value; }

  /// The elements of an operand that must be known now.
  Tensor known(std::uint32_t operand);

  const Model& model;
  Network network;

 private:
  std::vector<Value> values_;
  int depth_;
  std::shared_ptr<Index> operations_left_;
};

/// One operation, as a converter sees it. Inputs and outputs go by their positions in the operation.
class Translation : public NetworkComposer {
 public:
  Translation(Scope& scope, const ModelOperation& operation)
      : NetworkComposer(scope.network), scope_(scope), operation_(operation) {}

  Scope& scope() const { return scope_; }

  std::size_t input_count() const { return operation_.inputs.size(); }

  std::size_t output_count() const { return operation_.outputs.size(); }

  const ModelOperand& operand(std::size_t index) const {
    return scope_.model.operand(operation_.inputs[index]);
  }

  /// Absent if it is omitted, or past the end.
  Value input(std::size_t index) const {
    return index < input_count() ? scope_.value(operation_.inputs[index]) : Value{};
  }

  std::vector<Value> inputs(std::size_t first, std::size_t count) const;

  const TensorType& type(std::size_t index) const { return network().type(required(index)); }

  /// Throws if the input is omitted.
  Term required(std::size_t index) const;

  // Inputs that must be known now. Those with a fallback may be past the end.
  int integer(std::size_t index, int fallback = 0) const;
  float real(std::size_t index) const;
  bool flag(std::size_t index) const;
  std::vector<int> integers(std::size_t index) const;
  Activation activation(std::size_t index) const;

  /// The declared element type and quantization of an output.
  TensorType output_type(std::size_t index = 0) const;

  /// The same real values as float32, or in `type`. It adds no node if they are that already.
  Value as_float(Value value) const { return convert(value, {}); }

  Value convert(Value value, const TensorType& type) const;

  /// Adds the node that computes the operation's outputs.
  void emit(Op op, std::vector<Value> inputs) const;

  /// Checks `value` against the output's declaration. A tensor of the API has at least one axis.
  void bind_output(std::size_t index, Value value) const;

  /// Binds as many of `values` as the operation has outputs.
  void bind_outputs(const std::vector<Value>& values) const {
    for (std::size_t i = 0; i < output_count(); ++i) bind_output(i, values[i]);
  }

  /// As `bind_output`, for a result in float, which it converts to the output's type.
  void bind_real_output(std::size_t index, Value value) const {
    bind_output(index, convert(value, output_type(index)));
  }

  /// An image input, channels last. `layout` is the position of the optional NCHW flag.
  Value image(std::size_t index, std::size_t layout) const;

  /// An image in the layout that the flag asks for.
  Value in_layout(Value image, std::size_t layout) const;

 private:
  Scope& scope_;
  const ModelOperation& operation_;
};

}  // namespace gannet::nnapi
