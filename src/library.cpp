// Where the layers meet: the only file that knows both the runtime and the built-in backends.
#include "backends/cpu/cpu_backend.h"
#include "backends/cpu/isa/dispatch.h"
#include "backends/reference/reference_backend.h"
#include "gannet/gannet.h"
#include "runtime/registry.h"

namespace gannet {

std::map<std::string, BackendFactory> builtin_backends() {
  return {{"CpuAcc", make_cpu_backend}, {"CpuRef", make_reference_backend}};
}

std::string_view version() { return GANNET_VERSION; }

std::string_view cpu_isa() { return cpu::chosen_isa().name; }

Peak cpu_peak() {
  const auto pace = [](Index (*loop)(Index turns)) {
    double best = 0;
    for (int attempt = 0; attempt < 50; ++attempt) {
      const auto start = std::chrono::steady_clock::now();
      const auto work = static_cast<double>(loop(1 << 15));
      best = std::max(best,
                      work / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
  };
  const cpu::MatrixKernels& kernels = cpu::chosen_isa().matrices;
  return {pace(kernels.real_peak), pace(kernels.integer_peak)};
}

std::vector<std::string_view> cpu_isas() {
  std::vector<std::string_view> names;
  for (const cpu::Isa* isa : cpu::available_isas()) names.emplace_back(isa->name);
  return names;
}

}  // namespace gannet
