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

  std::vector<Kernel> compile(const Graph& graph, std::size_t first, std::size_t last,
                              PackCache& /*cache*/) const override {
    const auto negate = [](const Call& call) {
      std::transform(call.in<float>(0), call.in<float>(0) + 4, call.out<float>(), std::negate{});
    };
    std::vector<Kernel> kernels;
    for (std::size_t position = first; position < last; ++position) {
      const Node& node = graph.nodes[position];
      kernels.push_back(
          {{position}, node.inputs, node.outputs, [=](const PlanContext&) { return Task{negate}; }});
    }
    return kernels;
  }
};

Network three_functions() {
  Network network;
  Value x = network.input("x", {DataType::Float32, {4}});
  for (const auto kind : {Unary::Kind::Sqrt, Unary::Kind::Log, Unary::Kind::Neg})
    x = network.add(Unary{kind}, {x});
  network.output("y", x);
  return network;
}

TEST(Partition, EachNodeGoesToTheFirstBackendThatTakesIt) {
  register_backend("Negator", [] { return std::make_unique<Negator>(); });
  const Program program{three_functions(), {.backends = {"Negator", "CpuAcc", "CpuRef"}}};
  const std::vector<Placement> placements = program.placements();
  EXPECT_EQ(placements[0].backend, "CpuAcc");
  EXPECT_EQ(placements[1].backend, "CpuRef");
  EXPECT_EQ(placements[2].backend, "Negator");
  EXPECT_THAT(placements[1].refusals,
              ElementsAre("Negator: it only negates", "CpuAcc: it has no kernel for Log"));
  Runner runner{program};
  expect_same(run(runner, {Tensor::of<float>({4}, {1, 4, 16, 0.25})}),
              {Tensor::of<float>({4}, {0, -0.693147, -1.386294, 0.693147})});
  EXPECT_THAT([] { register_backend("CpuRef", {}); }, fails_with("exists already"));
}

TEST(Partition, SaysWhyNoBackendRunsANode) {
  EXPECT_THAT(([] { const Program program(three_functions(), {.backends = {"CpuAcc"}}); }),
              fails_with("no backend on the list runs node 1 (Log) (CpuAcc: it has no kernel for Log)"));
}

TEST(Partition, NamesTheChoicesForAWrongName) {
  EXPECT_THAT(([] { const Program program(three_functions(), {.backends = {"cpu"}}); }),
              fails_with("there is no backend 'cpu'; choose from CpuAcc, CpuRef"));
  EXPECT_THAT(([] { Engine{"CpuAcc", "avx9"}.compile(three_functions()); }),
              fails_with("GANNET_ISA is 'avx9'; choose from portable"));
  unsetenv("GANNET_ISA");  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace
}  // namespace gannet::test
