#include "backends/cpu/matrices/recurrent.h"

#include <memory>

namespace gannet::cpu {
namespace {

/// Enough rows to pay for reading the input's weights, and few enough for their sums to stay in cache.
constexpr Index rows_per_input_product = 48;

const float* as_floats(const std::byte* bytes) { return reinterpret_cast<const float*>(bytes); }

/// Parts [first, last) of a matrix that stacks `count` of them.
std::shared_ptr<const Matrix> pack_parts(const Workshop& shop, const Tensor* weights, const Tensor* bias,
                                         bool asymmetric_inputs, Index first = 0, Index last = 1,
                                         Index count = 1) {
  const Index rows = weights->type().shape[0] / count;
  std::vector<MatrixPart> parts;
  for (Index part = first; part < last; ++part) parts.push_back({weights, bias, part * rows, rows});
  return std::make_shared<Matrix>(shop, TensorType{}, parts, asymmetric_inputs);
}

Kernel rnn_kernel(const Workshop& shop, std::size_t position, const Rnn& op) {
  const Isa& isa = shop.isa;
  const Graph& graph = shop.graph;
  const auto constant = [&](std::size_t index) {
    return constant_input(graph, graph.nodes[position], index);
  };
  const auto input =
      pack_parts(shop, constant(Rnn::input_weights), constant(Rnn::bias), op.asymmetric_inputs);
  const auto recurrent = pack_parts(shop, constant(Rnn::recurrent_weights), nullptr, op.asymmetric_inputs);
  return node_kernel(graph, position, [=, &isa](const Operands& in, const ResultTypes& out) -> Task {
    ScratchLayout scratch;
    const TimeLoop loop{scratch, *input, {op.traversal, in[0].shape}, in[0]};
    const StateRows state{scratch, in, Rnn::state, out[1]};
    const PlannedProduct product{scratch, *recurrent, loop.batch()};
    const auto run = [=, &isa, units = out[1].shape[1]](const Call& call) {
      state.load(call);
      loop.run(call, state, [&](const auto& input_sums, bool is_odd) {
        product.run(call, loop.batch(), is_odd, [&](Index entry) { return state.row(call, entry); });
        for (Index entry = 0; entry < loop.batch(); ++entry) {
          isa.matrices.squash_sum(op.squash, as_floats(input_sums(entry)), product.result<float>(call, entry),
                                  state.row<float>(call, entry), units);
        }
      });
      state.save(call, 1);
    };
    return {run, scratch.bytes()};
  });
}

Kernel gru_kernel(const Workshop& shop, std::size_t position, const Gru& op) {
  const Isa& isa = shop.isa;
  const Graph& graph = shop.graph;
  const auto pack = [&](std::size_t weights, std::size_t bias, Index first, Index last) {
    const Node& node = graph.nodes[position];
    return pack_parts(shop, constant_input(graph, node, weights), constant_input(graph, node, bias),
                      op.asymmetric_inputs, first, last, 3);
  };
  const auto input = pack(Gru::input_weights, Gru::bias, 0, 3);
  const auto gate_weights = pack(Gru::recurrent_weights, Gru::recurrent_bias, 0, 2);
  const auto candidate_weights = pack(Gru::recurrent_weights, Gru::recurrent_bias, 2, 3);
  return node_kernel(graph, position, [=, &isa](const Operands& in, const ResultTypes& out) -> Task {
    ScratchLayout scratch;
    const TimeLoop loop{scratch, *input, {op.traversal, in[0].shape}, in[0]};
    const StateRows state{scratch, in, Gru::state, out[1]};
    const PlannedProduct gates{scratch, *gate_weights, loop.batch()};
    const PlannedProduct candidates{scratch, *candidate_weights, loop.batch()};
    const auto run = [=, &isa, stride = input->stride()](const Call& call) {
      // Multiplies an entry's reset gate, in place, by `other`.
      const auto apply_reset = [&](Index entry, const std::byte* other) {
        std::byte* reset = gates.result(call, entry) + stride * word_bytes;
        isa.tensors.real_binary({Binary::Kind::Mul}, {reset, other, reset, stride, false, false});
        return reset;
      };
      state.load(call);
      loop.run(call, state, [&](const auto& input_sums, bool is_odd) {
        gates.run(call, loop.batch(), is_odd, [&](Index entry) { return state.row(call, entry); });
        candidates.run(call, loop.batch(), is_odd, [&](Index entry) {
          auto* both = gates.result<float>(call, entry);
          isa.matrices.squash_sum(Squash::Logistic, as_floats(input_sums(entry)), both, both, 2 * stride);
          return op.reset_after ? state.row(call, entry) : apply_reset(entry, state.row(call, entry));
        });
        for (Index entry = 0; entry < loop.batch(); ++entry) {
          std::byte* sums = candidates.result(call, entry);
          auto* candidate = reinterpret_cast<float*>(op.reset_after ? apply_reset(entry, sums) : sums);
          isa.matrices.squash_sum(Squash::Tanh, as_floats(input_sums(entry)) + 2 * stride, candidate,
                                  candidate, stride);
          isa.matrices.blend(gates.result<float>(call, entry), candidate, state.row<float>(call, entry),
                             stride);
        }
      });
      state.save(call, 1);
    };
    return {run, scratch.bytes()};
  });
}

Kernel svdf_kernel(const Workshop& shop, std::size_t position, const Svdf& op) {
  const Graph& graph = shop.graph;
  const Node& node = graph.nodes[position];
  const std::vector parts{MatrixPart{constant_input(graph, node, Svdf::feature_weights)}};
  const auto features =
      std::make_shared<const Matrix>(shop, graph[node.inputs[0]].type, parts, op.asymmetric_inputs);
  return node_kernel(graph, position, [=](const Operands& in, const ResultTypes& out) -> Task {
    const Index batch = in[0].shape[0];
    ScratchLayout scratch;
    const auto run = [batch, product = PlannedProduct{scratch, *features, batch},
                      memory = SvdfMemory{op, in, out},
                      row_bytes = static_cast<Index>(in[0].bytes()) / batch](const Call& call) {
      product.run(call, batch, false, [&](Index entry) { return call.inputs[0] + entry * row_bytes; });
      for (Index entry = 0; entry < batch; ++entry) memory.advance(call, entry, product.result(call, entry));
    };
    return {run, scratch.bytes()};
  });
}

}  // namespace

bool is_recurrent(const Node& node) {
  return std::holds_alternative<Lstm>(node.op) || std::holds_alternative<Rnn>(node.op) ||
         std::holds_alternative<Gru>(node.op) || std::holds_alternative<Svdf>(node.op);
}

Refusal recurrent_refusal(const Graph& graph, const Node& node) {
  const Operands in = graph.operands(node);
  const bool is_lstm = std::holds_alternative<Lstm>(node.op);
  for (std::size_t i = 1; i < in.size(); ++i) {
    const bool is_state = is_lstm ? i == Lstm::output_state || i == Lstm::cell_state : i == Rnn::state;
    if (in.has(i) && !is_state && in.data(i) == nullptr) return "the weights are not constant";
    const bool is_gate_matrix = is_lstm && in.has(i) && i < Lstm::peepholes;
    const std::size_t forget_matrix =
        (i < Lstm::recurrent_weights ? Lstm::input_weights : Lstm::recurrent_weights) + 1;
    if (is_gate_matrix && in[i].data_type != in[forget_matrix].data_type)
      return "the gates' weights differ in type";
  }
  // Until then, nothing has checked the weights against each other.
  if (std::ranges::any_of(node.inputs,
                          [&](Value input) { return input && !graph[input].type.shape.has_rank(); })) {
    return "the rank of an input is known only at run time";
  }
  return {};
}

Kernel recurrent_kernel(const Workshop& shop, std::size_t position) {
  const Op& op = shop.graph.nodes[position].op;
  // The matrices are packed, so the kernel does not read them.
  const auto without = [](Kernel kernel, std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < std::min(last, kernel.inputs.size()); ++i) kernel.inputs[i] = {};
    return kernel;
  };
  if (const auto* rnn = std::get_if<Rnn>(&op))
    return without(rnn_kernel(shop, position, *rnn), Rnn::input_weights, Rnn::state);
  if (const auto* gru = std::get_if<Gru>(&op))
    return without(gru_kernel(shop, position, *gru), Gru::input_weights, Gru::state);
  if (const auto* svdf = std::get_if<Svdf>(&op))
    return without(svdf_kernel(shop, position, *svdf), Svdf::feature_weights, Svdf::time_weights);
  return without(lstm_kernel(shop, position), Lstm::input_weights, Lstm::output_state);
}

const Tensor* constant_input(const Graph& graph, const Node& node, std::size_t index) {
  return node.input(index) ? &graph[node.input(index)].constant.value() : nullptr;
}

StateRows::StateRows(ScratchLayout& scratch, const Operands& in, std::size_t input, const TensorType& result)
    : BatchRows(padded(scratch, result.shape[0], static_cast<Index>(result.bytes()) / result.shape[0])),
      initial_(in, input, result),
      batch_(result.shape[0]),
      bytes_(static_cast<Index>(result.bytes()) / batch_) {}

void StateRows::load(const Call& call) const {
  for (Index entry = 0; entry < batch_; ++entry) {
    initial_.copy_row(call, entry, row(call, entry));
    // Leftovers in the unused lanes could be subnormal numbers, which are slow.
    std::memset(row(call, entry) + bytes_, 0, row_bytes - bytes_);
  }
}

void StateRows::save(const Call& call, std::size_t result) const {
  for (Index entry = 0; entry < batch_; ++entry) copy_out(call, entry, call.outputs[result], entry);
}

TimeLoop::TimeLoop(ScratchLayout& scratch, const Matrix& input_weights, const Sequence& sequence,
                   const TensorType& input)
    : sequence_(sequence),
      input_bytes_(input.shape.back() * static_cast<Index>(size_of(input.data_type))),
      turns_(std::max<Index>(std::min(rows_per_input_product / sequence.batch, sequence.steps), 1)),
      product_(scratch, input_weights, turns_ * sequence.batch) {}

}  // namespace gannet::cpu
