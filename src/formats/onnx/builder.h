#pragma once

#include <map>

#include "gannet/network.h"
#include "graph/composer.h"
#include "graph/evaluator.h"

namespace gannet::onnx {

/// A network under construction that knows which of its values are fixed already. ONNX models compute their
/// shapes, often from sizes that are only partly known, and later nodes need the ranks and sizes that result.
class Builder final : public Composer {
 public:
  explicit Builder(const Evaluator& evaluate) : evaluate(evaluate) {}

  const Graph& graph() const override { return network.graph(); }

  Term input(const std::string& name, const TensorType& type) const {
    return term(network.input(name, type));
  }

  /// Whether its elements do not depend on the inputs.
  bool is_fixed(Value value) const;

  /// Its elements, if it is fixed. They are computed on first request.
  std::optional<Tensor> known(Value value) const;

  /// The elements of an integer value, where `unknown` stands for each that is not known, or is negative.
  /// Nothing if even their number is not known.
  std::optional<std::vector<Index>> known_sizes(Value value) const;

  /// A copy of the node that writes `value`.
  std::optional<Node> producer(Value value) const;

  const Evaluator& evaluate;
  mutable Network network;
  /// For the nodes that are added next.
  std::string name;

 private:
  struct Facts {
    int producer = -1;
    bool is_fixed = false;
    std::optional<Tensor> elements{};
    /// For a list of sizes, with a marker in place of each unknown one.
    std::optional<Tensor> outline{};
  };

  Value add_constant(const Tensor& tensor) const override { return network.constant(tensor); }

  std::vector<Value> add_node(Op op, std::vector<Value> inputs, const Declarations& results) const override;
  Facts& facts(Value value) const;
  std::optional<Tensor> outline_of(Value value) const;
  std::optional<Tensor> trace_sizes(const Node& node) const;

  mutable std::deque<Facts> facts_;
};

}  // namespace gannet::onnx
