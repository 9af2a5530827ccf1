#include "backends/cpu/chains/layer.h"

#include <set>

#include "backends/cpu/weights.h"

namespace gannet::cpu {
namespace {

/// Rows are stored with their padding, so a window this wide would cost memory out of all proportion.
constexpr Index widest_window = 4096;

/// The position in a window's attributes of the columns of a filter of this rank.
int column_axis(const Shape& filter) { return filter.rank() - 3; }

Refusal window_refusal(const Window& window, const Shape& image, const Shape& filter) {
  if (filter.rank() < 3 || filter.rank() > 4) return "it convolves over one or two axes only";
  if (!image.has_rank() || image.back() == unknown) return "the number of channels is known only at run time";
  for (int axis = 0; axis <= column_axis(filter); ++axis) {
    const auto reach = std::max<Index>({filter[axis + 1] * window.dilations[axis], window.strides[axis],
                                        window.before[axis], window.after[axis]});
    if (reach > widest_window || reach * image.back() > Shape::max_elements / 16)
      return "the window is too wide";
  }
  return {};
}

}  // namespace

bool is_layer(const Node& node) {
  return std::holds_alternative<Conv>(node.op) || std::holds_alternative<FullyConnected>(node.op);
}

Refusal layer_refusal(const Graph& graph, const Node& node) {
  const Operands in = graph.operands(node);
  if (in.data(1) == nullptr || (in.has(2) && in.data(2) == nullptr)) return "the weights are not constant";
  if (in[0].data_type != DataType::Float32 &&
      !(is_byte(in[0].data_type) && in[0].is_quantized() && is_byte(in[1].data_type)))
    return fmt::format("it has no {} arithmetic", in[0].data_type);
  const Shape& filter = in[1].shape;
  if (filter.count() == 0) return "the weights are empty";
  if (in.has(2) && in[2].shape.count() != filter[0]) return "the bias does not suit the weights";
  if (const auto* conv = std::get_if<Conv>(&node.op))
    return window_refusal(conv->window, in[0].shape, filter);
  return filter.rank() == 2 ? Refusal{} : Refusal{"the weights are not a matrix"};
}

Layer::Layer(const Graph& graph, const Node& node)
    : node(&node),
      input(&graph[node.inputs[0]].type),
      result(&graph[node.outputs[0]].type),
      weights(&graph[node.inputs[1]].constant.value()),
      rounding(rounding_of(node.op)),
      inputs(weights->type().shape.back()),
      outputs(weights->type().shape[0]),
      inputs_per_group(inputs) {
  if (node.input(2)) bias = &graph[node.inputs[2]].constant.value();
  if (const auto* dense = std::get_if<FullyConnected>(&node.op)) {
    activation = dense->activation;
    asymmetric_inputs = dense->asymmetric_inputs;
    return;
  }
  const auto& conv = std::get<Conv>(node.op);
  const Window& window = conv.window;
  const Shape& filter = weights->type().shape;
  const int axis = column_axis(filter);
  activation = conv.activation;
  asymmetric_inputs = conv.asymmetric_inputs;
  inputs = input->shape.back();
  if (axis == 1) rows = Slide::over(window, 0, unknown, filter[1]);
  columns = Slide::over(window, axis, unknown, filter[axis + 1]);
  is_padded = window.padding == Padding::Explicit &&
              (window.before != Window::PerAxis{} || window.after != Window::PerAxis{});

  // Widths that are equal modulo the stride get the same padding.
  const Index known_width = input->shape[axis + 1];
  std::set<Index> paddings;
  for (Index rest = 0; rest < columns.stride; ++rest) {
    const Index width = known_width != unknown ? known_width : columns.extent() + rest;
    paddings.insert(Slide::over(window, axis, width, columns.filter).before);
  }
  left_paddings.assign(paddings.begin(), paddings.end());
}

bool Layer::is_pointwise() const {
  return rows.filter * columns.filter * rows.stride * columns.stride == 1 && !is_padded &&
         inputs_per_group == inputs;
}

void Layer::read_weights(Index channel, std::span<float> real) const {
  const Index first = channel * weights_per_channel();
  if (!is_hybrid()) {
    std::copy_n(reinterpret_cast<const float*>(weights->data()) + first, real.size(), real.begin());
    return;
  }
  const auto* stored = reinterpret_cast<const std::int8_t*>(weights->data()) + first;
  const float scale = weights->type().quantization.scale(channel);
  std::transform(stored, stored + real.size(), real.begin(),
                 [scale](std::int8_t w) { return static_cast<float>(w) * scale; });
}

void Layer::read_weights(Index channel, std::span<std::int16_t> centered) const {
  read_centered(*weights, channel, centered);
}

}  // namespace gannet::cpu
