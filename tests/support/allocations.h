#pragma once

#include <cstddef>

namespace gannet::test {

/// The bytes that the process has asked `operator new` for so far.
std::size_t allocated_bytes();

}  // namespace gannet::test
