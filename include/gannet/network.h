#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gannet/graph.h"

#pragma GCC visibility push(default)

namespace gannet {

/// A model under construction. Each call checks its arguments and infers the types of its results, so an
/// error comes from the call that caused it, and leaves the network as it was.
class Network {
 public:
  /// Adds an input. Each run fixes the sizes that `type` leaves unknown.
  Value input(std::string name, TensorType type);

  /// Adds a state variable, and returns its value at the start of a run. `shape` may leave sizes open
  /// that `update` changes; by default it is the shape of `initial`.
  Value state(std::string name, const Tensor& initial, const std::optional<Shape>& shape = {});

  /// Makes `next` the value that `state` has in the next run. If both are quantized, their scales and zero
  /// points must be equal.
  void update(Value state, Value next);

  Value constant(const Tensor& tensor, std::string name = {});

  /// An int32 vector constant, for axes, sizes and the like.
  Value integers(const std::vector<std::int32_t>& elements);

  /// Adds a node with one result. Declare the result's type where its element type or quantization
  /// differs from the first input's. A declared shape may be absent or partial, and is checked.
  Value add(Op op, std::vector<Value> inputs, std::optional<TensorType> result = {}, std::string name = {});

  /// Adds a node with any number of results. `results` is empty, or has an entry for each.
  std::vector<Value> add_node(Op op, std::vector<Value> inputs,
                              const std::vector<std::optional<TensorType>>& results = {},
                              std::string name = {});

  void output(std::string name, Value value);

  /// Gives the nodes added from now on this number in messages, as a file reader does to point into its
  /// file. By default, nodes count from 0.
  void number_nodes_as(int number) { fixed_number_ = number; }

  const TensorType& type(Value value) const;

  const Graph& graph() const { return graph_; }

  Graph take_graph() && { return std::move(graph_); }

  /// A copy for an `If` or `While` to run.
  Subgraph as_subgraph() const;

 private:
  void check(Value value) const;

  Graph graph_;
  int added_ = 0;
  std::optional<int> fixed_number_;
};

}  // namespace gannet

#pragma GCC visibility pop
