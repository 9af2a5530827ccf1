#include <list>
#include <memory>

#include "backends/cpu/matrices/recurrent.h"

namespace gannet::cpu {
namespace {

/// The weights and constants of one Lstm node.
class PackedLstm {
 public:
  PackedLstm(const Workshop& shop, const Node& node)
      : isa_(shop.isa),
        graph_(shop.graph),
        node_(node),
        op_(std::get<Lstm>(node.op)),
        form_(graph_.operands(node)),
        input_(gate_matrix(shop, Lstm::input, Lstm::input_weights, !form_.has_norms)),
        recurrent_(gate_matrix(shop, Lstm::output_state, Lstm::recurrent_weights, false)) {
    TensorType hidden;
    if (graph_[node.inputs[0]].type.is_quantized()) {
      hidden = prepare_integer_cell();
    } else {
      prepare_real_cell();
    }
    if (!form_.has_projection) return;
    projection_.emplace(
        shop, hidden,
        std::vector{MatrixPart{constant(Lstm::projection_weights), constant(Lstm::projection_bias)}},
        op_.asymmetric_inputs);
  }

  Task plan(const Operands& in, const ResultTypes& out) const {
    ScratchLayout scratch;
    const TimeLoop loop{scratch, input_, {op_.traversal, in[0].shape}, in[0]};
    const Index batch = loop.batch();
    const StateRows output{scratch, in, Lstm::output_state, out[1]};
    const StateRows cell{scratch, in, Lstm::cell_state, out[2]};
    const PlannedProduct product{scratch, recurrent_, batch};
    const BatchRows hidden =
        projection_ ? BatchRows::padded(scratch, batch, form_.cells * word_bytes) : BatchRows{output};
    const auto projected =
        projection_ ? std::optional{PlannedProduct{scratch, *projection_, batch}} : std::nullopt;
    const Index gates = scratch.take(Lstm::gate_count * (cell.row_bytes + 2 * buffer_alignment));
    const auto wrapped = wrap_peepholes(in, batch);
    const auto run = [=, this](const Call& call) {
      output.load(call);
      cell.load(call);
      loop.run(call, output, [&](const auto& input_sums, bool is_odd) {
        product.run(call, batch, is_odd, [&](Index entry) { return output.row(call, entry); });
        for (Index entry = 0; entry < batch; ++entry) {
          const CellStep step{input_sums(entry), product.result(call, entry), cell.row(call, entry),
                              hidden.row(call, entry), call.scratch + gates};
          integer_cell_ ? isa_.matrices.integer_lstm(wrapped ? wrapped->cells[entry] : *integer_cell_, step)
                        : isa_.matrices.real_lstm(real_cell_, step);
        }
        if (!projected) return;
        projected->run(call, batch, is_odd, [&](Index entry) { return hidden.row(call, entry); });
        for (Index entry = 0; entry < batch; ++entry)
          finish_projection(projected->result(call, entry), output.row(call, entry));
      });
      output.save(call, 1);
      cell.save(call, 2);
    };
    return {run, scratch.bytes()};
  }

 private:
  /// Each batch entry's own cell, with its own peephole weights.
  struct WrappedCells {
    std::vector<IntegerCell> cells;
    std::list<std::vector<std::int16_t>> weights;
  };

  std::shared_ptr<const WrappedCells> wrap_peepholes(const Operands& in, Index batch) const {
    if (!integer_cell_) return {};
    const LstmArithmetic arithmetic{op_, in};
    if (arithmetic.peephole_period == 0) return {};
    auto wrapped = std::make_shared<WrappedCells>();
    for (Index entry = 0; entry < batch; ++entry) {
      for (IntegerCell::Gate& gate : wrapped->cells.emplace_back(*integer_cell_).gates) {
        if (gate.peephole_weights == nullptr) continue;
        std::vector<std::int16_t>& weights = wrapped->weights.emplace_back(form_.cells + buffer_alignment);
        for (Index i = 0; i < form_.cells; ++i) {
          if (const auto source = arithmetic.peephole_of(entry, i))
            weights[i] = gate.peephole_weights[*source];
        }
        gate.peephole_weights = weights.data();
      }
    }
    return wrapped;
  }

  const Tensor* constant(std::size_t index) const { return constant_input(graph_, node_, index); }

  Matrix gate_matrix(const Workshop& shop, std::size_t source, std::size_t first_weights,
                     bool with_biases) const {
    std::vector<MatrixPart> parts;
    for (std::size_t gate = form_.first_gate; gate < Lstm::gate_count; ++gate) {
      parts.push_back(
          {constant(first_weights + gate), with_biases ? constant(Lstm::biases + gate) : nullptr});
    }
    return {shop, node_.input(source) ? graph_[node_.input(source)].type : TensorType{}, parts,
            op_.asymmetric_inputs};
  }

  /// A copy of a vector input that kernels may overrun, or null if it is absent.
  template <class T>
  const T* padded(std::size_t index) {
    const Tensor* vector = constant(index);
    if (vector == nullptr) return nullptr;
    auto* copy =
        reinterpret_cast<T*>(vectors_.emplace_back(form_.cells * sizeof(T) + 2 * buffer_alignment).data());
    if constexpr (std::is_same_v<T, float>) {
      const RealVector reals = RealVector::of(graph_.operands(node_), index);
      for (Index i = 0; i < form_.cells; ++i) copy[i] = reals[i];
    } else {
      std::ranges::copy(vector->as<T>(), copy);
    }
    return copy;
  }

  void prepare_real_cell() {
    real_cell_ = {{}, form_.cells, input_.stride(), form_.first_gate, op_.squash, clip_range(op_.cell_clip)};
    for (std::size_t gate = form_.first_gate; gate < Lstm::gate_count; ++gate) {
      real_cell_.gates[gate] = {padded<float>(Lstm::peephole(gate)), padded<float>(Lstm::norm_weights + gate),
                                padded<float>(Lstm::biases + gate)};
    }
  }

  /// Returns the type of the cell's output.
  TensorType prepare_integer_cell() {
    const Operands in = graph_.operands(node_);
    const LstmArithmetic arithmetic{op_, in};
    TensorType hidden{in[0].data_type, Shape::any(), {1, arithmetic.hidden.zero_point}};
    const auto limit = static_cast<std::int16_t>(arithmetic.cell_limit);
    IntegerCell& cell = integer_cell_.emplace(
        IntegerCell{{},
                    form_.cells,
                    input_.stride(),
                    form_.first_gate,
                    arithmetic.is_basic,
                    arithmetic.cell_integer_bits,
                    static_cast<std::int16_t>(arithmetic.clips_cell ? -limit : -limit - 1),
                    limit,
                    scaling_of(arithmetic.hidden.multiplier),
                    byte_result(hidden, arithmetic.hidden.bounds)});
    for (std::size_t i = form_.first_gate; i < Lstm::gate_count; ++i) {
      const LstmArithmetic::Gate& gate = arithmetic.gates[i];
      cell.gates[i] = {scaling_of(gate.input),
                       scaling_of(gate.recurrent),
                       scaling_of(gate.peephole),
                       scaling_of(gate.norm),
                       gate.least_variance,
                       padded<std::int16_t>(Lstm::peephole(i)),
                       padded<std::int16_t>(Lstm::norm_weights + i),
                       padded<std::int32_t>(Lstm::biases + i)};
    }
    if (form_.has_projection)
      round_projection_.emplace(isa_, std::vector(form_.units, arithmetic.projection),
                                in[Lstm::output_state]);
    return hidden;
  }

  void finish_projection(const std::byte* sums, std::byte* output) const {
    if (round_projection_) return (*round_projection_)(sums, output);
    isa_.tensors.real_clamp(clip_range(op_.projection_clip), reinterpret_cast<const float*>(sums),
                            reinterpret_cast<float*>(output), form_.units);
  }

  const Isa& isa_;
  const Graph& graph_;
  const Node& node_;
  const Lstm& op_;
  LstmForm form_;
  Matrix input_, recurrent_;
  std::optional<Matrix> projection_;
  std::optional<ChannelRounder> round_projection_;
  std::list<Buffer> vectors_;
  RealCell real_cell_{};
  std::optional<IntegerCell> integer_cell_;
};

}  // namespace

Kernel lstm_kernel(const Workshop& shop, std::size_t position) {
  const auto packed = std::make_shared<const PackedLstm>(shop, shop.graph.nodes[position]);
  return node_kernel(shop.graph, position,
                     [packed](const Operands& in, const ResultTypes& out) { return packed->plan(in, out); });
}

}  // namespace gannet::cpu
