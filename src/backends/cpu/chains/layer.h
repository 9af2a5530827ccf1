#pragma once

#include "backends/cpu/lowering.h"

namespace gannet::cpu {

bool is_layer(const Node& node);

/// Why CpuAcc cannot run a Conv or FullyConnected node.
Refusal layer_refusal(const Graph& graph, const Node& node);

/// A Conv or FullyConnected node that CpuAcc takes, seen as a convolution of rows and columns.
/// It holds all that is known before the size of the image is.
struct Layer {
  Layer(const Graph& graph, const Node& node);

  bool is_depthwise() const { return inputs_per_group == 1 && inputs == outputs && inputs > 1; }

  /// Whether each output pixel comes from all the channels of the same input pixel.
  bool is_pointwise() const;

  bool is_quantized() const { return input->is_quantized(); }

  bool gives_sums() const { return result->data_type == DataType::Int32; }

  /// Float input with int8 weights.
  bool is_hybrid() const { return !is_quantized() && weights->type().is_quantized(); }

  /// The weights of one output channel, as [row][column][input]: real, or stored less their zero point.
  void read_weights(Index channel, std::span<float> real) const;
  void read_weights(Index channel, std::span<std::int16_t> centered) const;

  Index weights_per_channel() const { return rows.filter * columns.filter * inputs_per_group; }

  const Node* node;
  const TensorType* input;
  const TensorType* result;
  const Tensor* weights;
  const Tensor* bias = nullptr;
  Activation activation;
  RoundingRule rounding;
  bool asymmetric_inputs = false;
  Index inputs, outputs, inputs_per_group;
  /// Only their filter, stride and dilation are set.
  Slide rows, columns;
  /// Every amount of padding that the first column can have. It may depend on the width.
  std::vector<Index> left_paddings{0};
  bool is_padded = false;
};

}  // namespace gannet::cpu
