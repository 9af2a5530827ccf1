// The whole C++ API for building, reading and running networks.
#pragma once

#include <string_view>

#include "gannet/backend.h"
#include "gannet/error.h"
#include "gannet/model_file.h"
#include "gannet/network.h"
#include "gannet/program.h"
#include "gannet/runner.h"

namespace gannet {

std::string_view version();

/// The instruction set that `CpuAcc` uses: the best one of this processor, capped by `GANNET_ISA`.
std::string_view cpu_isa();

/// The instruction sets that `CpuAcc` can use on this processor, slowest first.
std::vector<std::string_view> cpu_isas();

}  // namespace gannet
