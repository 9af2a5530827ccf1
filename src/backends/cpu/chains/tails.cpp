#include "backends/cpu/chains/tails.h"

#include "backends/cpu/broadcast.h"

namespace gannet::cpu {
namespace {

bool is_one_for_each_channel(const Shape& shape, const Shape& result) {
  return shape.rank() > 0 && shape.rank() <= result.rank() && shape.count() == shape.back() &&
         shape.back() == result.back();
}

/// The position among the inputs of tail `index` of the value before it.
std::size_t chained_input(const TailNodes& tails, std::size_t index) {
  return tails.nodes[index]->inputs[0] == (index == 0 ? tails.source : tails.nodes[index - 1]->outputs[0])
             ? 0
             : 1;
}

/// In place, on whole pixels of `channels`. The input that is not the result has only `narrow_channels`.
RunFunction narrow_sum(const Isa& isa, const Binary& op, Index narrow_channels, Index channels) {
  return [=, &kernels = isa.tensors](const Pairs& run) {
    auto* sums = reinterpret_cast<float*>(run.out);
    kernels.add_narrow_rows(reinterpret_cast<const float*>(run.a == run.out ? run.b : run.a), narrow_channels,
                            sums, channels, run.count / channels);
    if (op.activation != Activation{}) kernels.real_clamp(op.activation, sums, sums, run.count);
  };
}

}  // namespace

bool can_be_tail(const Graph& graph, const Node& node, Value value) {
  const TensorType& type = graph[value].type;
  const TensorType& result = graph[node.outputs[0]].type;
  if (element_bytes(result) != element_bytes(type) || result.shape != type.shape) return false;
  if (std::holds_alternative<Binary>(node.op)) {
    const ValueInfo& other = graph[node.inputs[node.inputs[0] == value ? 1 : 0]];
    return other.type.shape == type.shape || other.type.shape.count() == 1 ||
           (other.constant && is_one_for_each_channel(other.type.shape, type.shape));
  }
  return node.inputs[0] == value &&
         (std::holds_alternative<Unary>(node.op) || std::holds_alternative<Clamp>(node.op) ||
          std::holds_alternative<Lookup>(node.op));
}

bool can_skip_padding(const Graph& graph, const Node& node, const Node& pad) {
  const auto* sum = std::get_if<Binary>(&node.op);
  const auto* op = std::get_if<Pad>(&pad.op);
  if (sum == nullptr || sum->kind != Binary::Kind::Add || op == nullptr || op->mode != Pad::Mode::Constant)
    return false;
  const Operands in = graph.operands(pad);
  const TensorType& result = graph[node.outputs[0]].type;
  // With known shapes, the tails are sure to run in place.
  if (result.data_type != DataType::Float32 || !result.shape.is_known() ||
      graph[pad.outputs[0]].type.shape != result.shape || in[0].shape.count() <= 0 || in.has(2) ||
      in.data(1) == nullptr)
    return false;
  const std::vector<Index> amounts = in.integers(1);
  return !amounts.empty() && amounts.back() > 0 && std::ranges::count(amounts, 0) == std::ssize(amounts) - 1;
}

Value TailNodes::other_input(std::size_t index) const {
  const Value other = nodes[index]->input(1 - chained_input(*this, index));
  const auto pad = std::ranges::find(pads, other, [](const Node* node) { return node->outputs[0]; });
  return pad != pads.end() ? (*pad)->inputs[0] : other;
}

std::optional<Tails> Tails::plan(const Isa& isa, const TailNodes& tails, const PlanContext& context) {
  constexpr Index wanted_pattern = 512;
  const TensorType& source = context.type(tails.source);
  Tails planned;
  planned.size_ = element_bytes(source);
  planned.channels_ = source.shape.back();
  for (std::size_t i = 0; i < tails.nodes.size(); ++i) {
    const Node& node = *tails.nodes[i];
    const Operands in = context.operands(node);
    if (context.type(node.outputs[0]).shape != source.shape) return {};
    const std::size_t other = 1 - chained_input(tails, i);
    Tail& tail = planned.tails_.emplace_back(
        Tail{node_function(isa, node, context), tails.first_input + i, other == 0});
    if (!std::holds_alternative<Binary>(node.op)) continue;
    if (const Value given = tails.other_input(i); given != node.inputs[other]) {
      tail.narrow_channels = context.type(given).shape.back();
      tail.kernel = narrow_sum(isa, std::get<Binary>(node.op), tail.narrow_channels, planned.channels_);
      continue;
    }
    const Shape& shape = in[other].shape;
    tail.is_aligned = shape.count() == source.shape.count();
    tail.repeats = !tail.is_aligned && shape.count() == 1;
    if (tail.is_aligned || tail.repeats) continue;
    if (in.data(other) == nullptr || !is_one_for_each_channel(shape, source.shape)) return {};
    tail.pattern.resize(copies_to_fill(wanted_pattern, shape.back(), planned.size_) * in[other].bytes());
    lay_side_by_side({in.data(other), in[other].bytes()}, tail.pattern.data(), std::ssize(tail.pattern));
  }
  return planned;
}

void Tails::operator()(const Call& call, std::byte* first, const std::byte* last) const {
  for (const Tail& tail : tails_) {
    const std::byte* other = tail.pattern.empty() ? call.inputs[tail.input] : tail.pattern.data();
    if (tail.narrow_channels > 0) other += (first - call.outputs[0]) / channels_ * tail.narrow_channels;
    if (tail.is_aligned) other += first - call.outputs[0];
    const Index step = tail.pattern.empty() ? last - first : std::ssize(tail.pattern);
    for (Index done = 0; done < last - first; done += step) {
      std::byte* at = first + done;
      const Index count = std::min(step, last - at) / size_;
      tail.kernel(tail.is_second ? Pairs{other, at, at, count, tail.repeats, false}
                                 : Pairs{at, other, at, count, false, tail.repeats});
    }
  }
}

}  // namespace gannet::cpu
