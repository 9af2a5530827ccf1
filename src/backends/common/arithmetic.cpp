#include "backends/common/arithmetic.h"

#include "core/type_switch.h"

namespace gannet {

Bounds activation_bounds(const Activation& activation, const TensorType& type) {
  const auto stored = [&](float real) {
    return quantize(real, type.quantization.scale(), type.quantization.zero_point(),
                    bounds_of(type.data_type));
  };
  return {stored(activation.min), stored(activation.max)};
}

Rescale::Rescale(double ratio, const TensorType& result, const Activation& activation)
    : multiplier(ratio),
      zero_point(result.quantization.zero_point()),
      bounds(activation_bounds(activation, result)) {}

std::vector<Rescale> channel_rescales(const Op& op, const Operands& in, const TensorType& result) {
  const Quantization& weights = in[1].quantization;
  const float input_scale = in[0].quantization.scale();
  const bool float_product = !weights.is_per_channel() && (std::holds_alternative<FullyConnected>(op) ||
                                                           in[1].data_type == DataType::UInt8);
  const Rescale common{1, result, *activation_of(op)};
  std::vector<Rescale> rescales(in[1].shape[0], common);
  for (Index channel = 0; channel < std::ssize(rescales); ++channel) {
    const float scale = weights.scale(channel);
    const double product = float_product ? double{input_scale * scale} : double{input_scale} * scale;
    rescales[channel].multiplier = Multiplier{product / result.quantization.scale()};
    if (rounding_of(op) == RoundingRule::TiesToEven)
      rescales[channel].factor = input_scale * scale / result.quantization.scale();
  }
  return rescales;
}

Rescale matrix_rescale(const MatMul& op, const Operands& in, const TensorType& result) {
  const float product = in[0].quantization.scale() * in[1].quantization.scale();
  Rescale rescale{double{product} / result.quantization.scale(), result};
  if (op.rounding == RoundingRule::TiesToEven) rescale.factor = product / result.quantization.scale();
  return rescale;
}

AddArithmetic::AddArithmetic(const Binary& op, const TensorType& a, const TensorType& b,
                             const TensorType& result)
    : kind(op.kind) {
  const bool squares = kind == Binary::Kind::SquaredDifference;
  const int sum_bits = is_byte(a.data_type) ? headroom : 15;
  const int bits = squares ? 7 : sum_bits;
  const double common_scale = 2.0 * std::max(a.quantization.scale(), b.quantization.scale());
  first = {a.quantization.zero_point(), bits, Multiplier{a.quantization.scale() / common_scale}};
  second = {b.quantization.zero_point(), bits, Multiplier{b.quantization.scale() / common_scale}};
  const double unit = std::ldexp(common_scale, -bits);
  rescale = {(squares ? unit * unit : unit) / result.quantization.scale(), result, op.activation};
}

Rescale product_rescale(const Activation& activation, const TensorType& a, const TensorType& b,
                        const TensorType& result) {
  return {a.quantization.scale() * b.quantization.scale() / result.quantization.scale(), result, activation};
}

BinaryScalings::BinaryScalings(const Binary& op, const Operands& in, const TensorType& type) {
  if (op.kind == Binary::Kind::Mul || op.kind == Binary::Kind::Prelu) {
    first = Multiplier{in[0].quantization.scale() / type.quantization.scale()};
    result = product_rescale(op.activation, in[0], in[1], type).multiplier;
    return;
  }
  const AddArithmetic sum{op, in[0], in[1], type};
  spare_bits = sum.first.spare_bits;
  first = sum.first.multiplier;
  second = sum.second.multiplier;
  result = sum.rescale.multiplier;
}

std::optional<std::pair<int, int>> reduced_range(const Operands& in) {
  const Shape& shape = in[0].shape;
  const Shape kept = Reduce::kept_shape(in);
  int first = 0;
  int last = shape.rank();
  while (first < last && shape[first] == kept[first]) ++first;
  while (first < last && shape[last - 1] == kept[last - 1]) --last;
  if (kept.count(first, last) != 1) return {};
  return std::pair{first, last};
}

Rescale reduction_rescale(Reduce::Kind kind, Index count, const TensorType& input, const TensorType& result) {
  Rescale rescale{double{input.quantization.scale()} / result.quantization.scale(), result};
  if (kind == Reduce::Kind::Mean && count > 0) {
    // The division goes into the multiplier, shifted so that few bits are lost.
    auto& [mantissa, exponent] = rescale.multiplier;
    const int shift =
        std::min(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))) - 1, 31 + exponent);
    mantissa = wrap((std::int64_t{mantissa} << shift) / count);
    exponent -= shift;
  }
  return rescale;
}

Multiplier comparison_multiplier(const Operands& in, std::size_t input) {
  const float larger = std::max(in[0].quantization.scale(), in[1].quantization.scale());
  return Multiplier{in[input].quantization.scale() / (larger < 1 ? 1.0 : 2.0 * larger)};
}

}  // namespace gannet
