#include "support/running.h"

namespace gannet::test {
namespace {

using testing::ElementsAre;

/// Negates four floats, and nothing else.
class Negator final : public Backend {
 public:
  std::optional<std::string> refusal(const Graph& /*graph*/, const Node& node) const override {
    if (name_of(node.op) == "Neg") return {};
    return "it only negates";
  }

  void compile(const Partition& partition) const override {
    const auto negate = [](const Call& call) {
      std::transform(call.in<float>(0), call.in<float>(0) + 4, call.out<float>(), std::negate{});
    };
    for (std::size_t position = partition.first; position < partition.last; ++position) {
      const Node& node = partition.graph.nodes[position];
      partition.deliver(
          {{position}, node.inputs, node.outputs, [=](const PlanContext&) { return Task{negate}; }});
    }
  }
};

Network three_functions() {
  Network network;
  Value x = network.input("x", {DataType::Float32, {4}});
  for (const auto kind : {Unary::Kind::Sqrt, Unary::Kind::Atan, Unary::Kind::Neg})
    x = network.add(Unary{kind}, {x});
  network.output("y", x);
  return network;
}

TEST(Partitioning, EachNodeGoesToTheFirstBackendThatTakesIt) {
  register_backend("Negator", [] { return std::make_unique<Negator>(); });
  const Program program{three_functions(), {.backends = {"Negator", "CpuAcc", "CpuRef"}}};
  const std::vector<Placement> placements = program.placements();
  EXPECT_EQ(placements[0].backend, "CpuAcc");
  EXPECT_EQ(placements[1].backend, "CpuRef");
  EXPECT_EQ(placements[2].backend, "Negator");
  EXPECT_THAT(placements[1].refusals,
              ElementsAre("Negator: it only negates", "CpuAcc: it has no kernel for Atan"));
  Runner runner{program};
  expect_same(run(runner, {Tensor::of<float>({4}, {1, 4, 16, 0.25})}),
              {Tensor::of<float>({4}, {-0.785398, -1.107149, -1.325818, -0.463648})});
  EXPECT_THAT([] { register_backend("CpuRef", {}); }, fails_with("exists already"));
}

TEST(Partitioning, SaysWhyNoBackendRunsANode) {
  EXPECT_THAT(([] { const Program program(three_functions(), {.backends = {"CpuAcc"}}); }),
              fails_with("no backend on the list runs node 1 (Atan) (CpuAcc: it has no kernel for Atan)"));
}

TEST(Partitioning, NamesTheChoicesForAWrongName) {
  EXPECT_THAT(([] { const Program program(three_functions(), {.backends = {"cpu"}}); }),
              fails_with("there is no backend 'cpu'; choose from CpuAcc, CpuRef"));
  EXPECT_THAT(([] { Engine{"CpuAcc", "avx9"}.compile(three_functions()); }),
              fails_with("GANNET_ISA is 'avx9'; choose from "));
  unsetenv("GANNET_ISA");  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace
}  // namespace gannet::test
