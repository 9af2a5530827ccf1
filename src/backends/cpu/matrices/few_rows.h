#pragma once

#include "backends/cpu/chains/layer.h"

namespace gannet::cpu {

/// Whether a layer is better run as a `Matrix` than as a chain: reading its weights is all of the work.
bool has_few_rows(const Layer& layer);

Kernel few_rows_kernel(const Workshop& shop, std::size_t position);

}  // namespace gannet::cpu
