#pragma once

#include <map>
#include <vector>

#include "adapters/delegate/host.h"
#include "formats/tflite/model.h"

namespace gannet::delegate {

struct HostOperator {
  HostOperator(host::Context& context, int index);

  host::Node* node = nullptr;
  host::Registration* registration = nullptr;
};

/// For each tensor that follows from constants alone, such as dequantized weights, the node that writes it.
using Derivations = std::map<int, int>;

/// Some of the host's nodes, written out as a model of their own, so that the file reader can translate them.
/// It includes the nodes that derive their constants, and points to the host's weights.
struct Excerpt {
  /// The model's outputs are `results`, and then the variable tensors that the nodes use.
  Excerpt(host::Context& context, std::span<const int> nodes, std::vector<int> results,
          const Derivations& derivations);

  /// The host's tensors.
  std::vector<int> inputs, outputs;
  tflite::Model model;
};

Shape shape_of(const host::Tensor& tensor);

}  // namespace gannet::delegate
