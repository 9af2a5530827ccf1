// Small tensors that ask for much work.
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

}  // namespace
}  // namespace gannet::test
