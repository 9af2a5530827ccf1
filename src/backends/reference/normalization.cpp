// Operators that scale each row by a function of the row.
#include <numeric>

#include "backends/common/normalizing.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// Calls `function(row, result row)` along the last axis.
template <class T, class Function>
Task rows_task(const Shape& shape, Function function) {
  return {[function, count = shape.count(), depth = shape.back()](const Call& call) {
    for (Index first = 0; first < count; first += depth)
      function(std::span<const T>(call.in<T>(0) + first, depth), call.out<T>() + first);
  }};
}

void softmax_row(const Softmax& op, std::span<const float> row, float* out) {
  const float largest = *std::ranges::max_element(row);
  const auto exponent = [&](float x) { return double{(x - largest) * op.beta}; };
  double sum = 0;
  for (const float x : row) sum += std::exp(exponent(x));
  for (const float x : row)
    *out++ = static_cast<float>(op.logarithm ? exponent(x) - std::log(sum) : std::exp(exponent(x)) / sum);
}

template <class T>
void softmax_row(const SoftmaxArithmetic& arithmetic, bool logarithm, std::span<const T> row, T* out) {
  const T largest = *std::ranges::max_element(row);
  std::int64_t sum = 0;
  for (const T x : row) sum += SoftmaxArithmetic::summand(arithmetic.exponential(largest - x));
  if (logarithm) {
    const std::int32_t log_of_sum = fixed_log(saturate<std::int32_t>(sum));
    for (const T x : row)
      *out++ = saturate<T>(arithmetic.logarithm(largest - x, log_of_sum) + std::numeric_limits<T>::max());
    return;
  }
  const Multiplier normalize = SoftmaxArithmetic::normalizer(sum);
  for (const T x : row)
    *out++ = saturate<T>(normalize(arithmetic.exponential(largest - x)) + std::numeric_limits<T>::min());
}

void softmax_row(const WideSoftmaxArithmetic& arithmetic, std::span<const std::int16_t> row,
                 std::int16_t* out) {
  const std::int16_t largest = *std::ranges::max_element(row);
  std::int64_t sum = 0;
  for (const std::int16_t x : row) sum += arithmetic.exponential(largest - x);
  const WideSoftmaxArithmetic::Share share{sum};
  for (const std::int16_t x : row)
    *out++ = saturate<std::int16_t>(share(arithmetic.exponential(largest - x)));
}

double sum_of_squares(std::span<const float> values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return sum;
}

template <class T>
void normalize_row(std::int32_t zero_point, std::span<const T> row, T* out) {
  std::int64_t squares = 0;
  for (const T x : row) squares += std::int64_t{x - zero_point} * (x - zero_point);
  const UnitLength scale{squares, data_type_of<T>()};
  for (const T x : row) *out++ = saturate<T>(scale(x - zero_point) + (std::is_signed_v<T> ? 0 : 128));
}

/// Taking a square back out of a running sum would lose the small ones beside it. So a window is summed in
/// two parts: `tails[i]` has the squares from `i` up to `split`, and `head` those from there on.
void response_norm_row(const ResponseNorm& op, std::span<const float> row, double* tails, float* out) {
  const auto square = [&](Index at) { return double{row[at]} * row[at]; };
  Index split = 0;
  Index last = 0;
  double head = 0;
  for (Index i = 0; i < std::ssize(row); ++i) {
    const Index first = std::max<Index>(i - op.radius, 0);
    for (; last < std::min(i + op.radius + 1, std::ssize(row)); ++last) head += square(last);
    if (first >= split) {
      split = last;
      head = 0;
      for (Index at = split - 1; at >= first; --at)
        tails[at] = square(at) + (at + 1 < split ? tails[at + 1] : 0);
    }
    out[i] = static_cast<float>(row[i] * std::pow(op.bias + op.alpha * (tails[first] + head), -op.beta));
  }
}

}  // namespace

Task task_for(const Softmax& op, const Operands& in, const ResultTypes& /*out*/) {
  if (!in[0].is_quantized())
    return rows_task<float>(in[0].shape,
                            [op](std::span<const float> row, float* out) { softmax_row(op, row, out); });
  if (in[0].data_type == DataType::Int16) {
    return rows_task<std::int16_t>(in[0].shape,
                                   [arithmetic = WideSoftmaxArithmetic{op, in[0]}](auto row, auto* out) {
                                     softmax_row(arithmetic, row, out);
                                   });
  }
  return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() {
    return rows_task<T>(in[0].shape,
                        [op, arithmetic = SoftmaxArithmetic{op, in[0]}](std::span<const T> row, T* out) {
                          softmax_row(arithmetic, op.logarithm, row, out);
                        });
  });
}

Task task_for(const LayerNorm& op, const Operands& in, const ResultTypes& /*out*/) {
  return {[op, count = in[0].shape.count(), depth = in[0].shape.back()](const Call& call) {
    const auto* gain = call.in<float>(1);
    const auto* bias = call.in<float>(2);
    for (Index first = 0; first < count; first += depth) {
      const std::span<const float> row(call.in<float>(0) + first, depth);
      const double mean =
          op.centers ? std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(depth) : 0;
      double squares = 0;
      for (const float x : row) squares += (x - mean) * (x - mean);
      const double spread = std::sqrt(squares / static_cast<double>(depth) + op.epsilon);
      for (Index i = 0; i < depth; ++i) {
        call.out<float>()[first + i] = static_cast<float>(
            (row[i] - mean) / spread * (gain != nullptr ? gain[i] : 1) + (bias != nullptr ? bias[i] : 0));
      }
    }
  }};
}

Task task_for(const L2Normalize& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  if (in[0].is_quantized()) {
    return with_type(ByteTypes{}, in[0].data_type, [&]<class T>() {
      return rows_task<T>(in[0].shape,
                          [zero = in[0].quantization.zero_point()](std::span<const T> row, T* out) {
                            normalize_row(zero, row, out);
                          });
    });
  }
  return rows_task<float>(in[0].shape, [](std::span<const float> row, float* out) {
    const double length = std::max(std::sqrt(sum_of_squares(row)), 1e-6);
    for (const float x : row) *out++ = static_cast<float>(x / length);
  });
}

Task task_for(const ResponseNorm& op, const Operands& in, const ResultTypes& /*out*/) {
  const Index depth = in[0].shape.back();
  const auto run = [op, depth, count = in[0].shape.count()](const Call& call) {
    for (Index first = 0; first < count; first += depth) {
      response_norm_row(op, std::span<const float>(call.in<float>(0) + first, depth),
                        reinterpret_cast<double*>(call.scratch), call.out<float>() + first);
    }
  };
  return {run, depth * sizeof(double)};
}

}  // namespace gannet::reference
