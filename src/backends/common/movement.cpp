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
    const auto mirror = [&](Index count, Index from, Index step, Index to) {
      StridedCopy::Side source{strides, origin + from * strides[axis]};
      source.strides[axis] *= step;
      filled[axis] = count;
      copies.emplace_back(filled, size_of(result.data_type), source,
                          StridedCopy::Side{strides, origin + to * strides[axis]});
    };
    const Index after = result.shape[axis] - size - before;
    if (op.mode == Pad::Mode::Edge) {
      mirror(before, 0, 0, -before);
      mirror(after, size - 1, 0, size);
    } else if (op.mode == Pad::Mode::Wrap) {
      mirror(before, size - before, 1, -before);
      mirror(after, 0, 1, size);
    } else {
      mirror(before, before - 1 + gap, -1, -before);
      mirror(after, size - 1 - gap, -1, size);
    }
    filled[axis] = result.shape[axis];
    origin -= before * strides[axis];
  }
  return copies;
}

Task selection_task(const TensorType& input, const Slice::Selection& selection) {
  const auto [block, from] = selected(input.shape, selection);
  return gather_task(block, input.data_type, from);
}

/// Concatenates short rows one input at a time.
Task columns_task(const Operands& in, const TensorType& result, int axis) {
  StridedCopy::Side to{dense_strides(result.shape)};
  std::vector<StridedCopy> copies;
  for (std::size_t i = 0; i < in.size(); ++i) {
    copies.emplace_back(in[i].shape, size_of(result.data_type), StridedCopy::Side{dense_strides(in[i].shape)},
                        to);
    to.offset += in[i].shape[axis] * to.strides[axis];
  }
  return {[copies](const Call& call) {
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i](call.inputs[i], call.outputs[0]);
  }};
}

}  // namespace

std::optional<ByteTable> rescaling(const TensorType& from, const TensorType& to) {
  if (!from.is_quantized() || !to.is_quantized() || from.quantization == to.quantization) return {};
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

std::pair<Shape, StridedCopy::Side> selected(const Shape& input, const Slice::Selection& selection) {
  StridedCopy::Side from{dense_strides(input)};
  Shape block;
  for (const auto& [begin, step, count] : selection.ranges) {
    Index& stride = from.strides[block.rank()];
    from.offset += begin * stride;
    stride *= step;
    block.push_back(count);
  }
  return {block, from};
}

StridedCopy::Side transposed(const Operands& in) {
  const Strides strides = dense_strides(in[0].shape);
  StridedCopy::Side from;
  std::ranges::transform(Transpose::order(in), from.strides.begin(), [&](int axis) { return strides[axis]; });
  return from;
}

StridedCopy::Side inside_padding(const Operands& in, const Shape& result) {
  const std::vector<Index> amounts = in.integers(1);
  StridedCopy::Side to{dense_strides(result)};
  for (std::size_t axis = 0; axis < amounts.size() / 2; ++axis)
    to.offset += amounts[2 * axis] * to.strides[axis];
  return to;
}

Task gather_task(const Shape& block, DataType type, const StridedCopy::Side& from) {
  return {[copy = StridedCopy{block, size_of(type), from, {dense_strides(block)}}](const Call& call) {
    copy(call.inputs[0], call.outputs[0]);
  }};
}

LookupFunction lookup_function(const Operands& in) {
  return with_type(SmallIntegerTypes{}, in[0].data_type, [&]<class From>() {
    return with_type(SmallIntegerTypes{}, in[1].data_type, []<class To>() -> LookupFunction {
      return [](const std::byte* table, const std::byte* from, std::byte* to, Index count) {
        const auto* keys = reinterpret_cast<const std::make_unsigned_t<From>*>(from);
#pragma GCC unroll 8
        for (Index i = 0; i < count; ++i) {
          To entry = reinterpret_cast<const To*>(table)[keys[i]];
          asm("" : "+r"(entry));  // GCC's vector code for this is slower.
          reinterpret_cast<To*>(to)[i] = entry;
        }
      };
    });
  });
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
  return gather_task(out[0].shape, out[0].data_type, transposed(in));
}

Task movement_task(const Reinterpret& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  // An input of the caller's may not be aligned for the wider type, so it is never shared.
  return {view_task(in[0]).run};
}

Task movement_task(const Slice& op, const Operands& in, const ResultTypes& /*out*/) {
  return selection_task(in[0], op.select(in));
}

Task movement_task(const SliceAxes& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return selection_task(in[0], SliceAxes::select(in));
}

Task movement_task(const Pad& op, const Operands& in, const ResultTypes& out) {
  const StridedCopy copy{
      in[0].shape, size_of(in[0].data_type), {dense_strides(in[0].shape)}, inside_padding(in, out[0].shape)};
  if (op.mode != Pad::Mode::Constant) {
    return {[copy, mirrors = mirror_copies(op, in, out[0])](const Call& call) {
      copy(call.inputs[0], call.outputs[0]);
      for (const StridedCopy& mirror : mirrors) mirror(call.outputs[0], call.outputs[0]);
    }};
  }
  return with_size(in[0].data_type, [&]<class T>() -> Task {
    const auto zero = static_cast<T>(out[0].quantization.zero_point());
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
  for (std::size_t i = 0; i < in.size(); ++i)
    parts.push_back({static_cast<Index>(in[i].bytes()) / rows, rescaling(in[i], result)});
  constexpr Index shortest_plain_row = 256;
  if (static_cast<Index>(result.bytes()) < rows * shortest_plain_row &&
      std::ranges::none_of(parts, [](const Part& part) { return part.table.has_value(); })) {
    return columns_task(in, result, axis);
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

}  // namespace gannet
