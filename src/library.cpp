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

std::vector<std::string_view> cpu_isas() {
  std::vector<std::string_view> names;
  for (const cpu::Isa* isa : cpu::available_isas()) names.emplace_back(isa->name);
  return names;
}

}  // namespace gannet
