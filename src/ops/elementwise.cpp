#include "gannet/ops/elementwise.h"

#include <cmath>

#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {

std::string_view to_string(Unary::Kind kind) { return Unary::kind_names.at(static_cast<std::size_t>(kind)); }

std::string_view to_string(Binary::Kind kind) {
  return Binary::kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Compare::Kind kind) {
  return Compare::kind_names.at(static_cast<std::size_t>(kind));
}

void Unary::types(const Operands& in, Results out) const {
  require(std::isfinite(alpha), "alpha must be finite, but is {}", alpha);
  if (in[0].is_quantized()) {
    require_float_or_quantized(in[0], "the input");
    require(kind != Kind::HardSwish || is_byte(in[0].data_type), "the input cannot be {}", in[0]);
  } else if (kind == Kind::Abs || kind == Kind::Neg || kind == Kind::Sign) {
    require_plain_number(in[0], "the input");
  } else {
    require_type(in[0], "an input with no scale", {DataType::Float32, DataType::Float16, DataType::Float64});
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
  const DataType type = in[0].data_type;
  bool is_allowed = type != DataType::Bool && !in[0].is_quantized();
  switch (kind) {
    case Kind::And:
    case Kind::Or:
    case Kind::Xor: is_allowed = type == DataType::Bool || (is_allowed && is_integer(type)); break;
    case Kind::ShiftLeft:
    case Kind::ShiftRight: is_allowed &= is_integer(type); break;
    case Kind::Atan2: is_allowed &= !is_integer(type); break;
    case Kind::Max:
    case Kind::Min: is_allowed = type != DataType::Bool; break;
    case Kind::Add:
    case Kind::Sub:
    case Kind::Mul: is_allowed |= type == DataType::Int16; [[fallthrough]];
    case Kind::Div:
    case Kind::Prelu:
    case Kind::SquaredDifference: is_allowed |= is_byte(type); break;
    default: break;
  }
  require(is_allowed, "the input cannot be {}", in[0]);
  require_like(in[0], "the first input", in[1]);
}

Shapes Binary::shapes(const Operands& in) const { return {broadcast(in[0].shape, in[1].shape)}; }

void Compare::types(const Operands& in, Results out) const {
  require_like(in[1], "the second input", in[0]);
  require_like(in[0], "the first input", in[1]);
  out[0] = {DataType::Bool};
}

Shapes Compare::shapes(const Operands& in) const { return {broadcast(in[0].shape, in[1].shape)}; }

void Convert::types(const Operands& in, Results out) const {
  const auto require_real_values = [](const TensorType& type, std::string_view role) {
    require(is_float(type.data_type) || type.is_quantized(), "{} must be float or quantized, but is {}", role,
            type);
  };
  require_real_values(in[0], "the input");
  require_real_values(out[0], "the result");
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

void Reinterpret::types(const Operands& /*in*/, Results out) const {
  require(to != DataType::Bool, "the result cannot be bool");
  out[0] = {to};
}

Shapes Reinterpret::shapes(const Operands& in) const {
  Shape shape = in[0].shape;
  const auto from = static_cast<Index>(size_of(in[0].data_type));
  const auto size = static_cast<Index>(size_of(to));
  if (from > size) shape.push_back(from / size);
  if (from >= size) return {shape};
  require(shape.rank() > 0 && may_equal(shape.back(), size / from), "{} must end in {} to become {}", in[0],
          size / from, to);
  return {Shape{std::span{shape.begin(), shape.end() - 1}}};
}

void Lookup::types(const Operands& in, Results out) const {
  require_type(in[0], "the input", {DataType::Int8, DataType::UInt8, DataType::Int16});
  require_type(in[1], "the table", {DataType::Int8, DataType::UInt8, DataType::Int16});
  out[0].data_type = in[1].data_type;
  out[0].quantization = in[1].quantization;
}

Shapes Lookup::shapes(const Operands& in) const {
  const Shape shape{Index{1} << (8 * size_of(in[0].data_type))};
  require(in[1].shape.agrees_with(shape), "the table must have shape {}, but has {}", shape, in[1].shape);
  return {in[0].shape};
}

}  // namespace gannet
