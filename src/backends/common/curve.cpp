#include "backends/common/curve.h"

#include <cmath>

#include "core/type_switch.h"

namespace gannet {

// Each knot moves by half the error at the middle of its piece, which halves the largest error.
template <class Real, class Function>
void Curve::sample(Real first, Real last, Real gain, const Function& function) {
  const Real step = (last - first) / 512;
  for (int i = 0; i < 512; ++i) {
    const Real x = first + static_cast<Real>(i) * step;
    const Real start = std::round(function(x) * gain);
    const Real line = std::round((function(first + static_cast<Real>(i + 1) * step) * gain + start) / 2);
    knots_[i] = convert_number<std::int16_t>(
        start - std::round((line - std::round(function(x + step / 2) * gain)) / 2));
  }
  knots_.back() = convert_number<std::int16_t>(std::round(function(last) * gain));
}

Curve::Curve(const Quantization& input, const Quantization& result,
             const std::function<float(float)>& function) {
  const auto real = [](const Quantization& grid, std::int32_t stored) {
    return grid.scale() * static_cast<float>(stored - grid.zero_point());
  };
  sample(real(input, -32768), real(input, 32767), 65536 / (real(result, 32767) - real(result, -32768)),
         function);
}

Curve::Curve(double first, double last, double (*function)(double)) {
  sample(first, last, 32768.0, function);
}

}  // namespace gannet
