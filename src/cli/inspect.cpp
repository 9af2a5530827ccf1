#include <map>

#include "cli/dot.h"
#include "cli/inputs.h"
#include "cli/printing.h"

namespace gannet::cli {
namespace {

Json ports_json(const std::vector<PortInfo>& ports) {
  Json entries = Json::array();
  for (const PortInfo& port : ports)
    entries.emplace_back(Json{{"name", port.name}}).update(to_json(port.type));
  return entries;
}

Json nodes_json(const std::vector<Placement>& placements) {
  Json entries = Json::array();
  for (const Placement& node : placements) {
    Json results = Json::array();
    for (const TensorType& result : node.results) results.push_back(to_json(result));
    entries.push_back({{"number", node.number},
                       {"name", node.name},
                       {"op", node.op},
                       {"results", results},
                       {"backend", node.backend},
                       {"kernel", node.kernel},
                       {"refusals", node.refusals},
                       {"depth", node.depth}});
  }
  return entries;
}

void print_nodes(const std::vector<Placement>& placements) {
  constexpr auto row = "{:>5}  {:>6}  {:<20}  {:<24}  {}\n";
  fmt::print(row, "node", "kernel", "operator", "result", "backend");
  std::map<std::string, int> counts;
  for (const Placement& node : placements) {
    const std::string result =
        node.results.empty() ? "" : fmt::format("{}{}", node.results[0].data_type, node.results[0].shape);
    const std::string reasons =
        node.refusals.empty() ? "" : fmt::format(" ({})", fmt::join(node.refusals, "; "));
    fmt::print(row, node.number, node.kernel,
               std::string(2 * static_cast<std::size_t>(node.depth), ' ') + printable(node.op), result,
               node.backend + printable(reasons));
    if (!node.backend.empty()) ++counts[node.backend];
  }
  fmt::print("\n");
  for (const auto& [backend, count] : counts)
    fmt::print("{} of {} nodes run on {}\n", count, placements.size(), backend);
}

std::size_t constant_bytes(const Graph& graph) {
  std::size_t bytes = 0;
  for (const ValueInfo& value : graph.values) bytes += value.constant ? value.type.bytes() : 0;
  return bytes;
}

/// With 1 for each open size, if the model takes that. A run that is cancelled at once still plans.
std::optional<std::size_t> planned_bytes(const Program& program, int threads) {
  Runner runner{program, threads};
  try {
    runner.run(views_of(random_inputs(program.inputs())), {}, {.should_stop = [] { return true; }});
  } catch (const Interrupted&) {
    return runner.arena_bytes();
  } catch (const Error&) {
    return {};
  }
  return runner.arena_bytes();
}

}  // namespace

ExitCode inspect(const Arguments& arguments) {
  const Program program = compile_model(arguments);
  const std::size_t constants = constant_bytes(read_model(arguments.model, arguments.read).graph());
  const std::optional<std::size_t> arena = planned_bytes(program, arguments.threads);
  if (!arguments.dot.empty()) save_text(arguments.dot, to_dot(program));
  if (arguments.json) {
    print({{"inputs", ports_json(program.inputs())},
           {"outputs", ports_json(program.outputs())},
           {"states", ports_json(program.states())},
           {"nodes", nodes_json(program.placements())},
           {"constant_bytes", constants},
           {"arena_bytes", arena ? Json(*arena) : Json{}},
           {"isa", cpu_isa()}});
    return success;
  }
  for (const PortInfo& port : program.inputs())
    fmt::print("input   {}: {}\n", printable(port.name), port.type);
  for (const PortInfo& port : program.outputs())
    fmt::print("output  {}: {}\n", printable(port.name), port.type);
  for (const PortInfo& port : program.states())
    fmt::print("state   {}: {}\n", printable(port.name), port.type);
  fmt::print("memory  {} bytes of constants{}\n\n", constants,
             arena ? fmt::format(", and an arena of {}", *arena) : "");
  print_nodes(program.placements());
  return success;
}

}  // namespace gannet::cli
