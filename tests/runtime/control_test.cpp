#include <atomic>
#include <thread>

#include "support/allocations.h"
#include "support/running.h"

namespace gannet::test {
namespace {

using namespace std::chrono_literals;
using Kind = Binary::Kind;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization, cert-err58-cpp): it allocates nothing.
const TensorType number{DataType::Int32, {1}};

Subgraph of_number(const std::function<Value(Network&, Value)>& function) {
  Network network;
  network.output("result", function(network, network.input("n", number)));
  return network.as_subgraph();
}

Value apply(Network& network, const Op& op, Value n, int constant) {
  return network.add(op, {n, network.integers({constant})});
}

/// Counts the steps from n to 1, halving an even number and taking 3n + 1 of an odd one. From 0 it never
/// ends.
Network collatz() {
  const auto with_counter = [](Network& network) {
    return std::pair{network.input("n", number), network.input("steps", number)};
  };
  Network condition;
  condition.output("go on",
                   apply(condition, Compare{Compare::Kind::NotEqual}, with_counter(condition).first, 1));

  Network body;
  const auto [n, steps] = with_counter(body);
  const Value is_even =
      body.add(Compare{}, {n, apply(body, Binary{Kind::Mul}, apply(body, Binary{Kind::Div}, n, 2), 2)});
  const If choice{of_number([](Network& in, Value x) { return apply(in, Binary{Kind::Div}, x, 2); }),
                  of_number([](Network& in, Value x) {
                    return apply(in, Binary{}, apply(in, Binary{Kind::Mul}, x, 3), 1);
                  })};
  body.output("n", body.add(choice, {is_even, n}));
  body.output("steps", apply(body, Binary{}, steps, 1));

  Network network;
  const Value total = network.state("total", Tensor::of<int>({1}, {0}));
  const Value counted = network.add_node(While{condition.as_subgraph(), body.as_subgraph()},
                                         {network.input("n", number), total})[1];
  network.update(total, counted);
  network.output("total", counted);
  return network;
}

int total_after(Runner& runner, int n, const RunLimits& limits = {}) {
  return runner.run({{{1}, std::array{n}}}, {}, limits)[0].as<int>()[0];
}

auto is_interrupted(const std::string& text) {
  return testing::ThrowsMessage<Interrupted>(testing::HasSubstr(text));
}

TEST(Control, RunsABranchInsideALoop) {
  Runner runner{Program{collatz()}};
  EXPECT_EQ(total_after(runner, 1), 0);
  EXPECT_EQ(total_after(runner, 27), 111);
  const std::size_t before = allocated_bytes();
  EXPECT_EQ(total_after(runner, 6), 111 + 8);
  EXPECT_EQ(allocated_bytes(), before);
}

TEST(Control, NestedBranchesMayDifferInShape) {
  const auto branch_on = [](int limit, const Subgraph& below, const Subgraph& otherwise) {
    return [=](Network& in, Value n) {
      return in.add(If{below, otherwise}, {apply(in, Compare{Compare::Kind::Less}, n, limit), n});
    };
  };
  const Subgraph repeated = of_number([](Network& in, Value n) { return in.add(Tile{}, {n, n}); });
  const Subgraph itself = of_number([](Network& /*in*/, Value n) { return n; });
  const Subgraph none = of_number([](Network& in, Value /*n*/) { return in.integers({}); });
  Network network;
  network.output("y", branch_on(0, none, of_number(branch_on(5, repeated, itself)))(
                          network, network.input("n", number)));
  Runner runner{Program{network}};
  for (const auto& [n, answer] : {std::pair{-1, std::vector<int>{}}, {3, {3, 3, 3}}, {9, {9}}}) {
    EXPECT_EQ(elements<int>(run(runner, {Tensor::of<int>({1}, {n})})[0]), answer);
  }
}

TEST(Control, AnEndlessLoopCanBeEndedAndLeavesTheStateAlone) {
  Runner runner{Program{collatz()}};
  EXPECT_EQ(total_after(runner, 6), 8);
  EXPECT_THAT([&] { total_after(runner, 0, {.deadline = RunLimits::Clock::now() + 5ms}); },
              is_interrupted("missed its deadline"));
  EXPECT_THAT([&] { total_after(runner, 0, {.loop_timeout = 5ms}); }, is_interrupted("past its timeout"));
  std::atomic<bool> cancelled = false;
  const std::jthread canceller{[&] {
    std::this_thread::sleep_for(5ms);
    cancelled = true;
  }};
  EXPECT_THAT([&] { total_after(runner, 0, {.should_stop = [&] { return cancelled.load(); }}); },
              is_interrupted("cancelled"));
  EXPECT_EQ(total_after(runner, 2), 9);
}

TEST(Control, ChecksItsSubgraphs) {
  Network network;
  const Value n = network.input("n", number);
  const Subgraph itself = of_number([](Network& /*in*/, Value x) { return x; });
  EXPECT_THAT(([&] { network.add(While{itself, itself}, {n}); }),
              fails_with("the condition must be one bool, but is int32[1]"));
  EXPECT_THAT(([&] { network.add(If{itself, {}}, {n}); }), fails_with("the second branch is missing"));
  EXPECT_THAT([] { collatz().as_subgraph(); }, fails_with("a subgraph cannot hold state"));
}

}  // namespace
}  // namespace gannet::test
