// A long life in a busy process.
#include <cfenv>
#include <thread>

#include "support/allocations.h"
#include "support/layers.h"
#include "support/running.h"

namespace gannet::test {
namespace {

/// An int8 block on images of any size, whose mean is added to a state.
class UnderLoad : public testing::Test {
 protected:
  UnderLoad() {
    Value x = network.add(Convert{}, {network.input("x", {DataType::Float32, {1, unknown, unknown, 8}})},
                          draw.type(DataType::Int8));
    x = add_weighted(draw, network, Conv{}, x, {24, 1, 1, 8});
    x = add_weighted(draw, network, Conv{{.padding = Padding::Same}}, x, {24, 3, 3, 1});
    network.output("features", x);
    const Value mean = network.add(Reduce{}, {x, network.integers({1, 2})});
    const Value total = network.state("total", Tensor::zeros({DataType::Float32, {1, 24}}));
    const Value next = network.add(Binary{}, {total, network.add(Convert{}, {mean}, TensorType{})});
    network.update(total, next);
    network.output("total", next);
  }

  Tensor image(Index height, Index width) { return draw.tensor({DataType::Float32, {1, height, width, 8}}); }

  /// Expects the memory to be no more after all the turns than after a tenth of them.
  template <class Work>
  static void expect_flat(int turns, const Work& work) {
    turns = std::max(scaled_count(turns), 1000);
    std::size_t settled = 0;
    for (int turn = 0; turn < turns; ++turn) {
      if (turn == turns / 10) settled = live_bytes();
      work(turn);
    }
    EXPECT_LE(live_bytes(), settled + 4096);
  }

  /// Calls `work` with each of its allocations failing in turn, and `check` after each failure.
  template <class Work, class Check>
  static void fail_each_allocation(const Work& work, const Check& check) {
    for (Index count = 0;; ++count) {
      fail_allocation_after(count);
      try {
        work();
        fail_allocation_after(-1);
        EXPECT_GT(count, 0);
        return;
      } catch (const std::bad_alloc&) {
        check();
      }
    }
  }

  Draw draw{1};
  Network network;
};

TEST_F(UnderLoad, EightThreadsShareAProgram) {
  const Program program{network};
  std::vector<Tensor> images;
  for (int i = 0; i < 40; ++i) images.push_back(image(draw.integer(1, 90), draw.integer(1, 90)));
  const auto stream = [&](int threads) {
    Runner runner{program, threads};
    std::vector<Tensor> features;
    for (const Tensor& x : images) features.push_back(run(runner, {x})[0]);
    return features;
  };
  std::array<std::vector<Tensor>, 8> results;
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 8; ++i) threads.emplace_back([&, i] { results[i] = stream(1 + i % 3); });
  }
  const std::vector<Tensor> serial = stream(1);
  for (const std::vector<Tensor>& result : results) expect_same(result, serial);
}

TEST_F(UnderLoad, AMillionRunsLeaveMemoryFlat) {
  Runner runner{Program{network}};
  const Tensor x = image(1, 1);
  expect_flat(1'000'000, [&](int /*turn*/) { runner.run({x.view()}); });
}

TEST_F(UnderLoad, TenThousandLoadsLeaveMemoryFlat) {
  const std::vector<std::byte> file = serialize_model(network);
  const Tensor x = image(2, 2);
  expect_flat(10'000, [&](int /*turn*/) { Runner{Program{read_model(file)}}.run({x.view()}); });
}

TEST_F(UnderLoad, TenThousandShapesLeaveMemoryFlat) {
  Runner runner{Program{network}};
  const Tensor largest = image(100, 100);
  for (int i = 0; i < 2; ++i) runner.run({largest.view()});
  expect_flat(10'000, [&](int turn) {
    const Shape shape{1, turn / 100 % 100 + 1, turn % 100 + 1, 8};
    runner.run({TensorView{shape, largest.as<float>().first(shape.count())}});
  });
}

TEST_F(UnderLoad, ARunThatFailsToAllocateLeavesTheStateAsItWas) {
  const Program program{network};
  const Tensor small = image(2, 2);
  const Tensor large = image(70, 70);
  Runner untroubled{program};
  run(untroubled, {small});
  const std::vector<Tensor> state = untroubled.save();
  const std::vector<Tensor> expected = run(untroubled, {large});
  std::optional<Runner> runner;
  const auto start = [&] { run(runner.emplace(program, 2), {small}); };
  start();
  fail_each_allocation([&] { runner->run({large.view()}); },
                       [&] {
                         expect_same(runner->save(), state);
                         expect_same(run(*runner, {large}), expected);
                         start();
                       });
}

TEST_F(UnderLoad, AStateThatFailsToGrowStaysAsItWas) {
  Network history;
  const Value x = history.input("x", {DataType::Int32, {1}});
  for (const char* name : {"first", "second"}) {
    const Value past = history.state(name, Tensor::of<int>({0}, {}), Shape{unknown});
    history.update(past, history.add(Concat{}, {x, past}));
  }
  history.output("y", x);
  const Program program{history};
  std::optional<Runner> runner;
  const auto feed = [&](int number) { runner->run({{{1}, std::array{number}}}); };
  const auto start = [&] {
    runner.emplace(program);
    feed(1);
  };
  start();
  fail_each_allocation([&] { feed(2); },
                       [&] {
                         feed(3);
                         for (const Tensor& past : runner->save())
                           EXPECT_THAT(elements<int>(past), testing::ElementsAre(3, 1));
                         start();
                       });
}

TEST_F(UnderLoad, ALoadThatFailsToAllocateLeaksNothing) {
  const std::vector<std::byte> file = serialize_model(network);
  const auto load = [&] { const Program program{read_model(file)}; };
  load();
  const std::size_t before = live_bytes();
  fail_each_allocation(load, [&] { ASSERT_EQ(live_bytes(), before); });
}

TEST_F(UnderLoad, TheCallersRoundingModeNeitherMattersNorChanges) {
  const Tensor x = image(30, 30);
  const std::vector<Tensor> expected = run_plainly(network, {x});
  for (const int mode : {FE_UPWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    Runner runner{Program{network}, 2};
    const std::vector<Tensor> results = run(runner, {x});
    EXPECT_THROW(runner.run({x.view()}, {}, {.should_stop = [] { return true; }}), Interrupted);
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    expect_same(results, expected);
    EXPECT_EQ(elements<float>(results[1]), elements<float>(expected[1]));
  }
}

TEST(LargeGraphs, TakeMemoryInProportion) {
  const auto cost = [](int nodes, bool is_wide) {
    const std::size_t before = allocated_bytes();
    Network network;
    const Value x = network.input("x", {DataType::Float32, {1}});
    std::vector<Value> values{x};
    // Every other node falls back, so each is a partition.
    for (int i = 0; i < nodes; ++i)
      values.push_back(network.add(Unary{i % 2 == 0 ? Unary::Kind::Neg : Unary::Kind::Atan},
                                   {is_wide ? x : values.back()}));
    network.output("y", is_wide ? network.add(Concat{}, values) : values.back());
    const std::vector<Tensor> inputs{Tensor::of<float>({1}, {0})};
    Runner runner{Program{network}};
    EXPECT_THAT(elements<float>(run(runner, inputs)[0]), testing::Each(0));
    return allocated_bytes() - before;
  };
  for (const bool is_wide : {false, true}) EXPECT_LT(cost(4000, is_wide), 13 * cost(400, is_wide));
}

}  // namespace
}  // namespace gannet::test
