#include "formats/onnx/quantizer.h"

#include <algorithm>
#include <cmath>

#include "core/type_switch.h"

namespace gannet::onnx {
namespace {

/// How far to look back through nodes that only move elements.
constexpr int longest_lookback = 12;

/// Whether quantizing before the node gives what quantizing after it does.
bool only_selects(const Node& node) {
  return std::visit(
      [&]<class T>(const T& op) {
        if constexpr (std::is_same_v<T, Pool>)
          return op.kind == Pool::Kind::Max && op.activation == Activation{};
        if constexpr (std::is_same_v<T, Resize>) return op.kind == Resize::Kind::Nearest;
        if constexpr (std::is_same_v<T, Pad>) return !node.input(2);
        if constexpr (std::is_same_v<T, Cast>) return op.to == DataType::Float32;
        return std::is_same_v<T, Transpose> || std::is_same_v<T, Reshape> || std::is_same_v<T, Squeeze> ||
               std::is_same_v<T, ExpandDims> || std::is_same_v<T, SliceAxes> || std::is_same_v<T, Gather> ||
               std::is_same_v<T, Split> || std::is_same_v<T, DepthToSpace> || std::is_same_v<T, SpaceToDepth>;
      },
      node.op);
}

/// The most that the products of one output channel can add up to.
double largest_sum(const Tensor& weights, Index channel) {
  const TensorType& type = weights.type();
  const Index depth = type.shape.count(1, type.shape.rank());
  return with_type(ByteTypes{}, type.data_type, [&]<class T>() {
    double total = 0;
    for (const T weight : weights.as<T>().subspan(channel * depth, depth))
      total += std::abs(weight - type.quantization.zero_point(channel));
    return total * 255;
  });
}

class Quantizer {
 public:
  Quantizer(const Builder& builder, const TensorType& target)
      : builder_(builder), target_(elements_of(target)) {}

  Term quantized(Value real, int reach = longest_lookback) const {
    if (const std::optional<Term> integer = fused(real, {}, reach)) return *integer;
    return builder_.term(real).then(Convert{RoundingRule::TiesToEven}, {}, target_);
  }

 private:
  std::optional<Node> float_producer(Value value) const {
    std::optional<Node> node = builder_.producer(value);
    return node && node->input(0) && builder_.term(value).data_type() == DataType::Float32 ? node
                                                                                           : std::nullopt;
  }

  bool reads_floats(const Node& node) const {
    return builder_.term(node.inputs[0]).data_type() == DataType::Float32;
  }

  /// The node again, with `first` for its first input. Returns what stands for its result `original`.
  Term repeated(Node node, Value original, Term first) const {
    node.inputs[0] = first;
    Declarations types(node.outputs.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (!std::holds_alternative<Transpose>(node.op))
        types[i] = TensorType{first.data_type(), builder_.term(node.outputs[i]).type().shape,
                              first.type().quantization};
    }
    if (auto* cast = std::get_if<Cast>(&node.op)) cast->to = first.data_type();
    return builder_.steps(node.op, node.inputs,
                          types)[std::ranges::find(node.outputs, original) - node.outputs.begin()];
  }

  /// The 8-bit value that `real` was dequantized from.
  std::optional<Term> stored(Value real, int reach = longest_lookback) const {
    const std::optional<Node> node = float_producer(real);
    if (!node || reach == 0) return {};
    const Term source = builder_.term(node->inputs[0]);
    if (std::holds_alternative<Convert>(node->op))
      return is_byte(source.data_type()) ? std::optional{source} : std::nullopt;
    const std::optional<Term> inner =
        only_selects(*node) && reads_floats(*node) ? stored(source, reach - 1) : std::nullopt;
    if (!inner ||
        (inner->type().quantization.is_per_channel() && !std::holds_alternative<Transpose>(node->op)))
      return {};
    return repeated(*node, real, *inner);
  }

  /// The same, if it can be the data input of an operator whose result is the target.
  std::optional<Term> operand(Value real) const {
    const std::optional<Term> found = stored(real);
    return found && found->data_type() == target_.data_type && !found->type().quantization.is_per_channel()
               ? found
               : std::nullopt;
  }

  /// In units of the input's scale times each channel's. Nothing if a sum could then overflow.
  std::optional<Value> integer_bias(Value real, const TensorType& input, Term filter) const {
    if (!real) return Value{};
    const TensorType& weights = filter.type();
    const std::optional<Tensor> fixed = builder_.known(real);
    if (!fixed || fixed->type().shape != Shape{weights.shape[0]}) return {};
    // Large stored biases would lose bits on their way through float.
    const std::optional<Node> node = builder_.producer(real);
    const std::optional<Tensor> given =
        node && std::holds_alternative<Convert>(node->op) ? builder_.known(node->inputs[0]) : std::nullopt;
    const bool is_stored = given && given->type().data_type == DataType::Int32;
    std::optional<Tensor> elements;
    std::vector<std::int32_t> steps;
    for (Index i = 0; i < weights.shape[0]; ++i) {
      const float unit = input.quantization.scale() * weights.quantization.scale(i);
      const double value = is_stored ? (static_cast<double>(given->as<std::int32_t>()[i]) -
                                        given->type().quantization.zero_point(i)) *
                                           given->type().quantization.scale(i)
                                     : fixed->as<float>()[i];
      const double count = std::round(value / unit);
      double room = 0x1p30;
      if (std::abs(count) > room) {
        // ONNX Runtime's quantizer fills all 32 bits for a channel that training has switched off. Its unit
        // is so small that making room for the products hardly moves the result.
        if (!elements) elements = builder_.known(filter);
        if (elements) room = std::max(INT32_MAX - largest_sum(*elements, i), 0.0);
      }
      if (!((std::abs(count) - room) * unit < target_.quantization.scale() / 4)) return {};
      steps.push_back(static_cast<std::int32_t>(std::clamp(count, -room, room)));
    }
    return builder_.constant(Tensor::of(fixed->type().shape, steps));
  }

  template <class Layer>
    requires requires(Layer layer) { layer.rounding, layer.activation; }
  std::optional<Term> integer_form(const Layer& layer, const Node& node) const {
    Layer op = layer;
    const std::optional<Term> input = operand(node.inputs[0]);
    const std::optional<Term> weights = input ? stored(node.inputs[1]) : std::nullopt;
    if (!weights || weights->type().quantization.axis != 0) return {};
    const std::optional<Value> bias = integer_bias(node.input(2), input->type(), *weights);
    if (!bias) return {};
    op.rounding = RoundingRule::TiesToEven;
    return input->then(op, {*weights, *bias}, target_);
  }

  std::optional<Term> on_operands(const Op& op, const Node& node) const {
    const std::optional<Term> a = operand(node.inputs[0]);
    const std::optional<Term> b = a ? stored(node.inputs[1]) : std::nullopt;
    if (!b || b->type().quantization.is_per_channel() ||
        (b->data_type() != a->data_type() && !std::holds_alternative<MatMul>(op)))
      return {};
    if (const auto* binary = std::get_if<Binary>(&op)) {
      // The integer forms shift left by the ratio of the scales, and would wrap where ONNX saturates.
      const float first = a->type().quantization.scale();
      const float second = b->type().quantization.scale();
      const float unit = binary->kind == Binary::Kind::Mul ? first * second : std::max(first, second);
      if (unit >= 0x1p14F * target_.quantization.scale()) return {};
    }
    return a->then(op, {*b}, target_);
  }

  std::optional<Term> integer_form(MatMul op, const Node& node) const {
    op.rounding = RoundingRule::TiesToEven;
    return on_operands(op, node);
  }

  std::optional<Term> integer_form(const Binary& op, const Node& node) const {
    using enum Binary::Kind;
    return op.kind == Add || op.kind == Sub || op.kind == Mul ? on_operands(op, node) : std::nullopt;
  }

  std::optional<Term> integer_form(const Reduce& op, const Node& node) const {
    const std::optional<Term> input = op.kind == Reduce::Kind::Mean ? operand(node.inputs[0]) : std::nullopt;
    return input ? std::optional{input->then(op, {node.inputs[1]}, target_)} : std::nullopt;
  }

  std::optional<Term> integer_form(const Pool& op, const Node& node) const {
    const std::optional<Term> input = op.counts_padding ? std::nullopt : operand(node.inputs[0]);
    return input && input->type().quantization == target_.quantization ? std::optional{input->then(op)}
                                                                       : std::nullopt;
  }

  template <class Other>
  std::optional<Term> integer_form(const Other& /*op*/, const Node& /*node*/) const {
    return {};
  }

  /// `real`, clamped to `activation` and quantized, if that needs no float node.
  std::optional<Term> fused(Value real, const Activation& activation, int reach) const {
    std::optional<Node> node = float_producer(real);
    if (!node || reach == 0 || !is_byte(target_.data_type) || target_.quantization.is_per_channel() ||
        builder_.is_fixed(real))
      return {};
    const bool is_clamped = activation != Activation{};
    const Term first = builder_.term(node->inputs[0]);
    if (std::holds_alternative<Convert>(node->op))
      return !is_clamped && elements_of(first.type()) == target_ ? std::optional{first} : std::nullopt;
    if (!reads_floats(*node)) return {};
    if (const auto* clamp = std::get_if<Clamp>(&node->op))
      return is_clamped ? std::nullopt : fused(first, clamp->activation, reach - 1);
    if (only_selects(*node)) {
      // Padding is zero, which a clamp that moved ahead of it would no longer reach.
      if (std::holds_alternative<Pad>(node->op) && (activation.min > 0 || activation.max < 0)) return {};
      // Where elements are dropped or shared, a float source is better quantized afterwards.
      const std::optional<Term> inner = fused(first, activation, reach - 1);
      if (inner) return repeated(*node, real, *inner);
      const bool is_requantized = !is_clamped && stored(first);
      return is_requantized ? std::optional{repeated(*node, real, quantized(first, 0))} : std::nullopt;
    }
    if (std::holds_alternative<Concat>(node->op) && !is_clamped) {
      for (Value& input : node->inputs) input = quantized(input, std::min(reach - 1, 3));
      return builder_.step(node->op, node->inputs);
    }
    if (is_clamped && activation_of(node->op) == nullptr) return {};
    if (is_clamped) *activation_of(node->op) = activation;
    return std::visit([&](const auto& op) { return integer_form(op, *node); }, node->op);
  }

  const Builder& builder_;
  TensorType target_;
};

}  // namespace

Term quantize_fused(const Builder& builder, Term real, const TensorType& target) {
  return Quantizer{builder, target}.quantized(real);
}

Term with_scales(const Builder& builder, Term stored, const Quantization& quantization) {
  const TensorType type{stored.data_type(), stored.type().shape, quantization};
  if (const std::optional<Tensor> fixed = builder.known(stored))
    return builder.constant({{type.data_type, fixed->type().shape, quantization},
                             fixed->view().bytes,
                             std::make_shared<Tensor>(*fixed)});
  const std::optional<Node> node = builder.producer(stored);
  const bool was_stripped =
      node && std::holds_alternative<Cast>(node->op) && builder.term(node->inputs[0]).type() == type;
  return was_stripped ? builder.term(node->inputs[0]) : stored.declared(Shape::any(), quantization);
}

}  // namespace gannet::onnx
