#include <chrono>

#include "cli/inputs.h"
#include "cli/printing.h"

namespace gannet::cli {
namespace {

template <class Work>
double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// The time of each run, fastest first.
std::vector<double> time_runs(Runner& runner, std::span<const TensorView> inputs, double seconds) {
  constexpr std::size_t fewest_runs = 3;
  constexpr std::size_t most_runs = 10'000'000;
  std::vector<double> times;
  for (double total = 0; times.size() < fewest_runs || (total < seconds * 1e6 && times.size() < most_runs);) {
    total += times.emplace_back(microseconds_of([&] { runner.run(inputs); }));
  }
  std::ranges::sort(times);
  return times;
}

Json profile(Runner& runner, std::span<const TensorView> inputs, double seconds) {
  const Peak peak = cpu_peak();
  runner.start_profile();
  const auto runs = static_cast<double>(time_runs(runner, inputs, seconds).size());
  Json kernels = Json::array();
  for (const KernelTime& time : runner.profile())
    kernels.push_back({{"kernel", time.kernel},
                       {"microseconds", time.seconds * 1e6 / runs},
                       {"share_of_peak", peak.seconds_for(time) / time.seconds}});
  for (const Placement& node : runner.program().placements()) {
    if (node.depth > 0) continue;
    Json& kernel = kernels[node.kernel];
    kernel["backend"] = node.backend;
    kernel["nodes"].push_back(
        fmt::format("{} {}{}", node.number, node.op, node.results.empty() ? Shape{} : node.results[0].shape));
  }
  return kernels;
}

void print_report(const Json& report) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  for (const Json& kernel : report.value("kernels", Json::array())) {
    fmt::print(
        "{:10.1f} us  {}  {}\n", kernel["microseconds"].get<double>(), kernel["backend"].get<std::string>(),
        printable(fmt::format("{}", fmt::join(kernel["nodes"].get<std::vector<std::string>>(), ", "))));
  }
  fmt::print("median {:.1f} us, fastest {:.1f} us, 90th percentile {:.1f} us, over {} runs\n",
             number("median_microseconds"), number("fastest_microseconds"), number("p90_microseconds"),
             number("runs"));
  fmt::print("load {:.1f} ms, first run {:.1f} ms, arena {:.0f} KB, threads {}, {}\n",
             number("load_microseconds") / 1e3, number("first_run_microseconds") / 1e3,
             number("arena_bytes") / 1e3, number("threads"), cpu_isa());
}

}  // namespace

void bench(const Arguments& arguments) {
  std::optional<Runner> loaded;
  const double load = microseconds_of([&] { loaded.emplace(compile_model(arguments), arguments.threads); });
  Runner& runner = loaded.value();
  const std::vector<Tensor> tensors =
      arguments.inputs.empty() ? random_inputs(runner.program()) : read_inputs(runner.program(), arguments);
  const std::vector<TensorView> inputs = views_of(tensors);
  const double first_run = microseconds_of([&] { runner.run(inputs); });
  const std::vector<double> times = time_runs(runner, inputs, arguments.seconds);
  Json report{{"median_microseconds", times[times.size() / 2]},
              {"fastest_microseconds", times.front()},
              {"p90_microseconds", times[times.size() * 9 / 10]},
              {"runs", times.size()},
              {"load_microseconds", load},
              {"first_run_microseconds", first_run},
              {"arena_bytes", runner.arena_bytes()},
              {"threads", arguments.threads},
              {"isa", cpu_isa()}};
  if (arguments.profile) report["kernels"] = profile(runner, inputs, arguments.seconds);
  arguments.json ? print(report) : print_report(report);
}

}  // namespace gannet::cli
