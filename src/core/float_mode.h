#pragma once

#include <cfenv>

namespace gannet {

/// While it lives, floats round as `rounding` says, subnormal ones count, and nothing traps. Then the mode is
/// the caller's again. Integer results depend on it, through the floats that decide them.
class FloatMode {
 public:
  explicit FloatMode(int rounding = FE_TONEAREST) {
    fegetmode(&previous_);
    fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
    if (rounding != FE_TONEAREST) std::fesetround(rounding);
  }

  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

  ~FloatMode() { fesetmode(&previous_); }

 private:
  femode_t previous_{};
};

}  // namespace gannet
