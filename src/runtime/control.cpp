#include "runtime/control.h"

#include "core/limits.h"
#include "core/require.h"
#include "runtime/execution.h"

namespace gannet {
namespace {

std::unique_ptr<Executable> compile(Graph graph, Build& build) {
  constexpr Index most_subgraphs = 1 << 14;
  require(++build.depth <= deepest_subgraph, "subgraphs are nested more than {} deep", deepest_subgraph);
  require(++build.subgraphs <= most_subgraphs, "there are more than {} uses of subgraphs", most_subgraphs);
  auto executable = std::make_unique<Executable>(std::move(graph), build);
  --build.depth;
  return executable;
}

bool truth_of(const TensorView& flag) {
  require(flag.bytes.size() == 1, "the condition must be one bool, but has shape {}", flag.shape);
  return flag.bytes[0] != std::byte{0};
}

}  // namespace

bool is_control(const Node& node) {
  return std::holds_alternative<If>(node.op) || std::holds_alternative<While>(node.op);
}

Control::Control(const Node& node, Build& build) try : node(node) {
  if (const auto* choice = std::get_if<If>(&node.op)) {
    first = compile(*choice->then_branch, build);
    second = compile(*choice->else_branch, build);
    return;
  }
  const auto& loop = std::get<While>(node.op);
  Graph body = *loop.body;
  body.outputs.clear();
  for (std::size_t i = 0; i < body.inputs.size(); ++i) {
    if (loop.body->outputs[i].value == body.inputs[i].value) continue;
    carried.push_back(i);
    body.outputs.push_back(loop.body->outputs[i]);
  }
  first = compile(*loop.condition, build);
  second = compile(std::move(body), build);
} catch (const Error& cause) {
  throw cause.within(to_string(node));
}

ControlExecution::ControlExecution(const Control& control)
    : control_(control),
      first_(std::make_unique<Execution>(*control.first)),
      second_(std::make_unique<Execution>(*control.second)),
      values_(control.node.inputs.size()) {}

ControlExecution::~ControlExecution() = default;

std::span<const TensorView> ControlExecution::run(const RunContext& context) {
  if (std::holds_alternative<While>(control_.node.op)) return loop(context);
  return (truth_of(values_[0]) ? first_ : second_)->run(std::span{values_}.subspan(1), {}, context);
}

std::span<const TensorView> ControlExecution::loop(const RunContext& context) {
  const auto& timeout = context.limits.loop_timeout;
  const auto start = timeout ? RunLimits::Clock::now() : RunLimits::Clock::time_point{};
  while (truth_of(first_->run(values_, {}, context)[0])) {
    context.limits.check();
    if (timeout && RunLimits::Clock::now() - start > *timeout)
      throw Interrupted{"a loop ran past its timeout"};
    const std::span<const TensorView> results = second_->run(values_, {}, context);
    for (std::size_t i = 0; i < results.size(); ++i) values_[control_.carried[i]] = results[i];
  }
  return values_;
}

}  // namespace gannet
