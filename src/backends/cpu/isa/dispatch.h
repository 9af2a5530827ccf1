#pragma once

#include <vector>

#include "backends/cpu/isa/isa.h"

namespace gannet::cpu {

/// The instruction sets that this processor runs, slowest first.
std::vector<const Isa*> available_isas();

/// The best one that `GANNET_ISA` allows. Throws if that names none.
const Isa& chosen_isa();

}  // namespace gannet::cpu
