#include "backends/common/arithmetic.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// Walks the result, with the offsets of the row of `a` and the column of `b` that make each element.
template <class T, class Sum, class Finish>
Task product_task(const MatMul& op, const Operands& in, const Shape& result, Finish finish) {
  const int rank = result.rank();
  Strides a = broadcast_strides(in[0].shape, rank);
  Strides b = broadcast_strides(in[1].shape, rank);
  if (op.transpose_a) std::swap(a[rank - 2], a[rank - 1]);
  if (op.transpose_b) std::swap(b[rank - 2], b[rank - 1]);
  const Index a_step = std::exchange(a[rank - 1], 0);
  const Index b_step = std::exchange(b[rank - 2], 0);
  const auto a_zero = static_cast<Sum>(in[0].quantization.zero_point());
  const auto b_zero = static_cast<Sum>(in[1].quantization.zero_point());
  return {[=, walk = Walk<3>{result, {a, b, dense_strides(result)}},
           depth = in[0].shape[in[0].shape.rank() - (op.transpose_a ? 2 : 1)]](const Call& call) {
    walk.for_each([&](const auto& at) {
      Sum sum = 0;
      for (Index k = 0; k < depth; ++k) {
        sum += (static_cast<Sum>(call.in<T>(0)[at[0] + k * a_step]) - a_zero) *
               (static_cast<Sum>(call.in<T>(1)[at[1] + k * b_step]) - b_zero);
      }
      call.out<T>()[at[2]] = static_cast<T>(finish(sum));
    });
  }};
}

}  // namespace

Task task_for(const MatMul& op, const Operands& in, const ResultTypes& out) {
  const Shape& shape = out[0].shape;
  if (in[0].data_type == DataType::Float32)
    return product_task<float, double>(op, in, shape, std::identity{});
  // Unsigned sums wrap.
  if (in[0].data_type == DataType::Int32)
    return product_task<std::int32_t, std::uint32_t>(op, in, shape, std::identity{});
  const Rescale rescale{
      double{in[0].quantization.scale() * in[1].quantization.scale()} / out[0].quantization.scale(), out[0]};
  return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() {
    return product_task<T, std::uint32_t>(op, in, shape,
                                          [rescale](std::uint32_t sum) { return rescale(wrap(sum)); });
  });
}

}  // namespace gannet::reference
