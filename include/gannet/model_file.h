#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "gannet/program.h"

#pragma GCC visibility push(default)

namespace gannet {

struct ReadOptions {
  /// The TFLite signature to read, whose names the inputs and outputs then have. By default, it is the main
  /// subgraph, with the names of its tensors.
  std::string signature{};
  /// For TFLite: one for each input, in place of those in the file.
  std::vector<Shape> input_shapes{};
};

/// Reads a .tflite, .onnx or .gannet file, whatever its name. Errors name the file, and list every
/// unsupported operator at once.
Network read_model(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for a model in memory, which is copied. It cannot have external data.
Network read_model(std::span<const std::byte> bytes, const ReadOptions& options = {});

/// Reads and compiles a file, in less time and memory than doing one after the other. The file must not be
/// overwritten until it returns.
Program compile_model(const std::filesystem::path& path, CompileOptions options = {},
                      const ReadOptions& read_options = {});

/// Writes a .gannet file, which can hold any network. Nothing at `path` changes unless it all succeeds.
void write_model(const Network& network, const std::filesystem::path& path);

/// The bytes of that file.
std::vector<std::byte> serialize_model(const Network& network);

/// What a TFLite file says of itself, beyond its network. It is empty for other formats.
struct ModelInfo {
  struct Port {
    std::string name;
    /// The number of its tensor in the file.
    int tensor = 0;
    /// Of the main subgraph's ports: as the file stores it, with a size even for an axis that is open.
    Shape shape{};
    /// From the metadata: a pixel or sample x is meant to become (x - mean) / deviation.
    std::vector<float> means{}, deviations{};
    /// From the metadata: the member of the file, which is then also a ZIP archive, that holds the labels.
    std::string labels_file{};
  };

  struct Signature {
    std::string name;
    std::vector<Port> inputs, outputs;
  };

  /// Of the main subgraph.
  std::vector<Port> inputs, outputs;
  std::vector<Signature> signatures;
};

ModelInfo describe_model(const std::filesystem::path& path);
ModelInfo describe_model(std::span<const std::byte> bytes);

}  // namespace gannet

#pragma GCC visibility pop
