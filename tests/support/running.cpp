#include "support/running.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <list>

#include "core/buffer.h"
#include "core/require.h"

namespace gannet::test {
namespace {

/// Memory between two pages that fault when touched. It ends right at the second.
class GuardedBytes {
 public:
  explicit GuardedBytes(std::size_t size) {
    const Index page = sysconf(_SC_PAGESIZE);
    const Index usable = round_up(static_cast<Index>(size), page);
    mapped_size_ = usable + 2 * page;
    mapped_ =
        static_cast<std::byte*>(mmap(nullptr, mapped_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(mapped_ + page, usable, PROT_READ | PROT_WRITE);
    bytes = {mapped_ + page + usable - size, size};
  }

  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;

  ~GuardedBytes() { munmap(mapped_, mapped_size_); }

  std::span<std::byte> bytes;

 private:
  std::byte* mapped_;
  std::size_t mapped_size_;
};

std::vector<Tensor> copies_of(std::span<const TensorView> views) {
  return std::vector<Tensor>(views.begin(), views.end());
}

std::vector<Tensor> run_guarded(Runner runner, const std::vector<Tensor>& inputs,
                                const std::vector<Tensor>& expected) {
  std::list<GuardedBytes> memory;
  std::vector<TensorView> views;
  for (const Tensor& input : inputs) {
    const std::span<std::byte> bytes = memory.emplace_back(input.type().bytes()).bytes;
    std::ranges::copy(input.view().bytes, bytes.begin());
    views.emplace_back(input.type().data_type, input.type().shape, bytes);
  }
  std::vector<std::span<std::byte>> outputs;
  outputs.reserve(expected.size());
  for (const Tensor& output : expected) outputs.push_back(memory.emplace_back(output.type().bytes()).bytes);
  // The first run leaves its debris in the arena for the second.
  runner.run(views, outputs);
  runner.reset();
  for (const std::span<std::byte> output : outputs) std::ranges::fill(output, std::byte{0xA5});
  return copies_of(runner.run(views, outputs));
}

void expect_close(const std::vector<float>& actual, const std::vector<float>& expected, float tolerance) {
  float largest = 1;
  for (const float value : expected)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    ASSERT_THAT(actual[i], testing::NanSensitiveFloatNear(expected[i], tolerance * largest))
        << "element " << i;
  }
}

std::vector<float> widened(const Tensor& halves) {
  std::vector<float> floats;
  for (const Half half : halves.as<Half>()) floats.push_back(static_cast<float>(half));
  return floats;
}

}  // namespace

Program Engine::compile(const Network& network, bool optimize) const {
  setenv("GANNET_ISA", isa.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  return Program{network, {.backends = {backend, "CpuRef"}, .optimize = optimize}};
}

std::ostream& operator<<(std::ostream& stream, const Engine& engine) {
  return stream << engine.backend << (engine.isa.empty() ? "" : "_") << engine.isa;
}

std::vector<Engine> every_engine() {
  std::vector<Engine> engines{{"CpuRef"}};
  const char* only = std::getenv("GANNET_TEST_ISA");  // NOLINT(concurrency-mt-unsafe)
  for (const std::string_view isa : cpu_isas()) {
    if (only == nullptr || isa == only) engines.push_back({"CpuAcc", std::string{isa}});
  }
  static const bool has_gpu = std::ranges::count(backend_names(), "GpuAcc") != 0;
  if (has_gpu) engines.push_back({"GpuAcc"});
  return engines;
}

std::vector<Tensor> OnEveryEngine::run(const Network& network, const std::vector<Tensor>& inputs) {
  Runner runner{GetParam().compile(network)};
  return test::run(runner, inputs);
}

std::vector<Tensor> run(Runner& runner, const std::vector<Tensor>& inputs) {
  std::vector<TensorView> views;
  std::ranges::transform(inputs, std::back_inserter(views), &Tensor::view);
  return copies_of(runner.run(views));
}

std::vector<Tensor> run_plainly(const Network& network, const std::vector<Tensor>& inputs) {
  Runner runner{Program{network, {.backends = {"CpuRef"}, .optimize = false}}};
  return run(runner, inputs);
}

void expect_same(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const TensorView got = actual[i].view();
    const TensorView want = expected[i].view();
    SCOPED_TRACE(fmt::format("output {}: {}{}", i, want.data_type, want.shape));
    ASSERT_EQ(got.data_type, want.data_type);
    ASSERT_EQ(to_string(got.shape), to_string(want.shape));
    if (want.data_type == DataType::Float32) {
      expect_close(elements<float>(actual[i]), elements<float>(expected[i]), 1e-4F);
    } else if (want.data_type == DataType::Float16) {
      expect_close(widened(actual[i]), widened(expected[i]), 2e-3F);
    } else if (const auto [a, b] = std::ranges::mismatch(got.bytes, want.bytes); a != got.bytes.end()) {
      ADD_FAILURE() << fmt::format("byte {} is {}, not {}", a - got.bytes.begin(), static_cast<int>(*a),
                                   static_cast<int>(*b));
    }
  }
}

void expect_engines_agree(const Network& network, const std::vector<Tensor>& inputs, bool all_accelerated) {
  const std::vector<Tensor> expected = run_plainly(network, inputs);
  for (const Engine& engine : every_engine()) {
    SCOPED_TRACE(engine);
    const Program program = engine.compile(network);
    for (const Placement& placement : program.placements()) {
      EXPECT_TRUE(!all_accelerated || engine.backend == "GpuAcc" || placement.refusals.empty())
          << placement.op << ": " << placement.refusals[0];
    }
    expect_same(run_guarded(Runner{program}, inputs, expected), expected);
    if (engine.backend == "CpuAcc") expect_same(run_guarded(Runner{program, 3}, inputs, expected), expected);
  }
}

std::vector<std::string> operators_of(const Program& program) {
  std::vector<std::string> names;
  for (const Placement& placement : program.placements()) names.push_back(placement.op);
  return names;
}

}  // namespace gannet::test
