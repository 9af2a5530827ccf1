#pragma once

#include <cstddef>

namespace gannet::test {

/// How often the process has called `operator new`.
std::size_t allocation_count();

}  // namespace gannet::test
