#pragma once

#include "core/files.h"
#include "gannet/network.h"
#include "graph/evaluator.h"

namespace gannet::onnx {

/// The format has no identifier, but a model starts with its IR version.
inline bool is_onnx(std::span<const std::byte> file) { return file.size() > 1 && file[0] == std::byte{0x08}; }

/// The network's constants share `file`. External data is read from inside `folder`, if there is one.
Network read(const SharedBytes& file, const std::optional<std::filesystem::path>& folder,
             const Evaluator& evaluate);

}  // namespace gannet::onnx
