#include <chrono>

#include "cli/inputs.h"
#include "cli/report.h"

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
  for (const KernelTime& time : runner.profile()) {
    const double share = time.seconds > 0 ? peak.seconds_for(time) / (time.seconds * runner.threads()) : 0;
    kernels.push_back(
        {{"kernel", time.kernel}, {"microseconds", time.seconds * 1e6 / runs}, {"share_of_peak", share}});
  }
  for (const Placement& node : runner.program().placements()) {
    if (node.depth > 0) continue;
    Json& kernel = kernels[node.kernel];
    kernel["backend"] = node.backend;
    // The peak is the processor's.
    if (!node.backend.starts_with("Cpu")) kernel["share_of_peak"] = 0;
    kernel["nodes"].push_back(
        fmt::format("{} {}{}", node.number, node.op, node.results.empty() ? Shape{} : node.results[0].shape));
  }
  return kernels;
}

/// In the Trace Event Format. Each run's kernels are laid end to end.
Json trace(Runner& runner, std::span<const TensorView> inputs, const Json& kernels) {
  constexpr int runs = 10;
  Json events = Json::array();
  const auto add = [&](const std::string& name, const Json& category, double start, double duration) {
    events.push_back({{"name", name},
                      {"cat", category},
                      {"ph", "X"},
                      {"ts", start},
                      {"dur", duration},
                      {"pid", 1},
                      {"tid", 1}});
  };
  double start = 0;
  for (int run = 0; run < runs; ++run) {
    runner.start_profile();
    const double whole = microseconds_of([&] { runner.run(inputs); });
    add(fmt::format("run {}", run), "run", start, whole);
    double at = start;
    for (const KernelTime& time : runner.profile()) {
      if (time.seconds > 0)
        add(nodes_of(kernels[time.kernel]), kernels[time.kernel]["backend"], at, time.seconds * 1e6);
      at += time.seconds * 1e6;
    }
    start += whole + 1;
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ns"}};
}

void print_report(const Json& report, bool with_kernels) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  if (with_kernels) fmt::print("{:>10}  {:>7}  {:<7}  nodes\n", "us", "of peak", "backend");
  for (const Json& kernel : with_kernels ? report["kernels"] : Json::array()) {
    const double share = kernel["share_of_peak"];
    fmt::print("{:10.1f}  {:>7}  {:<7}  {}\n", kernel["microseconds"].get<double>(),
               share > 0 ? fmt::format("{:.0f}%", 100 * share) : "",
               printable(kernel["backend"].get<std::string>()), printable(nodes_of(kernel)));
  }
  fmt::print("median {:.1f} us, fastest {:.1f} us, 90th percentile {:.1f} us, 99th {:.1f} us, over {} runs\n",
             number("median_microseconds"), number("fastest_microseconds"), number("p90_microseconds"),
             number("p99_microseconds"), number("runs"));
  fmt::print("load {:.1f} ms, first run {:.1f} ms, arena {:.0f} KB, threads {}, {}\n",
             number("load_microseconds") / 1e3, number("first_run_microseconds") / 1e3,
             number("arena_bytes") / 1e3, number("threads"), cpu_isa());
}

}  // namespace

ExitCode bench(const Arguments& arguments) {
  std::optional<Runner> loaded;
  const double load = microseconds_of([&] { loaded.emplace(compile_model(arguments), arguments.threads); });
  Runner& runner = loaded.value();
  const std::vector<Tensor> tensors = given_or_random_inputs(runner.program().inputs(), arguments);
  const std::vector<TensorView> inputs = views_of(tensors);
  const double first_run = microseconds_of([&] { runner.run(inputs); });
  const std::vector<double> times = time_runs(runner, inputs, arguments.seconds);
  Json report{{"median_microseconds", times[times.size() / 2]},
              {"fastest_microseconds", times.front()},
              {"p90_microseconds", times[times.size() * 90 / 100]},
              {"p99_microseconds", times[times.size() * 99 / 100]},
              {"runs", times.size()},
              {"load_microseconds", load},
              {"first_run_microseconds", first_run},
              {"arena_bytes", runner.arena_bytes()},
              {"threads", runner.threads()},
              {"isa", cpu_isa()}};
  if (arguments.profile || !arguments.trace.empty() || !arguments.html.empty())
    report["kernels"] = profile(runner, inputs, arguments.seconds);
  if (!arguments.trace.empty()) save_json(arguments.trace, trace(runner, inputs, report["kernels"]));
  if (!arguments.html.empty())
    save_text(arguments.html, html_report(arguments.model.filename(), report, times));
  arguments.json ? print(report) : print_report(report, arguments.profile);
  return success;
}

}  // namespace gannet::cli
