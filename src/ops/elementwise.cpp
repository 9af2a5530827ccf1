#include "gannet/ops/elementwise.h"

#include <cmath>

#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {

std::string_view to_string(Unary::Kind kind) {
  constexpr std::array names{"Abs",   "Exp",  "HardSwish", "LeakyRelu", "Log",   "Logistic", "Neg",
                             "Rsqrt", "Sqrt", "Tanh",      "Elu",       "Floor", "Sin"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Binary::Kind kind) {
  constexpr std::array names{"Add", "Sub",   "Mul", "Div", "FloorDiv", "Max",
                             "Min", "Prelu", "And", "Or",  "Pow"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Compare::Kind kind) {
  constexpr std::array names{"Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"};
  return names.at(static_cast<std::size_t>(kind));
}

void Unary::types(const Operands& in, Results out) const {
  require(std::isfinite(alpha), "alpha must be finite, but is {}", alpha);
  if (kind == Kind::HardSwish || kind == Kind::LeakyRelu || kind == Kind::Logistic || kind == Kind::Tanh ||
      kind == Kind::Rsqrt) {
    require_float_or_quantized(in[0], "the input");
  } else if (kind == Kind::Abs || kind == Kind::Neg) {
    require_type(in[0], "the input", {DataType::Float32, DataType::Float16, DataType::Int32});
  } else {
    require_type(in[0], "the input", {DataType::Float32, DataType::Float16});
  }
  require_like(out[0], "the result", in[0]);
}

Shapes Unary::shapes(const Operands& in) const { return {in[0].shape}; }

void Clamp::types(const Operands& in, Results out) const {
  require_valid(activation);
  require_float_or_quantized(in[0], "the input");
  require_like(out[0], "the result", in[0]);
}

Shapes Clamp::shapes(const Operands& in) const { return {in[0].shape}; }

void Binary::types(const Operands& in, Results out) const {
  require_valid(activation);
  require_like(in[1], "the second input", in[0]);
  require_like(out[0], "the result", in[0]);
  if (kind == Kind::And || kind == Kind::Or) {
    require_type(in[0], "the input", {DataType::Bool});
  } else if (kind == Kind::Pow) {
    require_type(in[0], "the input", {DataType::Float32, DataType::Float16});
  } else if (kind == Kind::Max || kind == Kind::Min) {
    require(in[0].data_type != DataType::Bool, "the input cannot be bool");
  } else if (kind == Kind::Prelu || (in[0].is_quantized() && kind != Kind::Div && kind != Kind::FloorDiv)) {
    require_float_or_quantized(in[0], "the input");
  } else {
    require_type(in[0], "the input",
                 {DataType::Float32, DataType::Float16, DataType::Int32, DataType::Int64});
  }
}

Shapes Binary::shapes(const Operands& in) const { return {broadcast(in[0].shape, in[1].shape)}; }

void Compare::types(const Operands& in, Results out) const {
  require_like(in[1], "the second input", in[0]);
  require_like(in[0], "the first input", in[1]);
  out[0] = {DataType::Bool};
}

Shapes Compare::shapes(const Operands& in) const { return {broadcast(in[0].shape, in[1].shape)}; }

void Convert::types(const Operands& in, Results out) const {
  const auto require_real = [](const TensorType& type, std::string_view role) {
    require(is_float(type.data_type) || type.is_quantized(), "{} must be float or quantized, but is {}", role,
            type);
  };
  require_real(in[0], "the input");
  require_real(out[0], "the result");
  if (in[0].is_quantized() && out[0].is_quantized()) {
    require_per_tensor(in[0], "the input");
    require_per_tensor(out[0], "the result");
  }
}

Shapes Convert::shapes(const Operands& in) const { return {in[0].shape}; }

void Cast::types(const Operands& /*in*/, Results out) const {
  if (out[0].data_type != to) out[0] = {to};
}

Shapes Cast::shapes(const Operands& in) const { return {in[0].shape}; }

void Lookup::types(const Operands& in, Results out) const {
  require_type(in[0], "the input", {DataType::Int8, DataType::UInt8});
  require_type(in[1], "the table", {DataType::Int8, DataType::UInt8});
  out[0].data_type = in[1].data_type;
  out[0].quantization = in[1].quantization;
}

Shapes Lookup::shapes(const Operands& in) const {
  require(in[1].shape.agrees_with({256}), "the table must have shape [256], but has {}", in[1].shape);
  return {in[0].shape};
}

}  // namespace gannet
