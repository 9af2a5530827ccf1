#pragma once

#include <vector>

#include "cli/commands.h"

namespace gannet::cli {

/// One tensor for each input of the program, from the files named on the command line.
std::vector<Tensor> read_inputs(const Program& program, const Arguments& arguments);

/// Seeded random tensors, with 1 for each unknown size. Integers that may be indices or sizes are zero.
std::vector<Tensor> random_inputs(const Program& program);

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors);

}  // namespace gannet::cli
