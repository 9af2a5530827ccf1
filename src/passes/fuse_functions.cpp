// Exporters spell some float functions as several nodes, each of which would cost a pass over the tensor.
#include <cmath>
#include <numbers>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {
namespace {

class FunctionFinder {
 public:
  explicit FunctionFinder(const Rewriter& rewriter) : rewriter_(rewriter) {}

  /// The function of `x` that `x * gate` is, if any.
  std::optional<Unary::Kind> gated(Value x, Value gate) const {
    if (argument(gate, Unary::Kind::Logistic) == x) return Unary::Kind::Swish;
    if (operand(unclamped(gate, {0, 1}), Binary::Kind::Add, 0.5F, Binary::Kind::Mul, 1.0F / 6) == x)
      return Unary::Kind::HardSwish;
    return {};
  }

  /// The `x` of `x * relu6(x + 3)`, or of `x * (1 + erf(x / sqrt(2)))`, with the function that a constant
  /// `factor` makes of it.
  std::optional<std::pair<Unary::Kind, Value>> scaled(Value product, Value factor) const {
    const Node* node = binary(product, Binary::Kind::Mul);
    for (std::size_t i = 0; node != nullptr && i < 2; ++i) {
      const Value x = node->inputs[i];
      const Value gate = node->inputs[1 - i];
      if (holds(factor, 1.0F / 6) && operand(unclamped(gate, {0, 6}), Binary::Kind::Add, 3) == x)
        return std::pair{Unary::Kind::HardSwish, x};
      const Value inner = argument(operand(gate, Binary::Kind::Add, 1), Unary::Kind::Erf);
      if (holds(factor, 0.5F) && operand(inner, Binary::Kind::Div, std::numbers::sqrt2_v<float>) == x)
        return std::pair{Unary::Kind::Gelu, x};
    }
    return {};
  }

 private:
  bool holds(Value value, float number) const {
    const std::optional<Tensor>& constant = rewriter_.graph()[value].constant;
    return constant && constant->type().data_type == DataType::Float32 &&
           constant->type().shape.rank() == 0 &&
           std::abs(constant->as<float>()[0] - number) <= number * 1e-6F;
  }

  const Node* binary(Value value, Binary::Kind kind) const {
    const Node* node = value ? rewriter_.producer_of_kind<Binary>(value) : nullptr;
    if (node == nullptr) return nullptr;
    const auto& op = std::get<Binary>(node->op);
    return op.kind == kind && op.activation == Activation{} ? node : nullptr;
  }

  Value argument(Value value, Unary::Kind kind) const {
    const Node* node = value ? rewriter_.producer_of_kind<Unary>(value) : nullptr;
    return node != nullptr && std::get<Unary>(node->op).kind == kind ? node->inputs[0] : Value{};
  }

  Value unclamped(Value value, const Activation& bounds) const {
    const Node* node = rewriter_.producer_of_kind<Clamp>(value);
    return node != nullptr && std::get<Clamp>(node->op).activation == bounds ? node->inputs[0] : Value{};
  }

  /// The `x` of `x kind number`.
  Value operand(Value value, Binary::Kind kind, float number) const {
    const Node* node = binary(value, kind);
    return node != nullptr && holds(node->inputs[1], number) ? node->inputs[0] : Value{};
  }

  Value operand(Value value, Binary::Kind outer, float last, Binary::Kind inner, float first) const {
    return operand(operand(value, outer, last), inner, first);
  }

  const Rewriter& rewriter_;
};

}  // namespace

void fuse_functions(Graph& graph) {
  Rewriter::apply(graph, [&](const Rewriter& rewriter, const Node& node) -> std::vector<Value> {
    const auto* op = std::get_if<Binary>(&node.op);
    if (op == nullptr || op->kind != Binary::Kind::Mul || op->activation != Activation{} ||
        graph[node.outputs[0]].type.data_type != DataType::Float32) {
      return {};
    }
    const FunctionFinder find{rewriter};
    for (std::size_t i = 0; i < 2; ++i) {
      const Value first = node.inputs[i];
      const Value second = node.inputs[1 - i];
      if (const auto kind = find.gated(first, second)) return {rewriter.term(first).map(*kind)};
      if (const auto found = find.scaled(first, second))
        return {rewriter.term(found->second).map(found->first)};
    }
    return {};
  });
}

}  // namespace gannet
