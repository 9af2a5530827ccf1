#pragma once

#include <memory>

#include "gannet/backend.h"

namespace gannet {

/// CpuRef: plain loops that define the result of every operator.
std::unique_ptr<Backend> make_reference_backend();

}  // namespace gannet
