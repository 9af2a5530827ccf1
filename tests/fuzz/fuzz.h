#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace gannet::fuzz {

/// While it lives, large allocations fail. A valid model may ask for hours of work, but few do without asking
/// for memory too.
struct Budget {
  Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();
};

}  // namespace gannet::fuzz
