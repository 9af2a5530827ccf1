#include "core/fixed_point.h"

#include <gtest/gtest.h>

#include <cmath>

namespace gannet {
namespace {

TEST(FixedPoint, MultiplierSplitsIntoMantissaAndExponent) {
  EXPECT_EQ(Multiplier{0.75}.mantissa, 3 << 29);
  EXPECT_EQ(Multiplier{0.75}.exponent, 0);
  EXPECT_EQ(Multiplier{1 - 0x1p-40}, Multiplier{1});
  EXPECT_EQ(Multiplier{0x1p-33}, Multiplier{});
  EXPECT_EQ(Multiplier{6}(-7), -42);
}

TEST(FixedPoint, ProductsRoundTiesUpAndShiftsAwayFromZero) {
  EXPECT_EQ(fraction_multiply(3, 1 << 30), 2);
  EXPECT_EQ(fraction_multiply(-3, 1 << 30), -1);
  EXPECT_EQ(fraction_multiply(INT32_MIN, INT32_MIN), INT32_MAX);
  EXPECT_EQ(rounding_shift_right(3, 1), 2);
  EXPECT_EQ(rounding_shift_right(-3, 1), -2);
  EXPECT_EQ(rounding_shift_right(INT32_MAX, 31), 1);
}

TEST(FixedPoint, ExponentialAndReciprocalFollowTheRealFunctions) {
  for (std::int64_t x = 0; x <= INT32_MAX; x += 999983) {
    const auto real = static_cast<double>(x);
    EXPECT_NEAR(exp_of_negative(wrap(-x), 5) * 0x1p-31, std::exp(-real * 0x1p-26), 3e-7);
    EXPECT_NEAR(reciprocal_of_one_plus(wrap(x)) * 0x1p-31, 1 / (1 + real * 0x1p-31), 1e-8);
  }
}

}  // namespace
}  // namespace gannet
