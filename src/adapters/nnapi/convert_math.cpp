#include <numeric>

#include "adapters/nnapi/converters.h"
#include "graph/compose.h"
#include "ops/rules.h"

namespace gannet::nnapi {
namespace {

template <class T, typename T::Kind Kind>
void of_kind(Translation& source) {
  source.emit(T{Kind}, source.inputs(0, source.input_count()));
}

template <Binary::Kind Kind>
void convert_arithmetic(Translation& source) {
  const bool floors = Kind == Binary::Kind::Div && source.type(0).data_type == DataType::Int32;
  source.emit(Binary{floors ? Binary::Kind::FloorDiv : Kind, source.activation(2)}, source.inputs(0, 2));
}

/// An input on the output's scale, for operations that only choose among elements.
Value rescaled(const Translation& source, std::size_t index) {
  return source.convert(source.required(index), source.output_type());
}

template <Binary::Kind Kind>
void convert_extreme(Translation& source) {
  source.emit(Binary{Kind}, {rescaled(source, 0), rescaled(source, 1)});
}

/// The API compares real values.
template <Compare::Kind Kind>
void convert_comparison(Translation& source) {
  const auto real = [&](std::size_t index) {
    return source.type(index).is_quantized() ? source.as_float(source.input(index)) : source.input(index);
  };
  source.emit(Compare{Kind}, {real(0), real(1)});
}

void emit_clamp(Translation& source, const Activation& activation) {
  source.emit(Clamp{activation}, {source.input(0)});
}

/// Through float, which makes an integer that does not fit saturate.
void convert_cast(Translation& source) {
  const DataType to = source.output_type().data_type;
  const bool narrows = to == DataType::UInt8 && source.type(0).data_type == DataType::Int32;
  source.emit(Cast{to}, {narrows ? source.as_float(source.input(0)) : source.input(0)});
}

template <Reduce::Kind Kind>
void convert_reduce(Translation& source) {
  const bool keeps_rank = Kind == Reduce::Kind::Mean ? source.integer(2) > 0 : source.flag(2);
  source.emit(Reduce{Kind, keeps_rank}, source.inputs(0, 2));
}

/// Runs an operator that works on the last axis along the one in input `axis_index`, if that is given.
void emit_along_axis(Translation& source, const Op& op, std::size_t axis_index) {
  const int axis = source.integer(axis_index, -1);
  if (axis == -1) return source.emit(op, {source.input(0)});
  std::vector<int> order(source.required(0).rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[normalize_axis(axis, static_cast<int>(order.size()))], order.back());
  const Value swap = source.network().integers(order);
  source.emit(
      Transpose{},
      {source.step(op, {source.step(Transpose{}, {source.input(0), swap})}, source.output_type()), swap});
}

void convert_hash_projection(Translation& source) {
  using Kind = HashProjection::Kind;
  constexpr std::array kinds{Kind::Signatures, Kind::Bits, Kind::OffsetSignatures};
  const int code = source.integer(3);
  require(code >= 1 && code <= 3, "there is no projection type {}", code);
  const Value weights = source.input(2);
  source.emit(HashProjection{kinds[code - 1]}, {source.as_float(source.required(0)), source.input(1),
                                                weights ? source.as_float(weights) : weights});
}

using Function = Unary::Kind;
using Operation = Binary::Kind;
using Relation = Compare::Kind;

constexpr Converter math_table[] = {
    {ANEURALNETWORKS_ABS, "FI", "T>T", of_kind<Unary, Function::Abs>},
    {ANEURALNETWORKS_ELU, "F", "Tf>T",
     [](Translation& source) { source.emit(Unary{Function::Elu, source.real(1)}, {source.input(0)}); }},
    {ANEURALNETWORKS_EXP, "F", "T>T", of_kind<Unary, Function::Exp>},
    {ANEURALNETWORKS_FLOOR, "F", "T>T", of_kind<Unary, Function::Floor>, 4},
    {ANEURALNETWORKS_HARD_SWISH, "FQ", "T>T", of_kind<Unary, Function::HardSwish>},
    {ANEURALNETWORKS_LOG, "F", "T>T", of_kind<Unary, Function::Log>},
    {ANEURALNETWORKS_LOGISTIC, "FQ", "T>T", of_kind<Unary, Function::Logistic>, 4},
    {ANEURALNETWORKS_NEG, "FI", "T>T", of_kind<Unary, Function::Neg>},
    {ANEURALNETWORKS_RSQRT, "FQ", "T>T", of_kind<Unary, Function::Rsqrt>},
    {ANEURALNETWORKS_SIN, "F", "T>T", of_kind<Unary, Function::Sin>},
    {ANEURALNETWORKS_SQRT, "F", "T>T", of_kind<Unary, Function::Sqrt>},
    {ANEURALNETWORKS_TANH, "FQ", "T>T", of_kind<Unary, Function::Tanh>, 4},
    {ANEURALNETWORKS_RELU, "FQ", "T>T", [](Translation& source) { emit_clamp(source, Activation::relu()); },
     4},
    {ANEURALNETWORKS_RELU1, "FQ", "T>T", [](Translation& source) { emit_clamp(source, {-1, 1}); }, 4},
    {ANEURALNETWORKS_RELU6, "FQ", "T>T", [](Translation& source) { emit_clamp(source, Activation::relu6()); },
     4},

    {ANEURALNETWORKS_ADD, "FQI", "TTi>T", convert_arithmetic<Operation::Add>, 4},
    {ANEURALNETWORKS_DIV, "FI", "TTi>T", convert_arithmetic<Operation::Div>, 4},
    {ANEURALNETWORKS_MUL, "FQI", "TTi>T", convert_arithmetic<Operation::Mul>, 4},
    {ANEURALNETWORKS_SUB, "FQI", "TTi>T", convert_arithmetic<Operation::Sub>, 4},
    {ANEURALNETWORKS_MAXIMUM, "FQI", "TT>T", convert_extreme<Operation::Max>},
    {ANEURALNETWORKS_MINIMUM, "FQI", "TT>T", convert_extreme<Operation::Min>},
    {ANEURALNETWORKS_POW, "F", "TT>T", of_kind<Binary, Operation::Pow>},
    {ANEURALNETWORKS_PRELU, "FQ", "TT>T", of_kind<Binary, Operation::Prelu>},
    {ANEURALNETWORKS_BATCH_MATMUL, "FQI", "TTbb>T",
     [](Translation& source) { source.emit(MatMul{source.flag(2), source.flag(3)}, source.inputs(0, 2)); },
     4},

    {ANEURALNETWORKS_EQUAL, "FQIB", "TT>B", convert_comparison<Relation::Equal>},
    {ANEURALNETWORKS_GREATER, "FQIB", "TT>B", convert_comparison<Relation::Greater>},
    {ANEURALNETWORKS_GREATER_EQUAL, "FQIB", "TT>B", convert_comparison<Relation::GreaterEqual>},
    {ANEURALNETWORKS_LESS, "FQIB", "TT>B", convert_comparison<Relation::Less>},
    {ANEURALNETWORKS_LESS_EQUAL, "FQIB", "TT>B", convert_comparison<Relation::LessEqual>},
    {ANEURALNETWORKS_NOT_EQUAL, "FQIB", "TT>B", convert_comparison<Relation::NotEqual>},
    {ANEURALNETWORKS_LOGICAL_AND, "B", "TT>T", of_kind<Binary, Operation::And>},
    {ANEURALNETWORKS_LOGICAL_OR, "B", "TT>T", of_kind<Binary, Operation::Or>},
    {ANEURALNETWORKS_LOGICAL_NOT, "B", "T>T",
     [](Translation& source) { source.bind_output(0, logical_not(source.network(), source.input(0))); }},
    {ANEURALNETWORKS_SELECT, "FQI", "BTT>T",
     [](Translation& source) {
       source.emit(Select{}, {source.input(0), rescaled(source, 1), rescaled(source, 2)});
     }},

    {ANEURALNETWORKS_CAST, "*", "T>T|F>F|F>I|F>U|I>F|I>U|U>F|U>I", convert_cast},
    {ANEURALNETWORKS_DEQUANTIZE, "QYP", "T>F", as_it_is<Convert>, 4},
    {ANEURALNETWORKS_QUANTIZE, "F", "T>Q", as_it_is<Convert>},

    {ANEURALNETWORKS_ARGMAX, "FQI", "Ti>I", as_it_is<ArgReduce>},
    {ANEURALNETWORKS_ARGMIN, "FQI", "Ti>I",
     [](Translation& source) { source.emit(ArgReduce{false}, source.inputs(0, 2)); }},
    {ANEURALNETWORKS_MEAN, "FQ", "TIi>T", convert_reduce<Reduce::Kind::Mean>, 4},
    {ANEURALNETWORKS_REDUCE_ALL, "B", "TIb>T", convert_reduce<Reduce::Kind::Min>, 4},
    {ANEURALNETWORKS_REDUCE_ANY, "B", "TIb>T", convert_reduce<Reduce::Kind::Max>, 4},
    {ANEURALNETWORKS_REDUCE_MAX, "FQ", "TIb>T", convert_reduce<Reduce::Kind::Max>, 4},
    {ANEURALNETWORKS_REDUCE_MIN, "FQ", "TIb>T", convert_reduce<Reduce::Kind::Min>, 4},
    {ANEURALNETWORKS_REDUCE_PROD, "F", "TIb>T", convert_reduce<Reduce::Kind::Product>, 4},
    {ANEURALNETWORKS_REDUCE_SUM, "F", "TIb>T", convert_reduce<Reduce::Kind::Sum>, 4},
    {ANEURALNETWORKS_TOPK_V2, "FQI", "Ti>TI", as_it_is<TopK>},

    {ANEURALNETWORKS_L2_NORMALIZATION, "FQ", "T?i>T",
     [](Translation& source) { emit_along_axis(source, L2Normalize{}, 1); }, 4},
    {ANEURALNETWORKS_LOCAL_RESPONSE_NORMALIZATION, "F", "Tifff?i>T",
     [](Translation& source) {
       emit_along_axis(source,
                       ResponseNorm{source.integer(1), source.real(2), source.real(3), source.real(4)}, 5);
     },
     4},
    {ANEURALNETWORKS_LOG_SOFTMAX, "F", "Tfi>T",
     [](Translation& source) { emit_along_axis(source, Softmax{source.real(1), true}, 2); }},
    {ANEURALNETWORKS_SOFTMAX, "FQ", "Tf?i>T",
     [](Translation& source) { emit_along_axis(source, Softmax{source.real(1)}, 2); }, 4},

    {ANEURALNETWORKS_LSH_PROJECTION, "F", "T*Ti>I", convert_hash_projection},
    {ANEURALNETWORKS_RANDOM_MULTINOMIAL, "F", "TiI>I",
     [](Translation& source) {
       source.emit(Multinomial{source.integer(1)}, {source.input(0), source.input(2)});
     }},
};

}  // namespace

std::span<const Converter> math_converters() { return math_table; }

}  // namespace gannet::nnapi
