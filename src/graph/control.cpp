// The rules of If and While. They are here, and not with the other operators', because they read graphs.
#include "gannet/ops/control.h"

#include "gannet/graph.h"
#include "graph/infer.h"
#include "ops/rules.h"

namespace gannet {
namespace {

const Graph& graph_of(const Subgraph& subgraph, std::string_view role) {
  require(subgraph != nullptr, "{} is missing", role);
  return *subgraph;
}

const TensorType& output_type(const Graph& graph, std::size_t index) {
  return graph[graph.outputs[index].value].type;
}

const TensorType& input_type(const Graph& graph, std::size_t index) {
  return graph[graph.inputs[index].value].type;
}

void require_same_elements(const TensorType& given, const TensorType& wanted, std::string_view what,
                           std::size_t index) {
  require(given.data_type == wanted.data_type && given.quantization == wanted.quantization,
          "{} {} is {}, and not {}", what, index, given, wanted);
}

/// Inputs from `first` on are passed to `graph`.
void check_arguments(const Operands& in, std::size_t first, const Graph& graph, std::string_view role) {
  require(in.size() - first == graph.inputs.size(), "{} takes {} inputs, but gets {}", role,
          graph.inputs.size(), in.size() - first);
  for (std::size_t i = first; i < in.size(); ++i) {
    require(in.has(i), "input {} is absent", i);
    const TensorType& wanted = input_type(graph, i - first);
    require_same_elements(in[i], wanted, "input", i);
    require(wanted.shape.agrees_with(in[i].shape), "input {} has shape {}, but {} takes {}", i, in[i].shape,
            role, wanted.shape);
  }
}

void require_flag(const TensorType& type) {
  require(type.data_type == DataType::Bool && may_equal(type.shape.count(), 1),
          "the condition must be one bool, but is {}", type);
}

}  // namespace

std::size_t If::results() const { return graph_of(then_branch, "the first branch").outputs.size(); }

void If::types(const Operands& in, Results out) const {
  const Graph& other = graph_of(else_branch, "the second branch");
  require(other.outputs.size() == out.size(), "the branches have {} and {} outputs", out.size(),
          other.outputs.size());
  require_flag(in[0]);
  check_arguments(in, 1, *then_branch, "the first branch");
  check_arguments(in, 1, other, "the second branch");
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = output_type(*then_branch, i);
    require_same_elements(output_type(other, i), out[i], "the second branch's output", i);
  }
}

Shapes If::shapes(const Operands& /*in*/) const {
  Shapes shapes;
  for (std::size_t i = 0; i < results(); ++i) {
    shapes.push_back(common_shape(output_type(*then_branch, i).shape, output_type(*else_branch, i).shape));
  }
  return shapes;
}

std::size_t While::results() const { return graph_of(body, "the body").outputs.size(); }

void While::types(const Operands& in, Results out) const {
  const Graph& test = graph_of(condition, "the condition");
  require(test.outputs.size() == 1, "the condition has {} outputs, and needs one", test.outputs.size());
  require(out.size() == in.size(), "the body has {} outputs for {} inputs", out.size(), in.size());
  require_flag(output_type(test, 0));
  check_arguments(in, 0, test, "the condition");
  check_arguments(in, 0, *body, "the body");
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = in[i];
    require_same_elements(output_type(*body, i), in[i], "the body's output", i);
  }
}

Shapes While::shapes(const Operands& in) const {
  Shapes shapes;
  for (std::size_t i = 0; i < in.size(); ++i)
    shapes.push_back(common_shape(in[i].shape, output_type(*body, i).shape));
  return shapes;
}

}  // namespace gannet
