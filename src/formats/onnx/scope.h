#pragma once

#include <set>

#include "formats/onnx/builder.h"
#include "formats/onnx/tensors.h"

namespace gannet::onnx {

/// What all the scopes of one model share.
struct Reading {
  const ModelMessage& model;
  TensorStore tensors;
  Index operators_left;
};

/// One translation of one graph: the values that its names stand for. Every value has a plain type, as in
/// ONNX.
class Scope {
 public:
  /// For the main graph.
  Scope(Reading& reading, Builder& builder);
  /// For a branch or a loop's body. With a builder of its own, it must be given `captures(graph)`.
  Scope(Scope& outer, const GraphMessage& graph, Builder& builder);
  /// For a function, which sees no names of its caller.
  Scope(Scope& caller, const FunctionMessage& function, const Attributes& arguments);

  /// Absent for the empty name.
  Value value(Text name);

  void bind(Text name, Value value) { values_[name] = value; }

  /// Translates the nodes, and returns the graph's outputs.
  std::vector<Value> translate();

  /// The names of this scope that `graph` reads, other than those of fixed values.
  std::set<Text> captures(const GraphMessage& graph);

  Reading& reading;
  Builder& builder;
  const Opsets* opsets;
  /// Inside a function, the attributes of its call.
  const Attributes* arguments = nullptr;

 private:
  void translate(const NodeMessage& node);

  const GraphMessage& graph_;
  Scope* outer_ = nullptr;
  int depth_ = 0;
  bool numbers_nodes_ = true;
  std::map<Text, Value> values_;
};

/// Throws, naming them all, if the model has operators that Gannet does not read.
void require_supported(const ModelMessage& model);

}  // namespace gannet::onnx
