#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "gannet/types.h"

namespace gannet {

/// A function of an int16 as TFLite computes it: in 512 straight pieces.
class Curve {
 public:
  Curve(const Quantization& input, const Quantization& result, const std::function<float(float)>& function);
  /// From `first` to `last`, for results with 15 fraction bits. It is sampled in double.
  Curve(double first, double last, double (*function)(double));

  std::int32_t operator()(std::int32_t stored) const {
    const std::int16_t* piece = &knots_[256 + (stored >> 7)];
    const auto slope = static_cast<std::int16_t>(piece[1] - piece[0]);
    return static_cast<std::int16_t>(piece[0] + ((slope * (stored & 127) + 64) >> 7));
  }

  /// The ends of the pieces, from the lowest input up.
  const std::int16_t* knots() const { return knots_.data(); }

 private:
  template <class Real, class Function>
  void sample(Real first, Real last, Real gain, const Function& function);

  std::array<std::int16_t, 513> knots_{};
};

}  // namespace gannet
