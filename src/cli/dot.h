#pragma once

#include "gannet/program.h"

namespace gannet::cli {

/// The optimized graph, for Graphviz. Fused nodes share a box, and a subgraph shows as the node that runs it.
std::string to_dot(const Program& program);

}  // namespace gannet::cli
