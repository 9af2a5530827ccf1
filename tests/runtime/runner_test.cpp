#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support/allocations.h"
#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

using testing::ElementsAre;
using Floats = std::vector<float>;

/// y = x + x.
Network doubler() {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {unknown, 2}});
  network.output("y", network.add(Binary{}, {x, x}));
  return network;
}

/// An inverted residual block and a classifier, large enough to be shared among threads.
Network small_classifier(Draw& draw) {
  Network network;
  Value x = network.input("image", draw.type(DataType::Int8, {1, 64, 64, 8}));
  x = add_weighted(draw, network, Conv{}, x, {96, 1, 1, 8});
  x = add_weighted(draw, network, Conv{{.padding = Padding::Same}}, x, {96, 3, 3, 1});
  x = add_weighted(draw, network, Conv{}, x, {8, 1, 1, 96});
  x = network.add(Reduce{}, {x, network.integers({1, 2})});
  network.output("scores", add_weighted(draw, network, FullyConnected{}, x, {10, 8}));
  return network;
}

TEST(Runner, WritesToTheCallersBuffers) {
  Runner runner{Program{doubler()}};
  Floats y(5, -1);
  const TensorView result =
      runner.run({{{2, 2}, Floats{1, 2, 3, 4}}}, {std::as_writable_bytes(std::span{y})})[0];
  EXPECT_EQ(result.shape, (Shape{2, 2}));
  EXPECT_THAT(y, ElementsAre(2, 4, 6, 8, -1));
  EXPECT_THAT(([&] { runner.run({{{3, 2}, Floats(6)}}, {std::as_writable_bytes(std::span{y})}); }),
              fails_with("output 'y' has shape [3,2] and needs 24 bytes, but got 20"));
}

TEST(Runner, NamesAWrongInput) {
  Runner runner{Program{doubler()}};
  EXPECT_THAT(([&] { runner.run({{{1, 3}, Floats(3)}}); }),
              fails_with("input 'x' got float32[1,3], but takes float32[?,2]"));
  EXPECT_THAT(([&] { runner.run({{{1, 2}, std::vector<int>(2)}}); }), fails_with("input 'x' got int32[1,2]"));
  EXPECT_THAT([&] { runner.run({}); }, fails_with("the model takes 1 inputs, but got 0"));
}

TEST(Runner, ResultsMayBeTheNextInputs) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {2, 2}});
  network.output("y", network.add(Transpose{}, {x, network.integers({1, 0})}));
  Runner runner{Program{network}};
  const TensorView y = runner.run(runner.run(runner.run({{{2, 2}, Floats{1, 2, 3, 4}}})))[0];
  EXPECT_THAT(elements<float>(Tensor{y}), ElementsAre(1, 3, 2, 4));
}

TEST(Runner, OutputsMayBeInputsConstantsOrRepeats) {
  Network network = doubler();
  network.output("again", network.graph().outputs[0].value);
  network.output("input", network.graph().inputs[0].value);
  network.output("constant", network.integers({7}));
  Runner runner{Program{network}};
  const Tensor x = Tensor::of<float>({1, 2}, {1, 2});
  const Tensor y = Tensor::of<float>({1, 2}, {2, 4});
  expect_same(run(runner, {x}), {y, y, x, Tensor::of<int>({1}, {7})});
}

TEST(Runner, FollowsManyInputShapes) {
  Runner runner{Program{doubler()}};
  for (Index step = 0; step < 100; ++step) {
    const Index rows = step * 7 % 40;
    expect_same(run(runner, {Tensor::of({rows, 2}, Floats(rows * 2, 1))}),
                {Tensor::of({rows, 2}, Floats(rows * 2, 2))});
  }
}

TEST(Runner, FollowsAShapeThatIsComputed) {
  Network network;
  const Value x = network.input("x", {DataType::Float32, {6}});
  const Value sizes =
      network.add(Binary{}, {network.input("sizes", {DataType::Int32, {2}}), network.integers({1})});
  const Value matrix = network.add(Reshape{}, {network.add(Unary{Unary::Kind::Neg}, {x}), sizes});
  network.output("sums", network.add(Reduce{Reduce::Kind::Sum}, {matrix, network.integers({1})}));
  Runner runner{Program{network}};
  const auto sums = [&](int rows, int columns) {
    return elements<float>(run(runner, {Tensor::of<float>({6}, {1, 2, 3, 4, 5, 6}),
                                        Tensor::of<int>({2}, {rows - 1, columns - 1})})[0]);
  };
  EXPECT_THAT(sums(2, 3), ElementsAre(-6, -15));
  EXPECT_THAT([&] { sums(4, 4); }, fails_with("node 2 (Reshape): cannot reshape [6] to [4,4]"));
  EXPECT_THAT(sums(3, 2), ElementsAre(-3, -7, -11));
}

TEST(Runner, NamesTheNodeThatFailsAtRunTime) {
  Network network;
  const Value x = network.input("x", {DataType::Int32, {1}});
  network.output("y", network.add(Binary{Binary::Kind::Div}, {x, x}, {}, "ratio"));
  Runner runner{Program{network}};
  EXPECT_THAT([&] { run(runner, {Tensor::of<int>({1}, {0})}); },
              fails_with("node 0 'ratio' (Div): division by zero"));
}

TEST(Runner, APlannedRunAllocatesNothing) {
  Draw draw{1};
  const Network network = small_classifier(draw);
  const Tensor image = draw.inputs(network)[0];
  for (const Engine& engine : every_engine()) {
    Runner runner{engine.compile(network), 2};
    runner.run({image.view()});
    const std::size_t before = allocated_bytes();
    runner.run({image.view()});
    EXPECT_EQ(allocated_bytes(), before) << engine;
  }
}

TEST(Runner, AChainNeverHoldsItsWideTensors) {
  Draw draw{1};
  const Network network = small_classifier(draw);
  Runner runner{Program{network}};
  run(runner, draw.inputs(network));
  EXPECT_LT(runner.arena_bytes(), 64 * 64 * 96 / 2);
}

TEST(Runner, ThreadsShareOneProgram) {
  Draw draw{2};
  const Network network = small_classifier(draw);
  const Program program{network};
  std::vector<std::jthread> threads;
  for (int count = 1; count <= 4; ++count) {
    const std::vector<Tensor> inputs = draw.inputs(network);
    threads.emplace_back([&program, count, inputs, expected = run_plainly(network, inputs)] {
      Runner runner{program, count};
      for (int i = 0; i < 10; ++i) expect_same(run(runner, inputs), expected);
    });
  }
}

TEST(Runner, WorksInAForkedChild) {
#ifdef __aarch64__
  GTEST_SKIP() << "QEMU's user mode cannot start a thread after a fork";
#endif
  Draw draw{3};
  const Network network = small_classifier(draw);
  const std::vector<Tensor> inputs = draw.inputs(network);
  Runner runner{Program{network}, 2};
  const std::vector<Tensor> expected = run(runner, inputs);
  const pid_t child = fork();
  if (child == 0) {
    expect_same(run(runner, inputs), expected);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Runner, AnOpenAxisMustSuitItsScales) {
  Network network;
  const Value x = network.input("x", {DataType::Int8, Shape::any(), Quantization::per_channel({2, 3}, 1)});
  network.output("y", network.add(Convert{}, {x}, TensorType{}));
  Runner runner{Program{network}};
  const std::vector<std::int8_t> ones(4, 1);
  EXPECT_THAT(elements<float>(run(runner, {Tensor::of({2, 2}, ones)})[0]), ElementsAre(2, 3, 2, 3));
  EXPECT_THAT(([&] { run(runner, {Tensor::of({1, 4}, ones)}); }),
              fails_with("tensor 'x': axis 1 of [1,4] has 2 scales"));
  EXPECT_THAT([&] { run(runner, {Tensor::of({4}, ones)}); }, fails_with("has no quantized axis 1"));
}

TEST(Runner, RefusesAViewWithTooFewBytes) {
  Runner runner{Program{doubler()}};
  TensorView unfilled;
  unfilled.shape = {3, 2};
  EXPECT_THAT([&] { runner.run(std::span(&unfilled, 1)); },
              fails_with("input 'x' is float32[3,2], but has 0 bytes"));
}

}  // namespace
}  // namespace gannet::test
