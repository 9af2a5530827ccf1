// An 8-bit or int16 value has few possible elements. Running an elementwise node on all of them gives a table
// with the node's exact results, and running the next node on that table extends the chain.
#include <map>
#include <numeric>

#include "core/type_switch.h"
#include "gannet/error.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {
namespace {

/// For one node on fewer int16 elements than this, making a table takes longer than many runs.
constexpr Index fewest_wide_elements = 4096;

bool has_few_elements(DataType type) { return is_byte(type) || type == DataType::Int16; }

std::size_t table_length(DataType source) { return is_byte(source) ? 1 << 8 : 1 << 16; }

/// A value as a function of the elements of `source`.
struct Function {
  Value source;
  Tensor table;
};

Tensor every_element(const TensorType& type) {
  return with_size(type.data_type, [&]<class T>() -> Tensor {
    std::vector<T> elements(table_length(type.data_type));
    std::iota(elements.begin(), elements.end(), 0);
    return {{type.data_type, {std::ssize(elements)}, type.quantization}, std::as_bytes(std::span{elements})};
  });
}

class Tabulator {
 public:
  Tabulator(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget)
      : graph_(graph), evaluate_(evaluate), budget_(budget) {}

  std::vector<Value> operator()(const Rewriter& rewriter, const Node& node) {
    const std::optional<Function> function = function_of(node);
    if (!function) return {};
    if (!has_few_elements(function->table.type().data_type)) {
      functions_.emplace(node.outputs[0].id, *function);
      return {};
    }
    const Value result = rewriter.step(Lookup{}, {function->source, rewriter.constant(function->table)});
    functions_.emplace(result.id, *function);
    return {result};
  }

 private:
  std::optional<Function> function_of(Value value) const {
    if (const auto known = functions_.find(value.id); known != functions_.end()) return known->second;
    const TensorType& type = graph_[value].type;
    if (!has_few_elements(type.data_type) || type.quantization.is_per_channel()) return {};
    return Function{value, every_element(type)};
  }

  std::optional<Function> function_of(const Node& node) const {
    const TensorType& result = graph_[node.outputs[0]].type;
    if (!signature_of(node.op).elementwise || result.quantization.is_per_channel()) return {};
    const TensorType& first = graph_[node.inputs[0]].type;
    if (first.data_type == DataType::Int16 && result.data_type == DataType::Int16 && first.shape.is_known() &&
        first.shape.count() < fewest_wide_elements) {
      return {};
    }
    Value source;
    int constant_rank = 0;
    std::vector<std::optional<Tensor>> inputs;
    for (const Value input : node.inputs) {
      if (const auto& constant = graph_[input].constant) {
        const TensorType& type = constant->type();
        if (type.shape.count() != 1) return {};
        constant_rank = std::max(constant_rank, type.shape.rank());
        inputs.emplace_back(Tensor{{type.data_type, {}, type.quantization}, constant->view().bytes});
        continue;
      }
      const std::optional<Function> function = function_of(input);
      if (!function || (source && function->source != source)) return {};
      source = function->source;
      inputs.emplace_back(function->table);
    }
    // A constant of higher rank would add axes to the result.
    if (!source || constant_rank > graph_[source].type.shape.rank()) return {};
    if (!budget_.spend(table_length(graph_[source].type.data_type) * size_of(result.data_type))) return {};
    try {
      return Function{source, evaluate_(node.op, inputs, {elements_of(result)}, {})[0]};
    } catch (const Error&) {
      return {};  // Such as a division by zero, on an element that the real input may never hold.
    }
  }

  Graph& graph_;
  const LimitedEvaluator& evaluate_;
  Budget& budget_;
  std::map<int, Function> functions_;
};

}  // namespace

void tabulate(Graph& graph, const LimitedEvaluator& evaluate, Budget& budget) {
  Rewriter::apply(graph, Tabulator{graph, evaluate, budget});
}

}  // namespace gannet
