// The parts of an ONNX file that Gannet reads. Strings, and tensors not yet decoded, point into the file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "gannet/shape.h"

namespace gannet::onnx {

using Text = std::string_view;
using Names = std::vector<Text>;

struct GraphMessage;

/// A TensorProto, or a SparseTensorProto.
struct StoredTensor {
  Text message;
  bool is_sparse = false;
};

/// A single value is a list of one.
struct Attribute {
  std::vector<Index> integers;
  std::vector<float> reals;
  Names texts;
  std::optional<StoredTensor> tensor;
  std::shared_ptr<const GraphMessage> graph;
  /// In a function: the attribute of the call that this one stands for.
  Text reference;
};

using Attributes = std::map<Text, Attribute>;

struct NodeMessage {
  Text name, type, domain, overload;
  /// An empty name is an omitted one.
  Names inputs, outputs;
  Attributes attributes;
  Text message;
};

struct Declaration {
  Text name;
  bool is_tensor = false;
  int element_type = 0;
  Shape shape = Shape::any();
};

struct GraphMessage {
  std::vector<NodeMessage> nodes;
  std::map<Text, StoredTensor> initializers;
  std::vector<Declaration> inputs, outputs;
};

/// The version of each domain. The standard one's name is empty.
using Opsets = std::map<Text, Index>;

struct FunctionMessage {
  GraphMessage body;
  Attributes defaults;
  Opsets opsets;
};

struct ModelMessage {
  explicit ModelMessage(Text file);

  /// Null unless the model defines the node's operator.
  const FunctionMessage* function_for(const NodeMessage& node) const;

  GraphMessage graph;
  Opsets opsets;
  /// By domain, name and overload.
  std::map<std::array<Text, 3>, FunctionMessage> functions;
};

}  // namespace gannet::onnx
