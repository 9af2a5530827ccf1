#include "backends/common/movement.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {

Task movement_task(const Gather& op, const Operands& in, const ResultTypes& /*out*/) {
  const Shape& data = in[0].shape;
  const Shape& indices = in[1].shape;
  const int axis = normalize_axis(op.axis, data.rank());
  const int paired = op.batch_axes < 0 ? op.batch_axes + indices.rank() : op.batch_axes;
  const Index rows = data.count(0, axis);
  const Index rows_per_batch = data.count(paired, axis);
  const Index picks = indices.count(paired, indices.rank());
  const Index bytes = data.count(axis + 1, data.rank()) * static_cast<Index>(size_of(in[0].data_type));
  return with_type(IndexTypes{}, in[1].data_type, [&]<class T>() -> Task {
    return {[=, size = data[axis]](const Call& call) {
      std::byte* to = call.outputs[0];
      for (Index row = 0; row < rows; ++row) {
        for (const T index : std::span<const T>(call.in<T>(1) + row / rows_per_batch * picks, picks)) {
          const Index at = index < 0 && op.takes_negatives ? index + size : index;
          require(at >= 0 && at < size, "index {} is outside an axis of size {}", index, size);
          to = std::copy_n(call.inputs[0] + (row * size + at) * bytes, bytes, to);
        }
      }
    }};
  });
}

SliceAddresses::SliceAddresses(const Operands& in, int batch_axes, Scatter::Negative negative)
    : count(in[1].shape.count(0, in[1].shape.rank() - 1)),
      shape_(in[0].shape),
      first_axis_(batch_axes),
      last_axis_(batch_axes + static_cast<int>(in[1].shape.back())),
      slices_per_batch_(in[1].shape.count(batch_axes, in[1].shape.rank() - 1)),
      is_wide_(in[1].data_type == DataType::Int64),
      negative_(negative) {
  bytes = shape_.count(last_axis_, shape_.rank()) * static_cast<Index>(size_of(in[0].data_type));
}

std::optional<Index> SliceAddresses::operator()(const std::byte* indices, Index number) const {
  Index position = first_axis_ > 0 ? number / slices_per_batch_ : 0;
  Index entry = number * (last_axis_ - first_axis_);
  for (int axis = first_axis_; axis < last_axis_; ++axis, ++entry) {
    const Index index = is_wide_ ? reinterpret_cast<const std::int64_t*>(indices)[entry]
                                 : reinterpret_cast<const std::int32_t*>(indices)[entry];
    if (index < 0 && negative_ == Scatter::Negative::IsSkipped) return {};
    const Index at =
        index < 0 && negative_ == Scatter::Negative::CountsFromEnd ? index + shape_[axis] : index;
    require(at >= 0 && at < shape_[axis], "index {} is outside axis {} of {}", index, axis, shape_);
    position = position * shape_[axis] + at;
  }
  return position * bytes;
}

Task movement_task(const GatherNd& op, const Operands& in, const ResultTypes& /*out*/) {
  using enum Scatter::Negative;
  return {[addresses = SliceAddresses{in, op.batch_axes, op.takes_negatives ? CountsFromEnd : Fails}](
              const Call& call) {
    for (Index slice = 0; slice < addresses.count; ++slice) {
      std::copy_n(call.inputs[0] + addresses(call.inputs[1], slice).value(), addresses.bytes,
                  call.outputs[0] + slice * addresses.bytes);
    }
  }};
}

Task movement_task(const Crop& /*op*/, const Operands& in, const ResultTypes& out) {
  StridedCopy::Side from{dense_strides(in[0].shape)};
  const std::vector<Index> start = in.integers(1);
  for (std::size_t axis = 0; axis < start.size(); ++axis) from.offset += start[axis] * from.strides[axis];
  return gather_task(out[0].shape, out[0].data_type, from);
}

Task movement_task(const Paste& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  const Shape shape = in[0].shape;
  const Shape block = in[1].shape;
  const Strides strides = dense_strides(shape);
  const auto size = static_cast<Index>(size_of(in[0].data_type));
  const StridedCopy copy{block, size_of(in[0].data_type), {dense_strides(block)}, {strides}};
  return with_type(IndexTypes{}, in[2].data_type, [&]<class T>() -> Task {
    return {[=, bytes = in[0].bytes()](const Call& call) {
      Index offset = 0;
      for (int axis = 0; axis < shape.rank(); ++axis) {
        offset += std::clamp<Index>(call.in<T>(2)[axis], 0, shape[axis] - block[axis]) * strides[axis];
      }
      std::copy_n(call.inputs[0], bytes, call.outputs[0]);
      copy(call.inputs[1], call.outputs[0] + offset * size);
    }};
  });
}

Task movement_task(const Reverse& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  const Shape& shape = in[0].shape;
  StridedCopy::Side from{dense_strides(shape)};
  for (const Index listed : in.integers(1)) {
    const int axis = normalize_axis(listed, shape.rank());
    if (from.strides[axis] < 0) continue;
    from.offset += (shape[axis] - 1) * from.strides[axis];
    from.strides[axis] *= -1;
  }
  return gather_task(shape, in[0].data_type, from);
}

Task movement_task(const Broadcast& /*op*/, const Operands& in, const ResultTypes& out) {
  return gather_task(out[0].shape, out[0].data_type, {broadcast_strides(in[0].shape, out[0].shape.rank())});
}

Task movement_task(const Tile& /*op*/, const Operands& in, const ResultTypes& out) {
  const Shape& shape = in[0].shape;
  const Strides strides = dense_strides(out[0].shape);
  Strides jumps{};
  for (int axis = 0; axis < shape.rank(); ++axis) jumps[axis] = shape[axis] * strides[axis];
  const auto size = size_of(in[0].data_type);
  return {[size, copy = StridedCopy{shape, size, {dense_strides(shape)}, {strides}},
           tiles = Walk<1>{Shape{in.integers(1)}, {jumps}}](const Call& call) {
    tiles.for_each([&](const auto& at) { copy(call.inputs[0], call.outputs[0] + at[0] * size); });
  }};
}

Task movement_task(const Select& /*op*/, const Operands& in, const ResultTypes& out) {
  const Shape& shape = out[0].shape;
  const auto strides = [&](std::size_t input) { return broadcast_strides(in[input].shape, shape.rank()); };
  const Walk<4> walk{shape, {strides(0), strides(1), strides(2), dense_strides(shape)}};
  return with_size(out[0].data_type, [&]<class T>() -> Task {
    return {[walk](const Call& call) {
      walk.for_each_run([&](const auto& at) {
        const std::uint8_t* flags = call.in<std::uint8_t>(0) + at[0];
        const T* yes = call.in<T>(1) + at[1];
        const T* no = call.in<T>(2) + at[2];
        T* to = call.out<T>() + at[3];
        // Reading both sides spares a branch on the data. With constant steps, it vectorizes too.
        const auto choose = [=, length = walk.run_length()](const Walk<4>::Offsets steps) {
          for (Index i = 0; i < length; ++i) {
            const T mask = flags[i * steps[0]] != 0 ? ~T{0} : 0;
            to[i] = (yes[i * steps[1]] & mask) | (no[i * steps[2]] & ~mask);
          }
        };
        walk.run_steps() == Walk<4>::Offsets{1, 1, 1, 1} ? choose({1, 1, 1, 1}) : choose(walk.run_steps());
      });
    }};
  });
}

Task movement_task(const ShapeOf& op, const Operands& in, const ResultTypes& /*out*/) {
  return with_type(IndexTypes{}, op.index_type, [&]<class T>() -> Task {
    return {[shape = in[0].shape](const Call& call) { std::ranges::copy(shape, call.out<T>()); }};
  });
}

}  // namespace gannet
