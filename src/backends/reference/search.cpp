// Operators that sort, search, hash or draw.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "backends/common/pacer.h"
#include "backends/reference/fingerprint.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {
namespace {

/// NaN ranks above everything, which keeps the order strict.
template <class T>
std::weak_ordering compare(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  return (a > b) <=> (a < b);
}

using CompareSlices = std::weak_ordering (*)(const std::byte* data, Index width, Index a, Index b);

void find_unique(const Unique& op, const Call& call, Index count, Index width, CompareSlices compare_slices) {
  auto* order = reinterpret_cast<Index*>(call.scratch);
  auto* firsts = call.out<Index>(0);
  auto* counts = call.out<Index>(1);
  auto* groups = call.out<Index>(2);
  const auto sign = [&](Index a, Index b) { return compare_slices(call.inputs[0], width, a, b); };
  std::iota(order, order + count, 0);
  std::sort(order, order + count,
            [&](Index a, Index b) { return std::is_eq(sign(a, b)) ? a < b : std::is_lt(sign(a, b)); });
  std::fill_n(firsts, count, 0);
  std::fill_n(counts, count, 0);
  // Each slice's group is first named by its first member, and then by that one's place among the firsts.
  Index found = 0;
  for (Index i = 0; i < count; ++i) {
    if (i == 0 || std::is_neq(sign(order[i - 1], order[i]))) firsts[found++] = order[i];
    groups[order[i]] = firsts[found - 1];
  }
  if (!op.sorts) std::sort(firsts, firsts + found);
  for (Index i = 0; i < found; ++i) order[firsts[i]] = i;
  for (Index i = 0; i < count; ++i) ++counts[groups[i] = order[groups[i]]];
  *call.out<Index>(3) = found;
}

}  // namespace

Task task_for(const Unique& op, const Operands& in, const ResultTypes& /*out*/) {
  const CompareSlices compare_slices =
      with_type(NumberTypes{}, in[0].data_type, []<class T>() -> CompareSlices {
        return [](const std::byte* data, Index width, Index a, Index b) {
          const auto* first = reinterpret_cast<const T*>(data) + a * width;
          const auto* second = reinterpret_cast<const T*>(data) + b * width;
          return std::lexicographical_compare_three_way(first, first + width, second, second + width,
                                                        compare<T>);
        };
      });
  const Shape& shape = in[0].shape;
  return {[=, count = shape[0], width = shape.count(1, shape.rank())](const Call& call) {
            find_unique(op, call, count, width, compare_slices);
          },
          shape[0] * sizeof(Index)};
}

Task task_for(const Locate& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return {[shape = in[0].shape, strides = dense_strides(in[0].shape)](const Call& call) {
    auto* result = call.out<Index>();
    for (Index at = 0, count = shape.count(); at < count; ++at) {
      if (call.inputs[0][at] == std::byte{0}) continue;
      for (int axis = 0; axis < shape.rank(); ++axis) *result++ = at / strides[axis] % shape[axis];
    }
  }};
}

Task task_for(const TopK& op, const Operands& in, const ResultTypes& out) {
  const Index depth = in[0].shape.back();
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> Task {
    const auto run = [op, depth, k = out[0].shape.back(),
                      rows = in[0].shape.count() / depth](const Call& call) {
      auto* order = reinterpret_cast<std::int32_t*>(call.scratch);
      for (Index row = 0; row < rows; ++row) {
        const T* values = call.in<T>(0) + row * depth;
        std::iota(order, order + depth, 0);
        std::partial_sort(order, order + k, order + depth, [&](std::int32_t a, std::int32_t b) {
          const std::weak_ordering sign =
              op.largest ? compare(values[b], values[a]) : compare(values[a], values[b]);
          return std::is_eq(sign) ? a < b : std::is_lt(sign);
        });
        std::transform(order, order + k, call.out<T>(0) + row * k, [&](std::int32_t i) { return values[i]; });
        std::copy_n(order, k, call.out<std::int32_t>(1) + row * k);
      }
    };
    return {run, depth * sizeof(std::int32_t)};
  });
}

Task task_for(const Find& /*op*/, const Operands& in, const ResultTypes& /*out*/) {
  return {[count = in[0].shape.count(), key_count = in[1].shape[0]](const Call& call) {
    const std::span<const std::int32_t> keys(call.in<std::int32_t>(1), key_count);
    for (Index i = 0; i < count; ++i) {
      const std::int32_t value = call.in<std::int32_t>(0)[i];
      const auto found = std::ranges::lower_bound(keys, value);
      const bool is_there = found != keys.end() && *found == value;
      call.out<std::int32_t>(0)[i] = is_there ? static_cast<std::int32_t>(found - keys.begin()) : 0;
      call.out<bool>(1)[i] = is_there;
    }
  }};
}

Task task_for(const HashProjection& op, const Operands& in, const ResultTypes& /*out*/) {
  const Index rows = in[1].shape[0];
  const std::size_t row_bytes = rows > 0 ? in[1].bytes() / rows : 0;
  const auto run = [=, functions = in[0].shape[0], bits = in[0].shape[1]](const Call& call) {
    const auto* weights = call.in<float>(2);
    Pacer pacer{call.limits};
    const auto bit_of = [&](float seed) -> std::uint32_t {
      double score = 0;
      std::memcpy(call.scratch, &seed, sizeof seed);
      for (Index row = 0; row < rows; ++row) {
        std::copy_n(call.inputs[1] + row * row_bytes, row_bytes, call.scratch + sizeof seed);
        const auto hash = static_cast<std::int64_t>(fingerprint({call.scratch, sizeof seed + row_bytes}));
        score += static_cast<double>(hash) * (weights != nullptr ? weights[row] : 1);
      }
      pacer.count(rows * static_cast<Index>(1 + row_bytes));
      return score > 0 ? 1 : 0;
    };
    auto* result = call.out<std::uint32_t>();
    for (Index function = 0; function < functions; ++function) {
      std::uint64_t signature = op.kind == HashProjection::Kind::OffsetSignatures ? function : 0;
      for (const float seed : std::span<const float>(call.in<float>(0) + function * bits, bits)) {
        signature = 2 * signature + bit_of(seed);
        if (op.kind == HashProjection::Kind::Bits) *result++ = signature % 2;
      }
      if (op.kind != HashProjection::Kind::Bits) *result++ = static_cast<std::uint32_t>(signature);
    }
  };
  return {run, sizeof(float) + row_bytes};
}

Task task_for(const Multinomial& op, const Operands& in, const ResultTypes& /*out*/) {
  const Index classes = in[0].shape[1];
  const auto run = [op, classes, batch = in[0].shape[0]](const Call& call) {
    const auto* seeds = call.in<std::uint32_t>(1);
    const std::uint64_t seed = std::uint64_t{seeds[0]} << 32 | seeds[1];
    std::mt19937_64 random{seed != 0 ? seed : std::random_device{}()};
    auto* totals = reinterpret_cast<double*>(call.scratch);
    auto* result = call.out<std::int32_t>();
    for (Index row = 0; row < batch; ++row) {
      const std::span<const float> logits(call.in<float>(0) + row * classes, classes);
      double largest = -HUGE_VAL;
      for (const float logit : logits)
        largest = std::isfinite(logit) ? std::max<double>(largest, logit) : largest;
      double total = 0;
      std::ranges::transform(logits, totals, [&](float logit) {
        return total += std::isfinite(logit) ? std::exp(logit - largest) : 0;
      });
      for (int sample = 0; sample < op.samples; ++sample) {
        const double target = static_cast<double>(random() >> 11) * 0x1p-53 * total;
        *result++ =
            static_cast<std::int32_t>(std::upper_bound(totals, totals + classes - 1, target) - totals);
      }
    }
  };
  return {run, classes * sizeof(double)};
}

}  // namespace gannet::reference
