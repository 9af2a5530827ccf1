// Small tensors that ask for much work.
#include "backends/common/resampling.h"
#include "support/running.h"

namespace gannet::test {
namespace {

/// Expects one node, on inputs of zeros, to be cancelled after it has begun.
void expect_cancelled_inside(const Op& op, const std::vector<TensorType>& types) {
  Network network;
  std::vector<Value> values;
  std::vector<Tensor> tensors;
  std::vector<TensorView> inputs;
  for (const TensorType& type : types) {
    values.push_back(network.input("x", type));
    inputs.push_back(tensors.emplace_back(Tensor::zeros(type)).view());
  }
  network.output("y", network.add_node(op, values)[0]);
  Runner runner{Program{network, {.backends = {"CpuRef"}}}};
  int checks = 0;
  const RunLimits limits{.should_stop = [&] { return ++checks > 1; }};
  EXPECT_THROW(runner.run(inputs, {}, limits), Interrupted) << name_of(op);
}

TEST(Limits, EndALongReferenceKernel) {
  const auto real = [](const Shape& shape) { return TensorType{DataType::Float32, shape}; };
  const TensorType image = real({1, 64, 64, 1});
  const TensorType one_index{DataType::Int32, {1}};
  expect_cancelled_inside(Conv{{.padding = Padding::Same}}, {image, image});
  expect_cancelled_inside(Pool{.size{64, 64}, .window{.padding = Padding::Same}}, {image});
  expect_cancelled_inside(MatMul{}, {real({200, 200}), real({200, 200})});
  expect_cancelled_inside(RoiPool{.height = 2, .y_samples = 1024, .x_samples = 1024},
                          {image, real({1, 4}), one_index});
  expect_cancelled_inside(HashProjection{}, {real({32, 32}), real({1000})});
  expect_cancelled_inside(BoxSuppression{.score_threshold = -1},
                          {real({2000, 2}), real({2000, 8}), {DataType::Int32, {2000}}});
  expect_cancelled_inside(DetectionPostProcess{.max_detections = 2000},
                          {real({1, 2000, 4}), real({1, 2000, 1}), real({2000, 4})});
}

TEST(Limits, APoolSpendsNoTimeOnPadding) {
  constexpr int widest = std::numeric_limits<int>::max();
  Network network;
  const Pool pool{Pool::Kind::Average, {widest, widest}, {.padding = Padding::Same}};
  network.output("y", network.add(pool, {network.input("x", {DataType::Float32, {1, 2, 2, 1}})}));
  EXPECT_THAT(elements<float>(run_plainly(network, {Tensor::of<float>({1, 2, 2, 1}, {1, 2, 3, 6})})[0]),
              testing::Each(3));
}

std::vector<float> response_norm_of(int radius, const std::vector<float>& row) {
  ResponseNorm op;
  op.radius = radius;
  op.bias = 0;
  op.alpha = 1;
  op.beta = 0.5F;
  Network network;
  network.output("y", network.add(op, {network.input("x", {DataType::Float32, {1, std::ssize(row)}})}));
  return elements<float>(run_plainly(network, {Tensor::of<float>({1, std::ssize(row)}, row)})[0]);
}

TEST(Limits, AResponseNormSpendsNoTimeOnItsRadius) {
  EXPECT_THAT(response_norm_of(1 << 20, std::vector<float>(1 << 20, 3)), testing::Each(1.0F / 1024));
}

TEST(Limits, AResponseNormForgetsWhatHasLeftItsWindow) {
  EXPECT_THAT(response_norm_of(1, {1e30F, 0, 3, 4, 12, 3, 4}),
              testing::Pointwise(testing::FloatEq(),
                                 {1.0F, 0.0F, 3.0F / 5, 4.0F / 13, 12.0F / 13, 3.0F / 13, 4.0F / 5}));
}

TEST(Limits, TheTablesOfAResizeCountAsBlocks) {
  constexpr Index rows = (1 << 30) + 1;
  EXPECT_THAT([] { nearest_samples({}, 1, rows); }, fails_with("over the limit of 8589934592"));
  EXPECT_THAT([] { float_samples({}, 1, rows); }, fails_with("over the limit of 8589934592"));
  EXPECT_THAT([] { fixed_point_samples({}, 1, rows); }, fails_with("over the limit of 8589934592"));
}

}  // namespace
}  // namespace gannet::test
