#include "cli/report.h"

namespace gannet::cli {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { max-width: 70em; margin: 2em auto; padding: 0 1em }
h1 { overflow-wrap: anywhere }
table { border-collapse: collapse }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #8884 }
.kernels { width: 100% } .text { text-align: left; overflow-wrap: anywhere }
.bar { width: 9em } .bar div { height: .9em; background: #2b7a9b } .bar.peak div { background: #d98e04 }
svg { width: 100%; max-width: 44em; fill: currentColor } rect { fill: #2b7a9b }
)";

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text))
    result += std::string_view{"&<>\"'"}.find(letter) != std::string_view::npos
                  ? fmt::format("&#{};", int{letter})
                  : std::string{letter};
  return result;
}

/// Leaves out the slowest hundredth, which would squeeze the rest into one bar.
std::string histogram(std::span<const double> times) {
  constexpr int bars = 50;
  times = times.first(times.size() - times.size() / 100);
  const double range = std::max(times.back() - times.front(), 1e-9);
  std::array<double, bars> counts{};
  for (const double time : times)
    ++counts[std::min(static_cast<int>((time - times.front()) / range * bars), bars - 1)];
  std::string svg = R"(<svg viewBox="0 0 600 145" role="img" aria-label="Runs by their time">)";
  for (int bar = 0; bar < bars; ++bar) {
    const double height = std::ceil(120 * counts[bar] / std::ranges::max(counts));
    svg += fmt::format(R"(<rect x="{}" y="{}" width="11" height="{}"><title>{} runs</title></rect>)",
                       bar * 12, 120 - height, height, counts[bar]);
  }
  return svg +
         fmt::format(
             R"(<text y="138">{:.1f} µs</text><text x="600" y="138" text-anchor="end">{:.1f} µs</text></svg>)",
             times.front(), times.back());
}

std::string kernel_rows(const Json& kernels) {
  double slowest = 1e-9;
  for (const Json& kernel : kernels) slowest = std::max(slowest, kernel["microseconds"].get<double>());
  std::string rows;
  for (const Json& kernel : kernels) {
    const double time = kernel["microseconds"];
    const double share = 100 * kernel["share_of_peak"].get<double>();
    rows += fmt::format(
        R"(<tr><td class="text">{}<td>{}<td>{:.1f}<td class="bar"><div style="width:{:.1f}%"></div>)"
        R"(<td>{}<td class="bar peak"><div style="width:{:.1f}%"></div>)"
        "\n",
        escaped(nodes_of(kernel)), escaped(kernel["backend"].get<std::string>()), time, 100 * time / slowest,
        share > 0 ? fmt::format("{:.0f}%", share) : "", std::min(share, 100.0));
  }
  return rows;
}

}  // namespace

std::string nodes_of(const Json& kernel) {
  return fmt::format("{}", fmt::join(kernel["nodes"].get<std::vector<std::string>>(), ", "));
}

std::string html_report(const std::string& model, const Json& report, std::span<const double> times) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  return fmt::format(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{0}</title><link rel="icon" href="data:,"><style>{1}</style>
<h1>{0}</h1>
<p>{2} runs. Threads: {3}. Instruction set: {4}. Load: {5:.1f} ms. Arena: {6:.0f} KB.</p>
<h2>Latency</h2>
<table><tr><th>Fastest<th>Median<th>90th percentile<th>99th percentile
<tr><td>{7:.1f} µs<td>{8:.1f} µs<td>{9:.1f} µs<td>{10:.1f} µs</table>
<p>{11}</p>
<h2>Kernels</h2>
<p>The share of the peak is a kernel's multiply-adds over what the threads can do in its time. Winograd's method can pass 100%.</p>
<table class="kernels"><tr><th class="text">Nodes<th>Backend<th>µs<th><th>Share of peak<th>
{12}</table></html>
)",
                     escaped(model), style, times.size(), number("threads"), report["isa"].get<std::string>(),
                     number("load_microseconds") / 1e3, number("arena_bytes") / 1e3, times.front(),
                     number("median_microseconds"), number("p90_microseconds"), number("p99_microseconds"),
                     histogram(times), kernel_rows(report["kernels"]));
}

}  // namespace gannet::cli
