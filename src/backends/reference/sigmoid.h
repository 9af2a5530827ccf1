#pragma once

#include <cstdint>

namespace gannet::reference {

/// The logistic function or the hyperbolic tangent of an int16, with 15 fraction bits, as TFLite computes it:
/// by straight lines between the entries of a table.
class Sigmoid {
 public:
  Sigmoid(float input_scale, bool is_tanh);

  std::int32_t operator()(std::int32_t stored) const;

 private:
  std::int64_t multiplier_;
  int shift_ = 0;
  bool is_tanh_;
};

}  // namespace gannet::reference
