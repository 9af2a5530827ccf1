#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/picture.h"
#include "gannet/gannet.h"

namespace gannet::cli {

enum ExitCode : std::uint8_t { success = 0, failure = 1, wrong_usage = 2, divergence = 3 };

/// Everything the command line can say. Each command reads its own part.
struct Arguments {
  std::filesystem::path model;
  /// Each is a path, or NAME=PATH.
  std::vector<std::string> inputs;
  ReadOptions read;
  CompileOptions compile;
  int threads = 1;
  bool json = false;
  Normalization normalization;
  bool quantize = false;

  std::filesystem::path labels, output;
  int top = 5;

  std::filesystem::path dot;

  double seconds = 1;
  bool profile = false;
  std::filesystem::path trace, html;

  std::filesystem::path twin, dump;
  std::vector<std::string> reference_backends{"CpuRef"};
  std::optional<double> tolerance;
};

Program compile_model(const Arguments& arguments);

/// What the model's metadata says of its input or output `index`. It says nothing of signatures.
ModelInfo::Port port_notes(const Arguments& arguments, std::vector<ModelInfo::Port> ModelInfo::* side,
                           std::size_t index);

ExitCode run(const Arguments& arguments);
ExitCode inspect(const Arguments& arguments);
ExitCode bench(const Arguments& arguments);
ExitCode compare(const Arguments& arguments);
ExitCode convert(const Arguments& arguments);

}  // namespace gannet::cli
