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
  // A depthwise filter is packed for each padding that it can meet.
  constexpr int most_paddings = 8;
  const int axis = column_axis(filter);
  if (window.padding != Padding::Explicit && image[axis + 1] == unknown &&
      window.strides[axis] > most_paddings && filter.back() == 1)
    return "the stride is too long for an open width";
  return {};
}

Refusal transposed_refusal(const Window& window, const Shape& image, const Shape& filter) {
  constexpr int most_phases = 8;
  if (Refusal reason = window_refusal(window, image, filter)) return reason;
  if (window.dilations != Window{}.dilations || image.back() != filter.back() ||
      std::ranges::max(window.strides) > most_phases) {
    return "it has no kernel for this form";
  }
  return {};
}

/// The kernels sum int16 in parts of 32 bits, and join those as the reference does with an int64 bias.
Refusal wide_refusal(const Node& node, const Operands& in, const TensorType& result) {
  constexpr Index most_depthwise_taps = 255;
  const Shape& filter = in[1].shape;
  const bool is_symmetric =
      std::ranges::count(in[1].quantization.zero_points, 0) == std::ssize(in[1].quantization.zero_points) &&
      in[0].quantization.zero_point() == 0 && result.quantization.zero_point() == 0;
  if (!is_symmetric || !result.is_quantized() || in[1].data_type != DataType::Int8 ||
      rounding_of(node.op) != RoundingRule::TiesAway || (in.has(2) && in[2].data_type != DataType::Int64) ||
      (filter.back() == 1 && filter.count(1, filter.rank()) > most_depthwise_taps)) {
    return "it has no kernel for this form of int16 layer";
  }
  return {};
}

bool has_constant_weights(const Graph& graph, const Node& node) {
  return graph[node.inputs[1]].constant && (!node.input(2) || graph[node.inputs[2]].constant);
}

}  // namespace

bool is_layer(const Graph& graph, const Node& node) {
  return std::holds_alternative<Conv>(node.op) || std::holds_alternative<TransposeConv>(node.op) ||
         (std::holds_alternative<FullyConnected>(node.op) && has_constant_weights(graph, node));
}

Refusal layer_refusal(const Graph& graph, const Node& node) {
  const Operands in = graph.operands(node);
  if (!has_constant_weights(graph, node)) return "the weights are not constant";
  if (Refusal reason = type_refusal(in[0])) return reason;
  if (in[0].is_quantized() && !(is_byte(in[1].data_type) && in[1].is_quantized()))
    return fmt::format("it has no kernel for these {} weights", in[1].data_type);
  const Shape& filter = in[1].shape;
  if (filter.count() == 0 || filter.rank() == 0) return "the weights are empty";
  if (in.has(2) && in[2].shape.count() != filter[0]) return "the bias does not suit the weights";
  if (in[0].data_type == DataType::Int16) {
    if (Refusal reason = wide_refusal(node, in, graph[node.outputs[0]].type)) return reason;
  }
  if (const auto* conv = std::get_if<Conv>(&node.op))
    return window_refusal(conv->window, in[0].shape, filter);
  if (const auto* conv = std::get_if<TransposeConv>(&node.op))
    return transposed_refusal(conv->window, in[0].shape, filter);
  return filter.rank() == 2 ? Refusal{} : Refusal{"the weights are not a matrix"};
}

Layer::Layer(const Graph& graph, const Node& node)
    : node(&node),
      input(&graph[node.inputs[0]].type),
      filter(&graph[node.inputs[1]].type),
      result(&graph[node.outputs[0]].type),
      weights(&graph[node.inputs[1]].constant.value()),
      activation(*activation_of(node.op)),
      rounding(rounding_of(node.op)),
      inputs(filter->shape.back()),
      outputs(filter->shape[0]),
      inputs_per_group(inputs) {
  if (node.input(2)) bias = &graph[node.inputs[2]].constant.value();
  if (const auto* dense = std::get_if<FullyConnected>(&node.op)) {
    asymmetric_inputs = dense->asymmetric_inputs;
  } else if (const auto* conv = std::get_if<Conv>(&node.op)) {
    asymmetric_inputs = conv->asymmetric_inputs;
    slide(conv->window);
  } else {
    asymmetric_inputs = true;
    const Window::PerAxis& strides = std::get<TransposeConv>(node.op).window.strides;
    const int axis = column_axis(filter->shape);
    row_phases = axis == 1 ? strides[0] : 1;
    column_phases = strides[axis];
    rows.filter = axis == 1 ? divide_up(filter->shape[1], row_phases) : 1;
    columns.filter = divide_up(filter->shape[axis + 1], column_phases);
    outputs *= row_phases * column_phases;
    is_padded = true;
  }
}

void Layer::slide(const Window& window) {
  const int axis = column_axis(filter->shape);
  inputs = input->shape.back();
  if (axis == 1) rows = Slide::over(window, 0, unknown, filter->shape[1]);
  columns = Slide::over(window, axis, unknown, filter->shape[axis + 1]);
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

template <class Weight, class Read>
void Layer::gather_weights(Index channel, std::span<Weight> gathered, const Read& read) const {
  if (!is_transposed()) return read(channel, gathered);
  const Shape& shape = filter->shape;
  const Index width = shape[shape.rank() - 2];
  std::vector<Weight> source(shape.count(1, shape.rank()));
  read(node_channel(channel), std::span{source});
  std::ranges::fill(gathered, Weight{});
  const Index phase = channel / shape[0];
  // Later taps of the node's filter reach back to earlier pixels.
  for (Index y = phase / column_phases; y < std::ssize(source) / inputs / width; y += row_phases) {
    for (Index x = phase % column_phases; x < width; x += column_phases) {
      const Index tap = y / row_phases * columns.filter + x / column_phases;
      std::copy_n(&source[(y * width + x) * inputs], inputs, &gathered[gathered.size() - (tap + 1) * inputs]);
    }
  }
}

void Layer::read_weights(Index channel, std::span<float> real) const {
  gather_weights(channel, real, [&](Index row, std::span<float> to) {
    std::copy_n(reinterpret_cast<const float*>(weights->data()) + row * std::ssize(to), to.size(),
                to.begin());
  });
}

void Layer::read_weights(Index channel, std::span<std::int16_t> centered) const {
  gather_weights(channel, centered,
                 [&](Index row, std::span<std::int16_t> to) { read_centered(*weights, row, to); });
}

}  // namespace gannet::cpu
