// The plain data behind a Network, as passes and backends read it.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "gannet/ops.h"
#include "gannet/tensor.h"

#pragma GCC visibility push(default)

namespace gannet {

/// A handle to one tensor of a network. The default stands for an absent optional input.
struct Value {
  int id = -1;

  explicit operator bool() const { return id >= 0; }

  bool operator==(const Value&) const = default;
};

struct ValueInfo {
  std::string name;
  TensorType type;
  std::optional<Tensor> constant{};
};

struct Node {
  Op op;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::string name{};
  /// The node's number in messages. Rewrites keep it, so that it points into the user's model.
  int number = 0;

  /// Input `index`, or the absent value.
  Value input(std::size_t index) const { return index < inputs.size() ? inputs[index] : Value{}; }
};

/// "node 17 'decoder/shuffle' (DepthToSpace)".
std::string to_string(const Node& node);

/// An input or output of a graph.
struct Port {
  std::string name;
  Value value;
};

/// A tensor that a Runner carries from run to run. Each run reads `current` and leaves `next`.
struct StateVariable {
  std::string name;
  Value current;
  Value next;
  Tensor initial;
};

struct Graph {
  /// A deque, so that adding a value leaves references to the others valid.
  std::deque<ValueInfo> values;
  /// In an order that runs each node after those it reads.
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// Compiling turns these into inputs and outputs, so passes and backends see none.
  std::vector<StateVariable> states;

  const ValueInfo& operator[](Value value) const { return values[value.id]; }

  ValueInfo& operator[](Value value) { return values[value.id]; }

  Value add_value(ValueInfo info);
  Value add_constant(const Tensor& tensor, std::string name = {});

  /// A node's inputs, with the elements of those that are constant.
  Operands operands(const Node& node) const;
};

}  // namespace gannet

#pragma GCC visibility pop
