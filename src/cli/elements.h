// Between the numbers that people mean and the elements of a tensor.
#pragma once

#include <vector>

#include "gannet/tensor.h"

namespace gannet::cli {

/// What a file became, and what was done to it, for the user to check.
struct Reading {
  Tensor tensor;
  std::string account{};
};

std::vector<double> real_values(const TensorView& tensor, const Quantization& quantization);

/// The shape that `count` elements have for an input. Of its open sizes, only one can be more than 1.
Shape shape_for(Index count, const Shape& wanted);

/// `values` as they are, or rounded to a float type. Throws if one does not fit.
Tensor stored_as(DataType type, const Shape& shape, const std::vector<long double>& values);

/// Whether `stored` is more than a step away from `real`.
bool is_clipped(float real, std::int32_t stored, const Quantization& quantization);

/// The end of an account, which is empty if `count` is zero.
std::string clipping_note(Index count);

/// Real values as an input of type `wanted`: quantized, if that is.
Reading from_reals(const TensorType& wanted, const Shape& shape, const std::vector<double>& reals);

}  // namespace gannet::cli
