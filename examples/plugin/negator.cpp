// A backend that negates floats, and leaves every other node to the next on the list.
#include <gannet/plugin.h>

#include <algorithm>

namespace {

using namespace gannet;

class Negator final : public Backend {
 public:
  std::optional<std::string> refusal(const Graph& graph, const Node& node) const override {
    const auto* unary = std::get_if<Unary>(&node.op);
    if (unary == nullptr || unary->kind != Unary::Kind::Neg) return "it only negates";
    if (graph[node.inputs[0]].type.data_type != DataType::Float32) return "it only takes float32";
    return {};
  }

  void compile(const Partition& partition) const override {
    for (std::size_t position = partition.first; position < partition.last; ++position) {
      const Node& node = partition.graph.nodes[position];
      const auto plan = [&node](const PlanContext& context) -> Task {
        return {[count = context.type(node.inputs[0]).shape.count()](const Call& call) {
          std::transform(call.in<float>(0), call.in<float>(0) + count, call.out<float>(), std::negate{});
        }};
      };
      partition.deliver({{position}, node.inputs, node.outputs, plan});
    }
  }
};

}  // namespace

constinit const gannet::Plugin gannet_plugin = gannet::Plugin::of<Negator>();
