// Reads a model in any format, and compiles and runs it on both backends. Only an `Error` may come of it.
#include <random>

#include "core/type_switch.h"
#include "fuzz/fuzz.h"
#include "gannet/gannet.h"

namespace {

using namespace gannet;

/// Open sizes are small. So are integers that may be indices or sizes, with a few far out.
Tensor draw_input(TensorType type, std::minstd_rand& random) {
  if (!type.shape.has_rank()) type.shape = {unknown, unknown};
  for (int axis = 0; axis < type.shape.rank(); ++axis) {
    if (type.shape[axis] == unknown) type.shape[axis] = static_cast<Index>(random() % 4);
  }
  std::vector<std::byte> bytes(type.bytes());
  const bool is_wild = random() % 4 == 0;
  with_type(AllTypes{}, type.data_type, [&]<class T>() {
    constexpr std::array extremes{-1e30, -1e9, -2.0, -1.0, 100.0, 1e30, HUGE_VAL, double{NAN}};
    for (Index i = 0; i < type.shape.count(); ++i) {
      const double value = is_wild && random() % 2 == 0 ? extremes[random() % extremes.size()]
                                                        : static_cast<double>(random() % 4);
      reinterpret_cast<T*>(bytes.data())[i] = convert_number<T>(value);
    }
  });
  return {{type.data_type, type.shape}, bytes};
}

void compile_and_run(const Network& network, const CompileOptions& options, std::minstd_rand random) try {
  Runner runner{Program{network, options}};
  for (int call = 0; call < 2; ++call) {
    std::vector<Tensor> tensors;
    std::vector<TensorView> inputs;
    for (const PortInfo& port : runner.program().inputs())
      inputs.push_back(tensors.emplace_back(draw_input(port.type, random)).view());
    int checks = 0;
    for (const TensorView& output : runner.run(inputs, {}, {.should_stop = [&] { return ++checks > 200; }}))
      Tensor{output}.view();
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::span bytes = std::as_bytes(std::span{data, size});
  const std::minstd_rand random(std::hash<std::string_view>{}({reinterpret_cast<const char*>(data), size}));
  const fuzz::Budget budget;
  const Network network = read_model(bytes);
  compile_and_run(network, {}, random);
  compile_and_run(network, {.backends = {"CpuRef"}, .optimize = false}, random);
  describe_model(bytes);
  return 0;
} catch (const Error&) {
  return 0;
} catch (const std::bad_alloc&) {
  return 0;
}
