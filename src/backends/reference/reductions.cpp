// Reduce and ArgReduce.
#include "backends/common/arithmetic.h"
#include "backends/common/strided.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet::reference {
namespace {

/// Folds the input's elements into one accumulator for each result element, in row-major order.
template <class T, class Total, class Fold, class Finish>
Task fold_task(const Operands& in, Total start, Fold fold, Finish finish) {
  const Shape& shape = in[0].shape;
  const Shape kept = Reduce::kept_shape(in);
  const Walk<2> walk{shape, {dense_strides(shape), broadcast_strides(kept, kept.rank())}};
  const auto run = [=, count = kept.count()](const Call& call) {
    auto* totals = reinterpret_cast<Total*>(call.scratch);
    std::fill_n(totals, count, start);
    walk.for_each([&](const auto& at) { totals[at[1]] = fold(totals[at[1]], call.in<T>(0)[at[0]]); });
    for (Index i = 0; i < count; ++i) call.out<T>()[i] = static_cast<T>(finish(totals[i]));
  };
  return {run, kept.count() * sizeof(Total)};
}

template <class T>
Task extreme_task(bool largest, const Operands& in) {
  using Limits = std::numeric_limits<T>;
  const T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  const auto fold = [largest](T best, T x) {
    return (largest ? x > best : x < best) || std::isnan(x) ? x : best;
  };
  return fold_task<T>(in, largest ? bottom : top, fold, std::identity{});
}

template <class T>
Task sum_task(Reduce::Kind kind, const Operands& in, const TensorType& result) {
  const Index count = in[0].shape.count() / result.shape.count();
  const bool mean = kind == Reduce::Kind::Mean;
  if constexpr (std::is_same_v<T, float>) {
    return fold_task<T>(in, 0.0, std::plus<double>{},
                        [=](double sum) { return mean ? sum / static_cast<double>(count) : sum; });
  } else {
    const auto add = [](std::int64_t sum, std::int64_t x) {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + static_cast<std::uint64_t>(x));
    };
    if (!result.is_quantized()) {
      return fold_task<T>(in, std::int64_t{0}, add,
                          [=](std::int64_t sum) { return mean && count > 0 ? sum / count : sum; });
    }
    const Rescale rescale = reduction_rescale(kind, count, in[0], result);
    return fold_task<T>(in, -count * in[0].quantization.zero_point(), add,
                        [rescale](std::int64_t sum) { return rescale(wrap(sum)); });
  }
}

}  // namespace

Task task_for(const Reduce& op, const Operands& in, const ResultTypes& out) {
  if (op.kind == Reduce::Kind::Product)
    return fold_task<float>(in, 1.0, std::multiplies<double>{}, std::identity{});
  if (in[0].data_type == DataType::Bool) {
    const bool any = op.kind == Reduce::Kind::Max;
    return fold_task<std::uint8_t>(
        in, !any, [any](bool a, bool b) { return any ? a || b : a && b; }, std::identity{});
  }
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() {
    if (op.kind == Reduce::Kind::Mean || op.kind == Reduce::Kind::Sum)
      return sum_task<T>(op.kind, in, out[0]);
    return extreme_task<T>(op.kind == Reduce::Kind::Max, in);
  });
}

Task task_for(const ArgReduce& op, const Operands& in, const ResultTypes& out) {
  const Shape& shape = in[0].shape;
  const int axis = single_axis(in, 1, shape.rank());
  const Index inner = shape.count(axis + 1, shape.rank());
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> Task {
    return {[op, inner, size = shape[axis], count = out[0].shape.count()](const Call& call) {
      for (Index i = 0; i < count; ++i) {
        const T* line = call.in<T>(0) + i / inner * size * inner + i % inner;
        Index best = 0;
        for (Index at = 1; at < size; ++at) {
          if (op.largest ? line[at * inner] > line[best * inner] : line[at * inner] < line[best * inner])
            best = at;
        }
        if (op.index_type == DataType::Int64) {
          call.out<std::int64_t>()[i] = best;
        } else {
          call.out<std::int32_t>()[i] = static_cast<std::int32_t>(best);
        }
      }
    }};
  });
}

}  // namespace gannet::reference
