#pragma once

#include <vector>

#include "cli/commands.h"

namespace gannet::cli {

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// The file of each input, from the words on the command line. An .npz file may serve several.
std::vector<std::filesystem::path> assign_files(const std::vector<PortInfo>& ports,
                                                const std::vector<std::string>& words);

/// Input `index`.
Reading read_input(const std::filesystem::path& path, const std::vector<PortInfo>& ports, std::size_t index,
                   const Arguments& arguments);

/// Seeded, with 1 for each unknown size. Integers that may be indices or sizes are zero.
std::vector<Tensor> random_inputs(const std::vector<PortInfo>& ports);

/// From the files on the command line, if there are any, with a note of what was done to each.
std::vector<Tensor> given_or_random_inputs(const std::vector<PortInfo>& ports, const Arguments& arguments);

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors);

}  // namespace gannet::cli
