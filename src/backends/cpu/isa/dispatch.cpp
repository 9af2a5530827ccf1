#include "backends/cpu/isa/dispatch.h"

#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "core/require.h"

namespace gannet::cpu {

// Each is defined by one build of kernels/table.cpp. They are data, so naming one runs none of its code.
namespace portable {
extern const Isa isa;
}

namespace avx2 {
extern const Isa isa;
}

namespace avx512 {
extern const Isa isa;
}

namespace neon {
extern const Isa isa;
}

namespace dotprod {
extern const Isa isa;
}

namespace i8mm {
extern const Isa isa;
}

namespace {

struct Candidate {
  const Isa* isa;
  bool is_available;
};

std::vector<Candidate> candidates() {
#ifdef __x86_64__
  const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512vnni");
  return {{&portable::isa, true}, {&avx2::isa, has_avx2}, {&avx512::isa, has_avx512}};
#else
  const bool has_dotprod = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  const bool has_i8mm = has_dotprod && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0;
  return {{&neon::isa, true}, {&dotprod::isa, has_dotprod}, {&i8mm::isa, has_i8mm}};
#endif
}

}  // namespace

std::vector<const Isa*> available_isas() {
  std::vector<const Isa*> isas;
  for (const auto& [isa, is_available] : candidates()) {
    if (is_available) isas.push_back(isa);
  }
  return isas;
}

const Isa& chosen_isa() {
  const char* variable = std::getenv("GANNET_ISA");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view cap = variable != nullptr ? variable : "";
  const Isa* best = candidates()[0].isa;
  if (cap == "portable") return *best;
  std::vector<std::string_view> names;
  for (const auto& [isa, is_available] : candidates()) {
    if (is_available) best = isa;
    if (names.emplace_back(isa->name) == cap) return *best;
  }
  require(cap.empty(), "GANNET_ISA is '{}'; choose from {}", cap, fmt::join(names, ", "));
  return *best;
}

}  // namespace gannet::cpu
