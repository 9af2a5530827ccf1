// Elementwise operators.
#include <cmath>

#include "core/type_switch.h"
#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

using Function = Unary::Kind;
using Operation = Binary::Kind;
using Relation = Compare::Kind;

/// For an operator whose only attribute is its kind.
template <class T, typename T::Kind Kind>
void of_kind(const Translation& source) {
  source.bind(source.builder().step(T{Kind}, source.inputs()));
}

/// For one that is a formula of its float input.
template <Term (*Formula)(const Translation&, Term)>
void by_formula(const Translation& source) {
  source.bind_like_input(Formula(source, source.real(0)));
}

Term fold_inputs(const Translation& source, Operation kind) {
  Term total = source.input(0);
  for (const Value next : source.inputs(1)) total = total.with(kind, next);
  return total;
}

template <Operation Kind>
void convert_variadic(const Translation& source) {
  source.bind(fold_inputs(source, Kind));
}

Term clamp(Term x, double low, double high) {
  const Activation range{convert_number<float>(low), convert_number<float>(high)};
  if (is_float(x.data_type()) && range.min <= range.max) return x.then(Clamp{range});
  return x.with(Operation::Max, x.like(low)).with(Operation::Min, x.like(high));
}

void convert_clip(const Translation& source) {
  Term x = source.input(0);
  const std::optional<double> low = source.known_number(1, source.number("min", -HUGE_VALF));
  const std::optional<double> high = source.known_number(2, source.number("max", HUGE_VALF));
  if (low && high && (is_float(x.data_type()) || source.opset() < 11))
    return source.bind(clamp(x, *low, *high));
  if (source.input(1)) x = x.with(Operation::Max, source.input(1));
  source.bind(source.input(2) ? x.with(Operation::Min, source.input(2)) : x);
}

void convert_pow(const Translation& source) {
  const Term base = source.input(0);
  const Term exponent = source.input(1);
  if (exponent.type().shape == Shape{} ||
      (exponent.type().shape == Shape{1} && base.type().shape.rank() > 0)) {
    const std::optional<double> power = source.known_number(1, 0);
    if (power == 2) return source.bind(base * base);
    if (power == 3) return source.bind(base * base * base);
    if (power == 0.5 && !is_integer(base.data_type())) return source.bind(base.map(Function::Sqrt));
  }
  const bool is_mixed = is_integer(base.data_type()) && !is_integer(exponent.data_type());
  const DataType type = is_mixed ? DataType::Float64 : base.data_type();
  source.bind_like_input(base.cast(type).with(Operation::Pow, exponent.cast(type)));
}

void convert_cast(const Translation& source, DataType type) {
  // They concern only types that Gannet refuses.
  source.ignore({"saturate", "round_mode"});
  // A node sets widened elements apart from the 2-bit or 4-bit constant, which is held in bytes too.
  const Term x = source.input(0);
  source.bind(source.packed_bits(0) != 0 ? x.then(Cast{type}, {}, TensorType{type}) : x.cast(type));
}

void convert_cast_like(const Translation& source) {
  require(source.packed_bits(1) == 0, "{}-bit elements are supported only for constants",
          source.packed_bits(1));
  convert_cast(source, source.input(1).data_type());
}

/// Before opset 7, a list of slopes has one for each channel. Later, it broadcasts like any other.
void convert_prelu(const Translation& source) {
  const Term x = source.input(0);
  const Term slopes = source.input(1);
  const bool is_per_channel = source.opset() < 7 && slopes.rank() == 1 && x.rank() > 2;
  source.bind(x.with(Operation::Prelu, is_per_channel ? slopes.expand(axes_from(1, x.rank() - 1)) : slopes));
}

void convert_is_infinite(const Translation& source) {
  const Term x = source.input(0);
  const auto equals = [&](Text attribute, double infinity) {
    return x.is(Relation::Equal, x.like(source.flag(attribute, true) ? infinity : std::nan("")));
  };
  source.bind(equals("detect_negative", -HUGE_VAL).with(Operation::Or, equals("detect_positive", HUGE_VAL)));
}

void convert_dropout(const Translation& source) {
  source.ignore({"ratio", "seed"});
  require(source.known_number(1, 0.5) == 0 || source.known_number(2, 0) == 0,
          "training mode is not supported");
  const Term x = source.input(0);
  source.bind(x);
  if (source.wants(1))
    source.bind(
        source.builder().scalar(1, source.opset() < 10 ? x.data_type() : DataType::Bool).broadcast(x.sizes()),
        1);
}

Term gelu(const Translation& source, Term x) {
  return x.map(
      source.choice<Function>("approximate", {{"none", Function::Gelu}, {"tanh", Function::GeluTanh}}));
}

Term swish(const Translation& source, Term x) {
  const float alpha = source.number("alpha", 1);
  return alpha == 1 ? x.map(Function::Swish) : x * (x * alpha).map(Function::Logistic);
}

Term celu(const Translation& source, Term x) {
  const float alpha = source.number("alpha", 1);
  return clamp(x, 0, HUGE_VAL) + clamp((x / alpha).map(Function::ExpLessOne) * alpha, -HUGE_VAL, 0);
}

Term selu(const Translation& source, Term x) {
  return x.then(Unary{Function::Elu, source.number("alpha", 1.67326319F)}) *
         source.number("gamma", 1.05070102F);
}

Term shrink(const Translation& source, Term x) {
  const float limit = source.number("lambd", 0.5F);
  const float bias = source.number("bias", 0);
  x = is_integer(x.data_type()) ? x.cast(DataType::Float64) : x;
  return (x < x.like(-limit)).select(x + bias, (x > x.like(limit)).select(x - bias, x.like(0)));
}

Term hard_sigmoid(const Translation& source, Term x) {
  return clamp(x * source.number("alpha", 0.2F) + source.number("beta", 0.5F), 0, 1);
}

Term mish(const Translation& /*source*/, Term x) { return x * x.map(Function::Softplus).map(Function::Tanh); }

Term softsign(const Translation& /*source*/, Term x) { return x / (x.map(Function::Abs) + 1); }

Term thresholded(const Translation& source, Term x) {
  return (x > x.like(source.number("alpha", 1))).select(x, x.like(0));
}

constexpr Converter math_table[] = {
    {"Abs", of_kind<Unary, Function::Abs>},
    {"Acos", of_kind<Unary, Function::Acos>},
    {"Acosh", of_kind<Unary, Function::Acosh>},
    {"Asin", of_kind<Unary, Function::Asin>},
    {"Asinh", of_kind<Unary, Function::Asinh>},
    {"Atan", of_kind<Unary, Function::Atan>},
    {"Atanh", of_kind<Unary, Function::Atanh>},
    {"Ceil", of_kind<Unary, Function::Ceil>},
    {"Cos", of_kind<Unary, Function::Cos>},
    {"Cosh", of_kind<Unary, Function::Cosh>},
    {"Erf", of_kind<Unary, Function::Erf>},
    {"Exp", of_kind<Unary, Function::Exp>},
    {"Expm1", of_kind<Unary, Function::ExpLessOne>},
    {"Floor", of_kind<Unary, Function::Floor>},
    {"Log", of_kind<Unary, Function::Log>},
    {"Log1p", of_kind<Unary, Function::LogOfOnePlus>},
    {"Neg", of_kind<Unary, Function::Neg>},
    {"Reciprocal", [](const Translation& source) { source.bind(source.input(0).like(1) / source.input(0)); }},
    {"Round", of_kind<Unary, Function::Round>},
    {"Sign", of_kind<Unary, Function::Sign>},
    {"Sin", of_kind<Unary, Function::Sin>},
    {"Sinh", of_kind<Unary, Function::Sinh>},
    {"Sqrt", of_kind<Unary, Function::Sqrt>},
    {"Tan", of_kind<Unary, Function::Tan>},

    {"Celu", by_formula<celu>},
    {"Clip", convert_clip},
    {"Dropout", convert_dropout},
    {"Elu",
     [](const Translation& source) {
       source.bind(source.input(0).then(Unary{Function::Elu, source.number("alpha", 1)}));
     }},
    {"GeGLU",
     [](const Translation& source) {
       source.bind_like_input(gelu(source, source.real(0)) * source.real(1));
     }},
    {"Gelu", by_formula<gelu>},
    {"HardSigmoid", by_formula<hard_sigmoid>},
    {"HardSwish", of_kind<Unary, Function::HardSwish>},
    {"LeakyRelu",
     [](const Translation& source) {
       source.bind(source.input(0).then(Unary{Function::LeakyRelu, source.number("alpha", 0.01F)}));
     }},
    {"Mish", by_formula<mish>},
    {"PRelu", convert_prelu},
    {"Relu", [](const Translation& source) { source.bind(clamp(source.input(0), 0, HUGE_VAL)); }},
    {"Selu", by_formula<selu>},
    {"Shrink", by_formula<shrink>},
    {"Sigmoid", of_kind<Unary, Function::Logistic>},
    {"Softplus", of_kind<Unary, Function::Softplus>},
    {"Softsign", by_formula<softsign>},
    {"SwiGLU",
     [](const Translation& source) {
       source.bind_like_input(swish(source, source.real(0)) * source.real(1));
     }},
    {"Swish", by_formula<swish>},
    {"Tanh", of_kind<Unary, Function::Tanh>},
    {"ThresholdedRelu", by_formula<thresholded>},

    {"Add", of_kind<Binary, Operation::Add>},
    {"Div", of_kind<Binary, Operation::Div>},
    {"Max", convert_variadic<Operation::Max>},
    {"Mean",
     [](const Translation& source) {
       source.bind(fold_inputs(source, Operation::Add) / static_cast<double>(source.inputs().size()));
     }},
    {"Min", convert_variadic<Operation::Min>},
    {"Mod",
     [](const Translation& source) {
       source.bind(fold_inputs(source, source.flag("fmod") ? Operation::Remainder : Operation::FloorMod));
     }},
    {"Mul", of_kind<Binary, Operation::Mul>},
    {"Pow", convert_pow},
    {"Sub", of_kind<Binary, Operation::Sub>},
    {"Sum", convert_variadic<Operation::Add>},

    {"And", of_kind<Binary, Operation::And>},
    {"BitShift",
     [](const Translation& source) {
       source.bind(fold_inputs(
           source, source.choice<Operation>(
                       "direction", {{"LEFT", Operation::ShiftLeft}, {"RIGHT", Operation::ShiftRight}})));
     }},
    {"BitwiseAnd", of_kind<Binary, Operation::And>},
    {"BitwiseNot",
     [](const Translation& source) { source.bind(source.input(0).like(0) - 1 - source.input(0)); }},
    {"BitwiseOr", of_kind<Binary, Operation::Or>},
    {"BitwiseXor", of_kind<Binary, Operation::Xor>},
    {"Not",
     [](const Translation& source) {
       source.bind(source.input(0).is(Relation::Equal, source.input(0).like(0)));
     }},
    {"Or", of_kind<Binary, Operation::Or>},
    {"Xor", of_kind<Binary, Operation::Xor>},

    {"Equal", of_kind<Compare, Relation::Equal>},
    {"Greater", of_kind<Compare, Relation::Greater>},
    {"GreaterOrEqual", of_kind<Compare, Relation::GreaterEqual>},
    {"IsInf", convert_is_infinite},
    {"IsNaN",
     [](const Translation& source) { source.bind(source.input(0).is(Relation::NotEqual, source.input(0))); }},
    {"Less", of_kind<Compare, Relation::Less>},
    {"LessOrEqual", of_kind<Compare, Relation::LessEqual>},
    {"Where",
     [](const Translation& source) {
       source.bind(source.input(0).select(source.input(1), source.input(2)));
     }},

    {"BitCast",
     [](const Translation& source) {
       source.bind(source.input(0).then(Reinterpret{data_type_of(source.integer("to"))}));
     }},
    {"Cast", [](const Translation& source) { convert_cast(source, data_type_of(source.integer("to"))); }},
    {"CastLike", convert_cast_like},
};

}  // namespace

std::span<const Converter> math_converters() { return math_table; }

}  // namespace gannet::onnx
