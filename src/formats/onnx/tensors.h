#pragma once

#include <map>

#include "core/files.h"
#include "formats/onnx/messages.h"
#include "gannet/tensor.h"

namespace gannet::onnx {

/// Throws, with ONNX's name for it, unless Gannet has this element type.
DataType data_type_of(Index code);

/// Decodes a model's tensors.
class TensorStore {
 public:
  TensorStore(SharedBytes file, std::optional<std::filesystem::path> folder)
      : file_(std::move(file)), folder_(std::move(folder)) {}

  /// Elements of 2 and 4 bits become bytes.
  Tensor decode(const StoredTensor& stored);

 private:
  Tensor decode_dense(Text message);
  Tensor decode_sparse(Text message);
  SharedBytes external_bytes(const std::map<Text, Text>& entries);

  SharedBytes file_;
  std::optional<std::filesystem::path> folder_;
  std::map<std::filesystem::path, SharedBytes> external_files_;
};

}  // namespace gannet::onnx
