// The whole C++ API for building, reading and running networks.
#pragma once

#include <string_view>

#include "gannet/backend.h"
#include "gannet/error.h"
#include "gannet/model_file.h"
#include "gannet/network.h"
#include "gannet/program.h"
#include "gannet/runner.h"

#pragma GCC visibility push(default)

namespace gannet {

std::string_view version();

/// The instruction set that `CpuAcc` uses: the best one of this processor, capped by `GANNET_ISA`.
std::string_view cpu_isa();

/// The instruction sets that `CpuAcc` can use on this processor, slowest first.
std::vector<std::string_view> cpu_isas();

/// Multiply-adds in a second.
struct Peak {
  double real = 0, integer = 0;

  /// The time that a kernel's arithmetic takes at this pace.
  double seconds_for(const KernelTime& kernel) const {
    return kernel.real_multiply_adds / real + kernel.integer_multiply_adds / integer;
  }
};

/// Measures `CpuAcc`'s inner loops on one core, on operands that stay in cache. It takes a few milliseconds.
Peak cpu_peak();

}  // namespace gannet

#pragma GCC visibility pop
