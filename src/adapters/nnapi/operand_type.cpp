#include "adapters/nnapi/operand_type.h"

#include "core/quantization.h"

namespace gannet::nnapi {
namespace {

enum class Form : std::uint8_t { Scalar, Tensor, Asymmetric, Symmetric };

struct Meaning {
  DataType type;
  Form form;
};

/// By `OperandCode`. No operation takes a UINT32, so only its size matters.
constexpr std::array<Meaning, ANEURALNETWORKS_MODEL + 1> meanings{{
    {DataType::Float32, Form::Scalar},
    {DataType::Int32, Form::Scalar},
    {DataType::Int32, Form::Scalar},
    {DataType::Float32, Form::Tensor},
    {DataType::Int32, Form::Tensor},
    {DataType::UInt8, Form::Asymmetric},
    {DataType::Bool, Form::Scalar},
    {DataType::Int16, Form::Symmetric},
    {DataType::Float16, Form::Tensor},
    {DataType::Bool, Form::Tensor},
    {DataType::Float16, Form::Scalar},
    {DataType::Int8, Form::Tensor},
    {DataType::UInt16, Form::Asymmetric},
    {DataType::Int8, Form::Symmetric},
    {DataType::Int8, Form::Asymmetric},
    {DataType::Bool, Form::Scalar},
}};

OperandCode code_of(std::int32_t number) {
  require(number >= 0 && number < std::ssize(meanings), "there is no operand type {}", number);
  return static_cast<OperandCode>(number);
}

}  // namespace

OperandType::OperandType(const ANeuralNetworksOperandType& declared)
    : code(code_of(declared.type)),
      scale(declared.scale),
      zero_point(declared.zeroPoint),
      tensor{meanings[code].type, {}} {
  const Form form = meanings[code].form;
  require((declared.dimensionCount == 0) == (declared.dimensions == nullptr),
          "the dimensions and their count disagree");
  require(is_tensor() || declared.dimensionCount == 0, "a scalar has no dimensions");
  if (is_tensor()) tensor.shape = open_shape({declared.dimensions, declared.dimensionCount});
  require(form == Form::Asymmetric || zero_point == 0, "operand type {} has no zero point", declared.type);
  if (form == Form::Asymmetric || form == Form::Symmetric) {
    tensor.quantization = {scale, zero_point};
  } else {
    require(scale == 0 || (scale > 0 && code == ANEURALNETWORKS_TENSOR_INT32),
            "operand type {} cannot have scale {}", declared.type, scale);
  }
  check_type(tensor);
}

bool OperandType::is_tensor() const { return meanings[code].form != Form::Scalar; }

Shape open_shape(std::span<const std::uint32_t> dimensions) {
  Shape shape = dimensions.empty() ? Shape::any() : Shape{};
  for (const std::uint32_t size : dimensions) shape.push_back(size == 0 ? unknown : Index{size});
  return shape;
}

}  // namespace gannet::nnapi
