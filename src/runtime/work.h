#pragma once

#include "gannet/backend.h"
#include "gannet/runner.h"

namespace gannet {

/// The multiply-adds of one run of a kernel.
KernelTime work_of(const Graph& graph, const Kernel& kernel, const PlanContext& context);

}  // namespace gannet
