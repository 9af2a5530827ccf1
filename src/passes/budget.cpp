#include "passes/budget.h"

namespace gannet {
namespace {

/// So that arithmetic on shapes is always folded, and 8-bit tables are always made.
constexpr std::size_t free_bytes = 4096;

/// Enough to unpack, dequantize and transpose the narrowest weights.
constexpr std::size_t credit_per_byte = 64;

/// A kernel checks its limits about every million operations.
constexpr std::size_t bytes_per_check = 1 << 18;

}  // namespace

void Budget::credit(const Graph& graph) {
  for (const ValueInfo& value : graph.values) {
    if (!value.constant) continue;
    const std::size_t bytes = value.constant->type().bytes();
    if (bytes > free_bytes && credited_.insert(value.constant->data()).second)
      left_ += credit_per_byte * bytes;
  }
}

bool Budget::spend(std::size_t bytes) {
  if (bytes <= free_bytes) return true;
  if (bytes > left_) return false;
  left_ -= bytes;
  return true;
}

RunLimits Budget::limits() {
  return {.should_stop = [this] { return !spend(bytes_per_check); }};
}

}  // namespace gannet
