#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

/// For an operator whose only attribute is its kind.
template <class T, typename T::Kind Kind>
void of_kind(const Translation& source) {
  source.emit(T{Kind});
}

template <Binary::Kind Kind, class Options>
void convert_arithmetic(const Translation& source) {
  source.emit(Binary{Kind, activation_of(source.options<Options>().activation())});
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
    {Builtin::EXP, of_kind<Unary, Unary::Kind::Exp>},
    {Builtin::HARD_SWISH, of_kind<Unary, Unary::Kind::HardSwish>},
    {Builtin::LEAKY_RELU,
     [](const Translation& source) {
       source.emit(Unary{Unary::Kind::LeakyRelu, source.options<file::LeakyReluOptions>().alpha()});
     }},
    {Builtin::LOG, of_kind<Unary, Unary::Kind::Log>},
    {Builtin::LOGISTIC, of_kind<Unary, Unary::Kind::Logistic>},
    {Builtin::NEG, of_kind<Unary, Unary::Kind::Neg>},
    {Builtin::RSQRT, of_kind<Unary, Unary::Kind::Rsqrt>},
    {Builtin::SQRT, of_kind<Unary, Unary::Kind::Sqrt>},
    {Builtin::TANH, of_kind<Unary, Unary::Kind::Tanh>},

    {Builtin::RELU, convert_clamp<file::Fused::Relu>},
    {Builtin::RELU6, convert_clamp<file::Fused::Relu6>},
    {Builtin::RELU_N1_TO_1, convert_clamp<file::Fused::ReluMinusOneToOne>},
    {Builtin::RELU_0_TO_1, [](const Translation& source) { source.emit(Clamp{{0, 1}}); }},

    {Builtin::ADD, convert_arithmetic<Binary::Kind::Add, file::AddOptions>},
    {Builtin::DIV, convert_arithmetic<Binary::Kind::Div, file::DivOptions>},
    {Builtin::FLOOR_DIV, of_kind<Binary, Binary::Kind::FloorDiv>},
    {Builtin::MAXIMUM, of_kind<Binary, Binary::Kind::Max>},
    {Builtin::MINIMUM, of_kind<Binary, Binary::Kind::Min>},
    {Builtin::MUL, convert_arithmetic<Binary::Kind::Mul, file::MulOptions>},
    {Builtin::PRELU, of_kind<Binary, Binary::Kind::Prelu>},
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

    {Builtin::CAST, [](const Translation& source) { source.emit(Cast{source.output_type().data_type}); }},
    {Builtin::DEQUANTIZE, as_it_is<Convert>},
    {Builtin::QUANTIZE, as_it_is<Convert>},

    {Builtin::ARG_MAX, convert_arg_reduce<true>},
    {Builtin::ARG_MIN, convert_arg_reduce<false>},
    {Builtin::MEAN, convert_reduce<Reduce::Kind::Mean>},
    {Builtin::REDUCE_MAX, convert_reduce<Reduce::Kind::Max>},
    {Builtin::REDUCE_MIN, convert_reduce<Reduce::Kind::Min>},
    {Builtin::SOFTMAX,
     [](const Translation& source) { source.emit(Softmax{source.options<file::SoftmaxOptions>().beta()}); }},
    {Builtin::SUM, convert_reduce<Reduce::Kind::Sum>},
};

}  // namespace

std::span<const Converter> math_converters() { return math_table; }

}  // namespace gannet::tflite
