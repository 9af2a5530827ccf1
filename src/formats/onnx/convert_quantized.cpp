// A QLinear operator is read as its definition: dequantize, compute in float, quantize. The last step then
// fuses all three, as it does for a QDQ group. Scales that come at run time leave it in float.
#include <algorithm>
#include <cmath>

#include "core/quantization.h"
#include "core/type_switch.h"
#include "formats/onnx/converters.h"
#include "formats/onnx/quantizer.h"

namespace gannet::onnx {
namespace {

/// A scale and an optional zero point: single, one for each index along `axis`, or one for each block there.
struct Grid {
  Grid(const Translation& source, std::size_t first, Index axis = 0, Index block = 0)
      : builder(source.builder()),
        scale(source.input(first)),
        zero(source.input(first + 1)),
        axis(axis),
        block(block) {}

  /// Nothing unless it is fixed, and a type of Gannet's can hold it.
  std::optional<Quantization> fixed(Term data) const {
    if (block != 0 || !builder.is_fixed(scale) || !builder.is_fixed(zero) ||
        scale.data_type() != DataType::Float32)
      return {};
    const Tensor scales = builder.known(scale).value();
    if (!std::ranges::all_of(scales.as<float>(), [](float each) { return each > 0 && std::isfinite(each); }))
      return {};
    const Tensor zeros = builder
                             .known((zero ? zero.cast(DataType::Int32) : builder.scalar(0, DataType::Int32))
                                        .broadcast(scale.sizes()))
                             .value();
    return Quantization::per_channel({scales.as<float>().begin(), scales.as<float>().end()},
                                     scales.as<float>().size() > 1 ? data.axis(axis) : 0,
                                     {zeros.as<std::int32_t>().begin(), zeros.as<std::int32_t>().end()});
  }

  /// The scale or zero point, in float32 and shaped to broadcast over `data`.
  Term spread(Term parameter, Term data) const {
    parameter = parameter.cast(DataType::Float32);
    if (block > 0)
      return parameter.gather(builder.count_to(data.size(axis)) / static_cast<double>(block),
                              static_cast<int>(axis));
    if (parameter.type().shape.count() == 1) return parameter.reshape(builder.list({}));
    return parameter.rank() == 1 ? parameter.expand(axes_from(1, data.rank() - data.axis(axis))) : parameter;
  }

  const Builder& builder;
  Term scale, zero;
  Index axis, block;
};

Term dequantized(Term stored, const Grid& grid) {
  if (const std::optional<Quantization> scales = grid.fixed(stored))
    return with_scales(grid.builder, stored, *scales).then(Convert{}, {}, TensorType{});
  const Term real = stored.cast(DataType::Float32);
  return (grid.zero ? real - grid.spread(grid.zero, stored) : real) * grid.spread(grid.scale, stored);
}

Term quantized(Term real, const Grid& grid, DataType fallback = DataType::UInt8) {
  const DataType type = grid.zero ? grid.zero.data_type() : fallback;
  real = real.cast(DataType::Float32);
  if (const std::optional<Quantization> scales = grid.fixed(real))
    return quantize_fused(grid.builder, real, {type, Shape::any(), *scales}).cast(type);
  const Term steps = (real / grid.spread(grid.scale, real)).map(Unary::Kind::Round);
  // The cast saturates.
  return (grid.zero ? steps + grid.spread(grid.zero, real) : steps).cast(type);
}

Grid grid_of(const Translation& source) {
  return {source, 1, source.integer("axis", 1), source.integer("block_size", 0)};
}

void convert_quantize(const Translation& source) {
  source.ignore({"saturate", "precision"});
  const int code = source.integer("output_dtype", 0);
  Term stored = quantized(source.input(0), grid_of(source), code != 0 ? data_type_of(code) : DataType::UInt8);
  // The result has the zero point's type, whose range may be less than that of the bytes which hold it.
  if (const int bits = source.packed_bits(2); bits != 0) {
    const int lowest = stored.data_type() == DataType::Int8 ? -(1 << (bits - 1)) : 0;
    stored = stored.with(Binary::Kind::Max, stored.like(lowest))
                 .with(Binary::Kind::Min, stored.like(lowest + (1 << bits) - 1));
  }
  source.bind(stored);
}

void convert_dequantize(const Translation& source) {
  const int code = source.integer("output_dtype", 0);
  source.bind(dequantized(source.input(0), grid_of(source))
                  .cast(code != 0 ? data_type_of(code) : source.input(1).data_type()));
}

void convert_dynamic_quantize(const Translation& source) {
  const Term x = source.input(0);
  const auto extreme = [&](Reduce::Kind fold, Binary::Kind bound) {
    return x.reshape({-1}).reduce(fold, {0}, false).with(bound, x.like(0));
  };
  const Term low = extreme(Reduce::Kind::Min, Binary::Kind::Min);
  const Term span = extreme(Reduce::Kind::Max, Binary::Kind::Max) - low;
  const Term scale = (span > x.like(0)).select(span / 255, x.like(1));
  const Term zero = (x.like(0) - low / scale).map(Unary::Kind::Round);
  source.bind_outputs({((x / scale).map(Unary::Kind::Round) + zero).cast(DataType::UInt8), scale,
                       zero.cast(DataType::UInt8)});
}

/// The real values of the input at `first`, whose scale and zero point follow it.
Term real_at(const Translation& source, std::size_t first, Index axis = 0) {
  return dequantized(source.input(first), {source, first + 1, axis});
}

void bind_quantized(const Translation& source, Term real, std::size_t scale) {
  source.bind(quantized(real, {source, scale}, source.input(0).data_type()));
}

/// An int32 bias has the product of the scales at these two inputs.
Term real_bias(const Translation& source, std::size_t bias, std::size_t first_scale,
               std::size_t second_scale) {
  if (!source.input(bias)) return source.input(bias);
  Grid grid{source, first_scale, -1};
  grid.scale = (source.real(first_scale) * source.real(second_scale)).reshape({-1});
  grid.zero = source.builder().term({});
  return dequantized(source.input(bias), grid);
}

void convert_linear_conv(const Translation& source) {
  bind_quantized(source, convolve(source, real_at(source, 0), real_at(source, 3), real_bias(source, 8, 1, 4)),
                 6);
}

void convert_linear_gemm(const Translation& source) {
  require(source.number("alpha", 1) == 1, "alpha must be 1");
  const Term product =
      general_product(source, real_at(source, 0), real_at(source, 3, source.flag("transB") ? 0 : 1),
                      real_bias(source, 6, 1, 4));
  source.input(7) ? bind_quantized(source, product, 7) : source.bind(product);
}

template <Binary::Kind Kind>
void convert_linear_arithmetic(const Translation& source) {
  bind_quantized(source, real_at(source, 0).with(Kind, real_at(source, 3)), 6);
}

template <class Function>
void emit_linear_pool(const Translation& source, const Function& pool) {
  const Index channels = source.flag("channels_last") ? -1 : 1;
  bind_quantized(source, pool(real_at(source, 0).move_axis(channels, 1)).move_axis(1, channels), 3);
}

void convert_linear_concat(const Translation& source) {
  std::vector<Value> parts;
  for (std::size_t first = 2; first < source.node().inputs.size(); first += 3)
    parts.push_back(real_at(source, first));
  source.bind(quantized(source.builder().concat(parts, source.integer("axis")), {source, 0}));
}

/// Sums of products of integers, less their zero points. `product(data, weights)` gives int32 sums.
/// Fixed weights keep their 8 bits, and a zero point that comes at run time is taken off afterwards.
class IntegerProduct {
 public:
  IntegerProduct(const Translation& source, Index weight_axis)
      : source_(source), builder_(source.builder()), weight_grid_(source, 2, weight_axis) {
    weight_grid_.scale = builder_.scalar(1, DataType::Float32);
    if (weight_grid_.zero) weight_grid_.scale = weight_grid_.scale.broadcast(weight_grid_.zero.sizes());
  }

  Term data_zero() const { return source_.input(2) ? source_.input(2) : source_.input(0).like(0); }

  bool keeps_bytes() const {
    return builder_.is_fixed(source_.input(1)) && builder_.is_fixed(weight_grid_.zero) &&
           data_zero().type().shape.count() == 1;
  }

  Term weights() const {
    return with_scales(builder_, source_.input(1), weight_grid_.fixed(source_.input(1)).value());
  }

  /// For the cases that do not keep their bytes.
  Term centered(std::size_t input, Index axis) const {
    const Term wide = source_.input(input).cast(DataType::Int32);
    const Term zero = source_.input(input + 2);
    return zero ? wide - Grid{source_, input + 1, axis}.spread(zero, wide).cast(DataType::Int32) : wide;
  }

 private:
  const Translation& source_;
  const Builder& builder_;
  Grid weight_grid_;
};

Term unit_scaled(Term stored) { return stored.declared(Shape::any(), {1, 0}); }

void convert_integer_matmul(const Translation& source) {
  const IntegerProduct product{source, -1};
  const Term b = source.input(1);
  if (!product.keeps_bytes() || b.rank() != 2 || b.type().shape.count() == 0)
    return source.bind(multiply_matrices(product.centered(0, -2), product.centered(1, -1)));
  const Term weights = product.weights();
  const auto sums = [&](Term rows) {
    return multiply_matrices(unit_scaled(rows), weights, TensorType{DataType::Int32});
  };
  const Term totals = sums(source.input(0).like(1).broadcast(b.size(0)));
  source.bind(sums(source.input(0)) - totals * product.data_zero().cast(DataType::Int32).reshape({1}));
}

void convert_integer_conv(const Translation& source) {
  const IntegerProduct product{source, 0};
  const TensorType plain{DataType::Int32};
  if (!product.keeps_bytes())
    return source.bind(convolve(source, product.centered(0, 1), product.centered(1, 0), {}, plain));
  const Builder& builder = source.builder();
  const Term x = source.input(0);
  const Term weights = product.weights();
  if (const std::optional<double> zero = source.known_number(2, 0))
    return source.bind(
        convolve(source, x.declared(Shape::any(), {1, static_cast<int>(*zero)}), weights, {}, plain));
  // Padding stands for the zero point, so each window's share of it is that of its taps inside the image.
  const Term filter = product.centered(1, 0).cast(DataType::Float32);
  const Term groups = builder.list({1, source.integer("group", 1)});
  const Term ones =
      builder.scalar(1, DataType::Float32).broadcast(builder.concat({groups, x.sizes().slice(0, 2)}));
  const Term totals = convolve(source, ones, filter.reduce(Reduce::Kind::Sum, {1}), {}).cast(DataType::Int32);
  source.bind(convolve(source, unit_scaled(x), weights, {}, plain) -
              totals * product.data_zero().cast(DataType::Int32).reshape({1}));
}

constexpr Converter quantized_table[] = {
    {"ConvInteger", convert_integer_conv},
    {"DequantizeLinear", convert_dequantize},
    {"DynamicQuantizeLinear", convert_dynamic_quantize},
    {"MatMulInteger", convert_integer_matmul},
    {"QLinearConv", convert_linear_conv},
    {"QLinearMatMul",
     [](const Translation& source) {
       bind_quantized(source, multiply_matrices(real_at(source, 0, -2), real_at(source, 3, -1)), 6);
     }},
    {"QuantizeLinear", convert_quantize},

    // What ONNX Runtime's quantizer adds.
    {"com.microsoft.DequantizeLinear", convert_dequantize},
    {"com.microsoft.QGemm", convert_linear_gemm},
    {"com.microsoft.QLinearAdd", convert_linear_arithmetic<Binary::Kind::Add>},
    {"com.microsoft.QLinearAveragePool",
     [](const Translation& source) {
       emit_linear_pool(source, [&](Term image) { return average_pool(source, image); });
     }},
    {"com.microsoft.QLinearConcat", convert_linear_concat},
    {"com.microsoft.QLinearGlobalAveragePool",
     [](const Translation& source) {
       emit_linear_pool(source, [](Term image) { return global_pool(image, Reduce::Kind::Mean); });
     }},
    {"com.microsoft.QLinearLeakyRelu",
     [](const Translation& source) {
       bind_quantized(
           source, real_at(source, 0).then(Unary{Unary::Kind::LeakyRelu, source.number("alpha", 0.01F)}), 3);
     }},
    {"com.microsoft.QLinearMul", convert_linear_arithmetic<Binary::Kind::Mul>},
    {"com.microsoft.QLinearSigmoid",
     [](const Translation& source) {
       bind_quantized(source, real_at(source, 0).map(Unary::Kind::Logistic), 3);
     }},
    {"com.microsoft.QLinearSoftmax",
     [](const Translation& source) {
       bind_quantized(
           source,
           softmax_along(real_at(source, 0), source.integer("axis", -1), source.integer("opset"), false), 3);
     }},
    {"com.microsoft.QLinearWhere",
     [](const Translation& source) {
       source.bind(quantized(source.input(0).select(real_at(source, 1), real_at(source, 4)), {source, 7}));
     }},
    {"com.microsoft.QuantizeLinear", convert_quantize},
};

}  // namespace

std::span<const Converter> quantized_converters() { return quantized_table; }

}  // namespace gannet::onnx
