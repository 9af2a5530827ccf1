#pragma once

#include <vector>

#include "backends/cpu/lowering.h"

namespace gannet::cpu {

/// From the sums of int16 products, which come in parts of 32 bits, to int16 results.
class WideRounder {
 public:
  /// There is a `Rescale` and a bias for each channel. The parts are as in `WideScalings`.
  WideRounder(const Isa& isa, const std::vector<Rescale>& rescales, const std::vector<std::int64_t>& biases,
              Index parts, Index high_parts = 0);

  void operator()(Index rows, const std::byte* sums, std::byte* out) const;

 private:
  const Isa& isa_;
  Index channels_, parts_, high_parts_;
  Bounds bounds_;
  std::vector<std::int32_t> mantissas_, excesses_;
  std::vector<std::uint64_t> offsets_, shifts_;
};

}  // namespace gannet::cpu
