#include <cmath>

#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

/// For an operator whose only attribute is its kind.
template <class T, typename T::Kind Kind>
void of_kind(const Translation& source) {
  source.emit(T{Kind});
}

/// Where int16 scales are all powers of two, TFLite rounds each input to the result's scale before it adds.
void round_if_shifted(const Translation& source, std::vector<Value>& inputs) {
  const TensorType result = source.output_type();
  const auto is_power_of_two = [](const TensorType& type) {
    const float octaves = std::log2(type.quantization.scale());
    return type.data_type == DataType::Int16 && type.is_quantized() &&
           std::abs(octaves - std::round(octaves)) < 1e-3F;
  };
  if (!is_power_of_two(result) || !is_power_of_two(source.input(0).type()) ||
      !is_power_of_two(source.input(1).type()))
    return;
  for (Value& input : inputs)
    input = source.term(input).then(Convert{}, {}, TensorType{}).then(Convert{}, {}, result);
}

template <Binary::Kind Kind, class Options>
void convert_arithmetic(const Translation& source) {
  const auto& options = source.options<Options>();
  std::vector<Value> inputs = source.inputs();
  if constexpr (requires { options.may_shift(); }) {
    // The field defaults to true, but TFLite takes it as false if there is no table at all.
    if (source.has_options() && options.may_shift()) round_if_shifted(source, inputs);
  }
  source.emit(Binary{Kind, activation_of(options.activation())}, inputs);
}

void convert_sum_of_all(const Translation& source) {
  Term sum = source.input(0);
  for (std::size_t i = 1; i < source.input_tensors().size(); ++i) sum = sum + source.input(i);
  source.bind_output(0, sum);
}

void convert_right_shift(const Translation& source) {
  const Term amount = source.input(1);
  const auto bits = static_cast<double>(8 * size_of(amount.data_type()));
  source.emit(
      Binary{Binary::Kind::ShiftRight},
      {source.input(0),
       amount.with(Binary::Kind::Max, amount.like(0)).with(Binary::Kind::Min, amount.like(bits - 1))});
}

void convert_fake_quant(const Translation& source) {
  const auto& options = source.options<file::FakeQuantOptions>();
  require(
      options.bits() >= 2 && options.bits() <= 16 && !options.is_narrow() && options.min() < options.max(),
      "it needs 2 to 16 bits, and a full range that is not empty");
  const auto top = static_cast<float>((1 << options.bits()) - 1);
  const float scale = (options.max() - options.min()) / top;
  const float zero = std::round(std::clamp(-options.min() / scale, 0.0F, top));
  const Activation range{-zero * scale, (top - zero) * scale};
  const Term steps = (source.input(0).then(Clamp{range}) - range.min) * (1 / scale);
  source.bind_output(0, (steps + 0.5).map(Unary::Kind::Floor) * scale + range.min);
}

void convert_l2_normalization(const Translation& source) {
  require(source.options<file::L2NormOptions>().activation() == file::Fused::None,
          "a fused activation is not supported");
  source.emit(L2Normalize{});
}

template <file::Fused Fused>
void convert_clamp(const Translation& source) {
  source.emit(Clamp{activation_of(Fused)});
}

template <Reduce::Kind Kind>
void convert_reduce(const Translation& source) {
  source.emit(Reduce{Kind, source.options<file::ReduceOptions>().keep_rank()});
}

template <bool Largest>
void convert_arg_reduce(const Translation& source) {
  source.emit(ArgReduce{Largest, source.output_type().data_type});
}

constexpr Converter math_table[] = {
    {Builtin::ABS, of_kind<Unary, Unary::Kind::Abs>},
    {Builtin::CEIL, of_kind<Unary, Unary::Kind::Ceil>},
    {Builtin::COS, of_kind<Unary, Unary::Kind::Cos>},
    {Builtin::ELU, [](const Translation& source) { source.emit(Unary{Unary::Kind::Elu, 1}); }},
    {Builtin::EXP, of_kind<Unary, Unary::Kind::Exp>},
    {Builtin::FLOOR, of_kind<Unary, Unary::Kind::Floor>},
    {Builtin::GELU,
     [](const Translation& source) {
       source.emit(Unary{source.options<file::GeluOptions>().is_approximate() ? Unary::Kind::GeluTanh
                                                                              : Unary::Kind::Gelu});
     }},
    {Builtin::HARD_SWISH, of_kind<Unary, Unary::Kind::HardSwish>},
    {Builtin::LEAKY_RELU,
     [](const Translation& source) {
       source.emit(Unary{Unary::Kind::LeakyRelu, source.options<file::LeakyReluOptions>().alpha()});
     }},
    {Builtin::LOG, of_kind<Unary, Unary::Kind::Log>},
    {Builtin::LOGISTIC, of_kind<Unary, Unary::Kind::Logistic>},
    {Builtin::NEG, of_kind<Unary, Unary::Kind::Neg>},
    {Builtin::ROUND, of_kind<Unary, Unary::Kind::Round>},
    {Builtin::RSQRT, of_kind<Unary, Unary::Kind::Rsqrt>},
    {Builtin::SIGN, of_kind<Unary, Unary::Kind::Sign>},
    {Builtin::SIN, of_kind<Unary, Unary::Kind::Sin>},
    {Builtin::SQRT, of_kind<Unary, Unary::Kind::Sqrt>},
    {Builtin::SQUARE,
     [](const Translation& source) {
       source.emit(Binary{Binary::Kind::Mul}, {source.input(0), source.input(0)});
     }},
    {Builtin::TANH, of_kind<Unary, Unary::Kind::Tanh>},

    {Builtin::RELU, convert_clamp<file::Fused::Relu>},
    {Builtin::RELU6, convert_clamp<file::Fused::Relu6>},
    {Builtin::RELU_N1_TO_1, convert_clamp<file::Fused::ReluMinusOneToOne>},
    {Builtin::RELU_0_TO_1, [](const Translation& source) { source.emit(Clamp{{0, 1}}); }},

    {Builtin::ADD, convert_arithmetic<Binary::Kind::Add, file::AddOptions>},
    {Builtin::ADD_N, convert_sum_of_all},
    {Builtin::ATAN2, of_kind<Binary, Binary::Kind::Atan2>},
    {Builtin::BITWISE_XOR, of_kind<Binary, Binary::Kind::Xor>},
    {Builtin::DIV, convert_arithmetic<Binary::Kind::Div, file::DivOptions>},
    {Builtin::FLOOR_DIV, of_kind<Binary, Binary::Kind::FloorDiv>},
    {Builtin::FLOOR_MOD, of_kind<Binary, Binary::Kind::FloorMod>},
    {Builtin::MAXIMUM, of_kind<Binary, Binary::Kind::Max>},
    {Builtin::MINIMUM, of_kind<Binary, Binary::Kind::Min>},
    {Builtin::MUL, convert_arithmetic<Binary::Kind::Mul, file::MulOptions>},
    {Builtin::POW, of_kind<Binary, Binary::Kind::Pow>},
    {Builtin::PRELU, of_kind<Binary, Binary::Kind::Prelu>},
    {Builtin::RIGHT_SHIFT, convert_right_shift},
    {Builtin::SQUARED_DIFFERENCE, of_kind<Binary, Binary::Kind::SquaredDifference>},
    {Builtin::SUB, convert_arithmetic<Binary::Kind::Sub, file::SubOptions>},

    {Builtin::EQUAL, of_kind<Compare, Compare::Kind::Equal>},
    {Builtin::GREATER, of_kind<Compare, Compare::Kind::Greater>},
    {Builtin::GREATER_EQUAL, of_kind<Compare, Compare::Kind::GreaterEqual>},
    {Builtin::LESS, of_kind<Compare, Compare::Kind::Less>},
    {Builtin::LESS_EQUAL, of_kind<Compare, Compare::Kind::LessEqual>},
    {Builtin::NOT_EQUAL, of_kind<Compare, Compare::Kind::NotEqual>},
    {Builtin::LOGICAL_AND, of_kind<Binary, Binary::Kind::And>},
    {Builtin::LOGICAL_OR, of_kind<Binary, Binary::Kind::Or>},
    {Builtin::LOGICAL_NOT,
     [](const Translation& source) {
       source.bind_output(0, logical_not(source.network(), source.input(0)));
     }},

    {Builtin::BITCAST,
     [](const Translation& source) { source.emit(Reinterpret{source.output_type().data_type}); }},
    {Builtin::CAST, [](const Translation& source) { source.emit(Cast{source.output_type().data_type}); }},
    {Builtin::DEQUANTIZE, as_it_is<Convert>},
    {Builtin::FAKE_QUANT, convert_fake_quant},
    {Builtin::QUANTIZE, as_it_is<Convert>},

    {Builtin::ARG_MAX, convert_arg_reduce<true>},
    {Builtin::ARG_MIN, convert_arg_reduce<false>},
    {Builtin::CUMSUM,
     [](const Translation& source) {
       const auto& options = source.options<file::CumsumOptions>();
       source.emit(Accumulate{false, options.is_exclusive(), options.backwards()});
     }},
    {Builtin::L2_NORMALIZATION, convert_l2_normalization},
    {Builtin::LOCAL_RESPONSE_NORMALIZATION,
     [](const Translation& source) {
       const auto& options = source.options<file::ResponseNormOptions>();
       source.emit(ResponseNorm{options.radius(), options.bias(), options.alpha(), options.beta()});
     }},
    {Builtin::LOG_SOFTMAX, [](const Translation& source) { source.emit(Softmax{.logarithm = true}); }},
    {Builtin::MEAN, convert_reduce<Reduce::Kind::Mean>},
    {Builtin::REDUCE_ALL, convert_reduce<Reduce::Kind::Min>},
    {Builtin::REDUCE_ANY, convert_reduce<Reduce::Kind::Max>},
    {Builtin::REDUCE_MAX, convert_reduce<Reduce::Kind::Max>},
    {Builtin::REDUCE_MIN, convert_reduce<Reduce::Kind::Min>},
    {Builtin::REDUCE_PROD, convert_reduce<Reduce::Kind::Product>},
    {Builtin::SOFTMAX,
     [](const Translation& source) { source.emit(Softmax{source.options<file::SoftmaxOptions>().beta()}); }},
    {Builtin::SUM, convert_reduce<Reduce::Kind::Sum>},
};

}  // namespace

std::span<const Converter> math_converters() { return math_table; }

}  // namespace gannet::tflite
