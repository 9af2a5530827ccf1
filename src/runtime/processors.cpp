#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "gannet/runner.h"

namespace gannet {
namespace {

/// The processors' worth of time that one control group allows, in version 2 or 1.
double quota_of(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  std::ifstream{"/sys/fs/cgroup" / group / "cpu.max"} >> quota >> period;
  if (period == 0) {
    std::ifstream{"/sys/fs/cgroup/cpu" / group / "cpu.cfs_quota_us"} >> quota;
    std::ifstream{"/sys/fs/cgroup/cpu" / group / "cpu.cfs_period_us"} >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

}  // namespace

int available_threads() {
  cpu_set_t allowed{};
  double count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  count = std::min(count, quota_of({}));
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::") && line.find(":cpu,") == std::string::npos &&
        line.find(":cpu:") == std::string::npos)
      continue;
    for (std::filesystem::path group = line.substr(line.find('/') + 1); group.has_relative_path();
         group = group.parent_path()) {
      count = std::min(count, quota_of(group));
    }
  }
  return std::max(static_cast<int>(count), 1);
}

}  // namespace gannet
