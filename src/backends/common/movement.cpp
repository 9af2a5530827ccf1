#include "backends/common/movement.h"

#include <cstring>

#include "backends/common/strided.h"
#include "core/quantization.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {
namespace {

/// Copies within a result that holds the input already. Each axis mirrors the margins of those before it too.
std::vector<StridedCopy> mirror_copies(const Pad& op, const Operands& in, const TensorType& result) {
  const std::vector<Index> amounts = in.integers(1);
  const Index gap = op.mode == Pad::Mode::Reflect ? 1 : 0;
  const Strides strides = dense_strides(result.shape);
  std::vector<StridedCopy> copies;
  Shape filled = in[0].shape;
  Index origin = 0;
  for (int axis = 0; axis < filled.rank(); ++axis) origin += amounts[std::size_t{2} * axis] * strides[axis];
  for (int axis = 0; axis < filled.rank(); ++axis) {
    const Index before = amounts[std::size_t{2} * axis];
    const Index size = filled[axis];
    const auto mirror = [&](Index count, Index from, Index to) {
      StridedCopy::Side source{strides, origin + from * strides[axis]};
      source.strides[axis] *= -1;
      filled[axis] = count;
      copies.emplace_back(filled, size_of(result.data_type), source,
                          StridedCopy::Side{strides, origin + to * strides[axis]});
    };
    mirror(before, before - 1 + gap, -before);
    mirror(result.shape[axis] - size - before, size - 1 - gap, size);
    filled[axis] = result.shape[axis];
    origin -= before * strides[axis];
  }
  return copies;
}

using ByteTable = std::array<std::byte, 256>;

/// How a concatenation stores each element of `from` in `to`.
ByteTable rescaling(const TensorType& from, const TensorType& to) {
  const float scale = from.quantization.scale() * (1.0F / to.quantization.scale());
  const float bias = static_cast<float>(-from.quantization.zero_point()) * scale;
  const Bounds bounds = bounds_of(to.data_type);
  ByteTable table{};
  for (std::int32_t stored = bounds.min; stored <= bounds.max; ++stored) {
    table[static_cast<std::uint8_t>(stored)] = static_cast<std::byte>(
        quantize(static_cast<float>(stored) * scale + bias, 1, to.quantization.zero_point(), bounds));
  }
  return table;
}

}  // namespace

Task gather_task(const Shape& block, DataType type, const StridedCopy::Side& from) {
  return {[copy = StridedCopy{block, size_of(type), from, {dense_strides(block)}}](const Call& call) {
    copy(call.inputs[0], call.outputs[0]);
  }};
}

Task view_task(const TensorType& type) {
  return {.run = [bytes = type.bytes()](
                     const Call& call) { std::memcpy(call.outputs[0], call.inputs[0], bytes); },
          .is_view = true};
}

Task movement_task(const Reshape& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return view_task(in[0]);
}

Task movement_task(const ExpandDims& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return view_task(in[0]);
}

Task movement_task(const Squeeze& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return view_task(in[0]);
}

Task movement_task(const Transpose& /*op*/, const Operands& in, const ResultTypes& out) {
  const Strides strides = dense_strides(in[0].shape);
  StridedCopy::Side from;
  std::ranges::transform(Transpose::order(in), from.strides.begin(), [&](int axis) { return strides[axis]; });
  return gather_task(out[0].shape, out[0].data_type, from);
}

Task movement_task(const Slice& op, const Operands& in, const ResultTypes& out) {
  StridedCopy::Side from{dense_strides(in[0].shape)};
  Shape block;
  for (const auto& [begin, step, count] : op.select(in).ranges) {
    Index& stride = from.strides[block.rank()];
    from.offset += begin * stride;
    stride *= step;
    block.push_back(count);
  }
  return gather_task(block, out[0].data_type, from);
}

Task movement_task(const Pad& op, const Operands& in, const ResultTypes& out) {
  const std::vector<Index> amounts = in.integers(1);
  StridedCopy::Side to{dense_strides(out[0].shape)};
  for (std::size_t axis = 0; axis < amounts.size() / 2; ++axis)
    to.offset += amounts[2 * axis] * to.strides[axis];
  const StridedCopy copy{in[0].shape, size_of(in[0].data_type), {dense_strides(in[0].shape)}, to};
  if (op.mode != Pad::Mode::Constant) {
    return {[copy, mirrors = mirror_copies(op, in, out[0])](const Call& call) {
      copy(call.inputs[0], call.outputs[0]);
      for (const StridedCopy& mirror : mirrors) mirror(call.outputs[0], call.outputs[0]);
    }};
  }
  return with_type(AllTypes{}, in[0].data_type, [&]<class T>() -> Task {
    const auto zero = static_cast<T>(static_cast<float>(out[0].quantization.zero_point()));
    return {[copy, zero, count = out[0].shape.count()](const Call& call) {
      const T* given = call.in<T>(2);
      std::fill_n(call.out<T>(), count, T{given != nullptr ? *given : zero});
      copy(call.inputs[0], call.outputs[0]);
    }};
  });
}

Task movement_task(const Concat& op, const Operands& in, const ResultTypes& out) {
  struct Part {
    Index bytes;
    std::optional<ByteTable> table;
  };

  const TensorType& result = out[0];
  const int axis = normalize_axis(op.axis, result.shape.rank());
  const Index rows = result.shape.count(0, axis);
  std::vector<Part> parts;
  for (std::size_t i = 0; i < in.size(); ++i) {
    Part& part = parts.emplace_back(Part{static_cast<Index>(in[i].bytes()) / rows, {}});
    if (in[i].is_quantized() && result.is_quantized() && in[i].quantization != result.quantization) {
      part.table = rescaling(in[i], result);
    }
  }
  return {[parts, rows](const Call& call) {
    std::byte* to = call.outputs[0];
    for (Index row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const Part& part = parts[i];
        const std::byte* from = call.inputs[i] + row * part.bytes;
        const auto look_up = [&](std::byte stored) {
          return (*part.table)[static_cast<std::uint8_t>(stored)];
        };
        to = part.table ? std::transform(from, from + part.bytes, to, look_up)
                        : std::copy_n(from, part.bytes, to);
      }
    }
  }};
}

Task movement_task(const Split& /*op*/, const Operands& in, const ResultTypes& out) {
  const int axis = single_axis(in, 1, in[0].shape.rank());
  StridedCopy::Side from{dense_strides(in[0].shape)};
  std::vector<StridedCopy> copies;
  for (const TensorType& part : out) {
    copies.emplace_back(part.shape, size_of(part.data_type), from,
                        StridedCopy::Side{dense_strides(part.shape)});
    from.offset += part.shape[axis] * from.strides[axis];
  }
  return {[copies](const Call& call) {
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i](call.inputs[0], call.outputs[i]);
  }};
}

Task movement_task(const GatherNd& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  const Shape shape = in[0].shape;
  const auto depth = static_cast<int>(in[1].shape.back());
  const Index slices = in[1].shape.count(0, in[1].shape.rank() - 1);
  const Index bytes = shape.count(depth, shape.rank()) * static_cast<Index>(size_of(in[0].data_type));
  return with_type(IndexTypes{}, in[1].data_type, [&]<class T>() -> Task {
    return {[=](const Call& call) {
      const T* index = call.in<T>(1);
      for (Index slice = 0; slice < slices; ++slice) {
        Index position = 0;
        for (int axis = 0; axis < depth; ++axis, ++index) {
          require(*index >= 0 && *index < shape[axis], "index {} is outside axis {} of {}", *index, axis,
                  shape);
          position = position * shape[axis] + *index;
        }
        std::copy_n(call.inputs[0] + position * bytes, bytes, call.outputs[0] + slice * bytes);
      }
    }};
  });
}

}  // namespace gannet
