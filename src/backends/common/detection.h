#pragma once

#include "backends/common/node_kernel.h"

namespace gannet {

/// Sorting and suppression do not vectorize, so both CPU backends run this task.
Task detection_task(const DetectionPostProcess& op, const Operands& in, const ResultTypes& out);

}  // namespace gannet
