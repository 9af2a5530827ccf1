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

  /// Elements of 2 and 4 bits become bytes. Every call of a function or loop body shares one result.
  Tensor decode(const StoredTensor& stored);
  /// 2 or 4 if `decode` made this tensor from elements of that many bits, and otherwise 0.
  int packed_bits(const Tensor& tensor) const;

 private:
  Tensor decode_dense(Text message);
  Tensor decode_sparse(Text message);
  SharedBytes external_bytes(const std::map<Text, Text>& entries);

  SharedBytes file_;
  std::optional<std::filesystem::path> folder_;
  std::map<std::filesystem::path, SharedBytes> external_files_;
  /// By the place of the message in the file.
  std::map<const char*, Tensor> decoded_;
  /// By the place of the elements, which `decoded_` keeps alive.
  std::map<const std::byte*, int> packed_bits_;
};

}  // namespace gannet::onnx
