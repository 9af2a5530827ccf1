#include "cli/dot.h"

#include <map>

#include "cli/printing.h"

namespace gannet::cli {
namespace {

/// Graphviz gives a meaning to backslashes, and to HTML's entities.
std::string dot_text(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter == '&' ? "&amp;" : std::string{letter};
  }
  return result;
}

}  // namespace

std::string to_dot(const Program& program) {
  std::string text = "digraph {\n  node [shape=box fontname=sans]\n  edge [fontname=sans fontsize=10]\n";
  // By value: what writes it, and its type.
  std::map<int, std::pair<std::string, TensorType>> sources;
  const auto add_edge = [&](Value value, const std::string& target) {
    const auto& [source, type] = sources.at(value.id);
    text += fmt::format("  {} -> {} [label=\" {}{}\"]\n", source, target, type.data_type, type.shape);
  };
  const auto add_port = [&](const std::string& id, const PortInfo& port) {
    text += fmt::format("  {} [shape=ellipse label=\"{}\"]\n", id, dot_text(port.name));
  };
  for (const std::vector<PortInfo>* ports : {&program.inputs(), &program.states()}) {
    for (const PortInfo& port : *ports) {
      sources[port.value.id] = {fmt::format("in{}", port.value.id), port.type};
      add_port(sources[port.value.id].first, port);
    }
  }
  int count = 0;
  for (const Placement& node : program.placements()) {
    if (node.depth > 0) continue;
    const std::string id = fmt::format("node{}", count++);
    text += fmt::format("  subgraph cluster{} {{ color=gray {} [label=\"{} {}\\n{}\" tooltip=\"{}\"] }}\n",
                        node.kernel, id, node.number, dot_text(node.op), dot_text(node.backend),
                        dot_text(node.name));
    for (const Value input : node.inputs) add_edge(input, id);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) sources[node.outputs[i].id] = {id, node.results[i]};
  }
  for (const PortInfo& port : program.outputs()) {
    const std::string id = fmt::format("out{}", port.value.id);
    add_port(id, port);
    add_edge(port.value, id);
  }
  return text + "}\n";
}

}  // namespace gannet::cli
