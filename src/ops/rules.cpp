#include "ops/rules.h"

#include <algorithm>

#include "core/type_switch.h"

namespace gannet {

std::vector<Index> Operands::integers(std::size_t index) const {
  const TensorType& type = (*this)[index];
  return with_type(IndexTypes{}, type.data_type, [&]<class T>() {
    const auto* first = reinterpret_cast<const T*>(data(index));
    return std::vector<Index>(first, first + type.shape.count());
  });
}

int normalize_axis(Index axis, int rank) {
  require(axis >= -rank && axis < rank, "axis {} is outside a tensor of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

int single_axis(const Operands& in, std::size_t index, int rank) {
  const std::vector<Index> axes = in.integers(index);
  require(axes.size() == 1, "takes one axis, but got {}", axes.size());
  return normalize_axis(axes[0], rank);
}

Shape shape_of_rank(Index rank) {
  Shape shape = rank >= 0 ? Shape{} : Shape::any();
  for (Index axis = 0; axis < rank; ++axis) shape.push_back(unknown);
  return shape;
}

Shape broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.rank() >= b.rank();
  Shape result = a_is_longer ? a : b;
  const Shape& shorter = a_is_longer ? b : a;
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    Index& size = result[result.rank() - shorter.rank() + axis];
    const Index other = shorter[axis];
    require(size == 1 || other == 1 || may_equal(size, other), "shapes {} and {} do not broadcast", a, b);
    if (size == 1 || (size == unknown && other != 1)) size = other;
  }
  return result;
}

void require_rank(const TensorType& type, std::string_view role, int rank) {
  require(type.shape.rank() == rank, "{} must have rank {}, but has shape {}", role, rank, type.shape);
}

void require_shape(const Operands& in, std::size_t index, std::string_view role, const Shape& wanted) {
  if (!in.has(index)) return;
  require(in[index].shape.agrees_with(wanted), "{} must have shape {}, but has {}", role, wanted,
          in[index].shape);
}

void require_type(const TensorType& type, std::string_view role, std::initializer_list<DataType> allowed) {
  require(std::ranges::find(allowed, type.data_type) != allowed.end(), "{} must be {}, but is {}", role,
          fmt::join(allowed, " or "), type.data_type);
}

void require_indices(const TensorType& type, std::string_view role) {
  require_type(type, role, {DataType::Int32, DataType::Int64});
}

void require_per_tensor(const TensorType& type, std::string_view role) {
  require(type.quantization.scales.size() == 1, "{} needs one scale and zero point, but is {}", role, type);
}

void require_count(const Operands& in, std::size_t index, std::string_view role, Index count) {
  if (!in.has(index)) return;
  require(may_equal(in[index].shape.count(), count), "{} must have {} elements, but has shape {}", role,
          count, in[index].shape);
}

void require_real(const TensorType& type, std::string_view role) {
  require_type(type, role, {DataType::Float32, DataType::Float16});
}

void require_plain_number(const TensorType& type, std::string_view role) {
  require(type.data_type != DataType::Bool && !type.is_quantized(), "{} cannot be {}", role, type);
}

void require_float_or_quantized(const TensorType& type, std::string_view role) {
  require_type(type, role,
               {DataType::Float32, DataType::Float16, DataType::Int8, DataType::UInt8, DataType::Int16});
  if (!is_float(type.data_type)) require_per_tensor(type, role);
}

void require_like(const TensorType& type, std::string_view role, const TensorType& model) {
  require_type(type, role, {model.data_type});
  if (model.is_quantized()) {
    require_per_tensor(type, role);
  } else {
    require(!type.is_quantized(), "{} is quantized, but the input is not", role);
  }
}

void require_valid(const Activation& activation) {
  require(activation.min <= activation.max, "the activation's range [{}, {}] is empty", activation.min,
          activation.max);
}

void keep_elements_by_indices(const Operands& in, Results out, std::string_view role) {
  require_indices(in[1], role);
  keep_elements(in, out);
}

void keep_elements(const Operands& in, Results out) {
  require(!in[0].quantization.is_per_channel(), "the input cannot have per-channel scales");
  for (TensorType& result : out) result.data_type = in[0].data_type;
}

}  // namespace gannet
