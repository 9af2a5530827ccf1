#include "backends/reference/reference_backend.h"

#include "backends/reference/tasks.h"
#include "core/require.h"

namespace gannet {
namespace {

class ReferenceBackend final : public Backend {
 public:
  std::optional<std::string> refusal(const Graph& /*graph*/, const Node& /*node*/) const override {
    return {};
  }

  void compile(const Partition& partition) const override {
    const Graph& graph = partition.graph;
    for (std::size_t position = partition.first; position < partition.last; ++position) {
      const Op& op = graph.nodes[position].op;
      partition.deliver(node_kernel(graph, position, [&op](const Operands& in, const ResultTypes& out) {
        return std::visit(
            [&]<class T>(const T& self) -> Task {
              if constexpr (std::is_same_v<T, If> || std::is_same_v<T, While>) {
                fail("only the runtime can run {}", T::name);
              } else {
                return reference::task_for(self, in, out);
              }
            },
            op);
      }));
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace gannet
