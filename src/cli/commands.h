#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/picture.h"
#include "gannet/gannet.h"

namespace gannet::cli {

/// Everything the command line can say. Each command reads its own part.
struct Arguments {
  std::filesystem::path model;
  std::vector<std::filesystem::path> inputs;
  ReadOptions read;
  CompileOptions compile;
  int threads = 1;
  bool json = false;
  Normalization normalization;

  std::filesystem::path labels;
  std::filesystem::path output;
  int top = 5;

  double seconds = 1;
  bool profile = false;
};

Program compile_model(const Arguments& arguments);

/// What the model's metadata says of its input or output `index`. It says nothing of signatures.
ModelInfo::Port port_notes(const Arguments& arguments, std::vector<ModelInfo::Port> ModelInfo::* side,
                           std::size_t index);

void run(const Arguments& arguments);
void inspect(const Arguments& arguments);
void bench(const Arguments& arguments);
void convert(const Arguments& arguments);

}  // namespace gannet::cli
