#pragma once

#include "backends/cpu/lowering.h"

namespace gannet::cpu {

/// A Conv or TransposeConv, or a FullyConnected with constant weights.
bool is_layer(const Graph& graph, const Node& node);

Refusal layer_refusal(const Graph& graph, const Node& node);

/// A layer that CpuAcc takes, seen as a convolution of rows and columns. It holds all that is known before
/// the size of the image is.
///
/// A transposed convolution with stride s is a plain one with s times the channels on each axis: one set for
/// each phase, that is, for each remainder of a result's position.
struct Layer {
  Layer(const Graph& graph, const Node& node);

  bool is_depthwise() const { return inputs_per_group == 1 && inputs == outputs && inputs > 1; }

  /// Whether each output pixel comes from all the channels of the same input pixel.
  bool is_pointwise() const;

  bool is_transposed() const { return std::holds_alternative<TransposeConv>(node->op); }

  bool has_integer_weights() const { return filter->is_quantized(); }

  /// Float input with int8 weights.
  bool is_hybrid() const { return !input->is_quantized() && has_integer_weights(); }

  bool is_wide() const { return input->data_type == DataType::Int16; }

  bool gives_sums() const { return result->data_type == DataType::Int32; }

  /// Whether its kernel leaves the sums as they are, so that no layer can follow it in a chain.
  bool ends_in_sums() const { return gives_sums() || is_hybrid() || is_wide(); }

  /// The node's output channel that one of the layer's stands for.
  Index node_channel(Index channel) const { return channel % filter->shape[0]; }

  /// The weights of one output channel, as [row][column][input]: real, or stored less their zero point.
  void read_weights(Index channel, std::span<float> real) const;
  void read_weights(Index channel, std::span<std::int16_t> centered) const;

  Index weights_per_channel() const { return rows.filter * columns.filter * inputs_per_group; }

  const Node* node;
  const TensorType* input;
  const TensorType* filter;
  const TensorType* result;
  /// These two last only until the kernel is delivered.
  const Tensor* weights;
  const Tensor* bias = nullptr;
  Activation activation;
  RoundingRule rounding;
  bool asymmetric_inputs = false;
  Index inputs, outputs, inputs_per_group;
  /// Only their filter, stride and dilation are set.
  Slide rows, columns;
  Index row_phases = 1, column_phases = 1;
  /// Every amount of padding that the first column can have. It may depend on the width.
  std::vector<Index> left_paddings{0};
  bool is_padded = false;

 private:
  void slide(const Window& window);

  /// `read(channel, weights)` gives those of the node.
  template <class Weight, class Read>
  void gather_weights(Index channel, std::span<Weight> gathered, const Read& read) const;
};

}  // namespace gannet::cpu
