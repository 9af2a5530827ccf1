#pragma once

#include <cstddef>
#include <cstdint>

namespace gannet::test {

/// The bytes that the process has asked `operator new` for so far.
std::size_t allocated_bytes();

/// The bytes that it holds now.
std::size_t live_bytes();

/// Makes one allocation fail, after `count` more succeed. Returns whether the last such failure is still to
/// come. A negative count calls it off.
bool fail_allocation_after(std::int64_t count);

}  // namespace gannet::test
