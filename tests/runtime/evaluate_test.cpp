#include "runtime/evaluate.h"

#include "support/running.h"

namespace gannet::test {
namespace {

TEST(Evaluate, ComputesWithFloat16) {
  const Tensor x = Tensor::of<Half>({2}, {Half{-1.5F}, Half{7.0F}});
  const Tensor y = evaluate(Clamp{Activation::relu6()}, {x}, {x.type()})[0];
  EXPECT_EQ(static_cast<float>(y.as<Half>()[0]), 0);
  EXPECT_EQ(static_cast<float>(y.as<Half>()[1]), 6);
}

}  // namespace
}  // namespace gannet::test
