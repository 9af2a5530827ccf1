#pragma once

#include <span>

#include "cli/printing.h"

namespace gannet::cli {

/// A page that needs no other file and runs no script. `times` are each run's, fastest first.
std::string html_report(const std::string& model, const Json& report, std::span<const double> times);

/// "12 Conv[1,8,8,4], 13 Add[1,8,8,4]", for one of a report's kernels.
std::string nodes_of(const Json& kernel);

}  // namespace gannet::cli
