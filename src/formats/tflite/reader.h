#pragma once

#include "formats/tflite/model.h"
#include "gannet/model_file.h"

namespace gannet::tflite {

/// The network of one signature, or of the main subgraph. Its constants share the model's bytes.
/// `shapes`, if any are given, replace those that the file gives its inputs.
Network read(const Model& model, const std::string& signature, std::span<const Shape> shapes = {});

ModelInfo describe(const Model& model);

}  // namespace gannet::tflite
