// Functions of an int16 as TFLite computes them: straight lines between the entries of a table.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "gannet/types.h"

namespace gannet::reference {

/// Any function, in 512 pieces.
class Curve {
 public:
  Curve(const Quantization& input, const Quantization& result, const std::function<float(float)>& function);
  /// From `first` to `last`, for results with 15 fraction bits. It is sampled in double.
  Curve(double first, double last, double (*function)(double));

  std::int32_t operator()(std::int32_t stored) const;

 private:
  template <class Real, class Function>
  void sample(Real first, Real last, Real gain, const Function& function);

  std::array<std::int16_t, 513> knots_{};
};

/// The logistic function or the hyperbolic tangent, with 15 fraction bits.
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
