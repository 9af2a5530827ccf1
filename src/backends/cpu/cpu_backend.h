#pragma once

#include <memory>

#include "gannet/backend.h"

namespace gannet {

/// CpuAcc: vector kernels for the best instruction set that the processor has.
std::unique_ptr<Backend> make_cpu_backend();

}  // namespace gannet
