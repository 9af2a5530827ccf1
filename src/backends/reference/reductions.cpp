// Reduce and ArgReduce.
#include "backends/common/arithmetic.h"
#include "backends/common/strided.h"
#include "backends/reference/numbers.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet::reference {
namespace {

/// Folds the input's elements into one accumulator for each result element, in row-major order.
template <class T, class Total, class Fold, class Finish>
Task fold_task(const Operands& in, Total start, const Fold& fold, const Finish& finish) {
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
Task plain_fold_task(Reduce::Kind kind, const Operands& in, Index count) {
  using Total = Widest<T>;
  const bool multiplies = kind == Reduce::Kind::Product;
  const auto divisor = static_cast<Total>(kind == Reduce::Kind::Mean ? count : 1);
  return fold_task<T>(
      in, static_cast<Total>(multiplies ? 1 : 0),
      [multiplies](Total total, Total x) {
        return reference::combine(multiplies ? Binary::Kind::Mul : Binary::Kind::Add, total, x);
      },
      [divisor](Total total) { return std::is_integral_v<T> && divisor == 0 ? total : total / divisor; });
}

template <class T>
Task quantized_fold_task(Reduce::Kind kind, const Operands& in, const TensorType& result, Index count) {
  const std::int64_t zero = in[0].quantization.zero_point();
  if (kind != Reduce::Kind::Product) {
    return fold_task<T>(in, -count * zero, std::plus<std::int64_t>{},
                        [rescale = reduction_rescale(kind, count, in[0], result)](std::int64_t sum) {
                          return rescale(wrap(sum));
                        });
  }
  // Each factor takes an equal share of the rescaling, which keeps the running product in range.
  const Rescale share{
      in[0].quantization.scale() /
          std::pow(double{result.quantization.scale()}, 1 / static_cast<double>(std::max<Index>(count, 1))),
      result};
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::min();
  return fold_task<T>(
      in, none,
      [=](std::int64_t product, T x) -> std::int64_t {
        return product == none ? x - zero : share.multiplier.wide(product * (x - zero));
      },
      [=](std::int64_t product) {
        return product == none ? quantize(1, result.quantization.scale(), share.zero_point, share.bounds)
                               : share.wide(product);
      });
}

}  // namespace

Task task_for(const Reduce& op, const Operands& in, const ResultTypes& out) {
  const bool is_largest = op.kind == Reduce::Kind::Max;
  if (in[0].data_type == DataType::Bool) {
    return fold_task<std::uint8_t>(
        in, !is_largest, [is_largest](bool a, bool b) { return is_largest ? a || b : a && b; },
        std::identity{});
  }
  const Index count = in[0].shape.count() / out[0].shape.count();
  const bool is_extreme = is_largest || op.kind == Reduce::Kind::Min;
  if (in[0].is_quantized() && !is_extreme) {
    return with_type(SmallIntegerTypes{}, in[0].data_type,
                     [&]<class T>() { return quantized_fold_task<T>(op.kind, in, out[0], count); });
  }
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() {
    return is_extreme ? extreme_task<T>(is_largest, in) : plain_fold_task<T>(op.kind, in, count);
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
