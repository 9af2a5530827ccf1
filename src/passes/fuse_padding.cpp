// Only a convolution can absorb a Pad. A pool ignores its own padding, so for it the zeros are data.
#include <limits>

#include "passes/passes.h"
#include "passes/rewrite.h"

namespace gannet {

void fuse_padding(Graph& graph) {
  Rewriter::apply(graph, [&](const Rewriter& rewriter, Node& node) -> std::vector<Value> {
    auto* conv = std::get_if<Conv>(&node.op);
    const Node* pad = rewriter.producer_of_kind<Pad>(node.input(0));
    if (conv == nullptr || pad == nullptr || conv->window.padding != Padding::Explicit) return {};
    const Operands in = graph.operands(*pad);
    if (std::get<Pad>(pad->op).mode != Pad::Mode::Constant || in.has(2) || in.data(1) == nullptr ||
        !in[0].shape.has_rank() || in[0].quantization != graph[node.inputs[0]].type.quantization) {
      return {};
    }
    const std::vector<Index> amounts = in.integers(1);
    const int rank = in[0].shape.rank();
    if (rank < 3 || rank > Window::max_axes + 2) return {};
    Window window = conv->window;
    for (int i = 0; i < 2 * rank; ++i) {
      const int axis = i / 2;
      if (axis == 0 || axis == rank - 1) {
        if (amounts[i] != 0) return {};
        continue;
      }
      int& padding = (i % 2 == 0 ? window.before : window.after)[axis - 1];
      if (in[0].shape[axis] == 0 || amounts[i] + padding > std::numeric_limits<int>::max()) return {};
      padding += static_cast<int>(amounts[i]);
    }
    conv->window = window;
    node.inputs[0] = pad->inputs[0];
    return {};
  });
}

}  // namespace gannet
