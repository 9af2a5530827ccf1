#include "backends/common/arithmetic.h"
#include "backends/common/pacer.h"
#include "backends/reference/integers.h"
#include "backends/reference/tasks.h"

namespace gannet::reference {
namespace {

/// Walks the result, with the row of `a` and the column of `b` that make each element.
class MatrixProduct {
 public:
  MatrixProduct(const MatMul& op, const Operands& in, const Shape& result)
      : depth_(in[0].shape[in[0].shape.rank() - (op.transpose_a ? 2 : 1)]),
        walk_(result,
              {strides_of(in[0].shape, op.transpose_a, result.rank(), 1, a_step_),
               strides_of(in[1].shape, op.transpose_b, result.rank(), 2, b_step_), dense_strides(result)}) {}

  /// Calls `finish(position, sum)` for each element.
  template <class Sum, class T, class Finish>
  void run(const RunLimits& limits, const T* a, const T* b, const Finish& finish) const {
    Pacer pacer{limits};
    walk_.for_each([&](const auto& at) {
      Sum sum = 0;
      for (Index k = 0; k < depth_; ++k)
        sum += static_cast<Sum>(a[at[0] + k * a_step_]) * static_cast<Sum>(b[at[1] + k * b_step_]);
      finish(at[2], sum);
      pacer.count(depth_);
    });
  }

 private:
  /// Moves the stride of the summed axis, which is that far from the end, to `step`.
  static Strides strides_of(const Shape& shape, bool transposed, int rank, int summed, Index& step) {
    Strides strides = broadcast_strides(shape, rank);
    if (transposed) std::swap(strides[rank - 2], strides[rank - 1]);
    step = std::exchange(strides[rank - summed], 0);
    return strides;
  }

  Index depth_, a_step_ = 0, b_step_ = 0;
  Walk<3> walk_;
};

}  // namespace

// Integers are summed unsigned, so that they wrap.
Task task_for(const MatMul& op, const Operands& in, const ResultTypes& out) {
  const MatrixProduct product{op, in, out[0].shape};
  if (!in[0].is_quantized()) {
    using Types = TypeList<float, double, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;
    return with_type(Types{}, in[0].data_type, [&]<class T>() -> Task {
      using Sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
      return {[product](const Call& call) {
        product.run<Sum>(call.limits, call.in<T>(0), call.in<T>(1),
                         [&](Index at, Sum sum) { call.out<T>()[at] = static_cast<T>(sum); });
      }};
    });
  }
  const auto rescale = out[0].is_quantized() ? std::optional{matrix_rescale(op, in, out[0])} : std::nullopt;
  const auto run = [product, rescale, a = in[0], b = in[1], type = out[0].data_type](const Call& call) {
    auto* scratch = reinterpret_cast<std::int32_t*>(call.scratch);
    product.run<std::uint64_t>(
        call.limits, centered(a, call.inputs[0], scratch),
        centered(b, call.inputs[1], scratch + a.shape.count()), [&](Index at, std::uint64_t total) {
          auto sum = static_cast<std::int64_t>(total);
          if (rescale) sum = is_byte(type) || rescale->factor ? (*rescale)(wrap(sum)) : rescale->wide(sum);
          store_integer(type, call.outputs[0], at, sum);
        });
  };
  return {run, (in[0].shape.count() + in[1].shape.count()) * sizeof(std::int32_t)};
}

}  // namespace gannet::reference
