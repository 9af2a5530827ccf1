// TopK, Find, HashProjection and Multinomial.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "backends/reference/fingerprint.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"

namespace gannet::reference {

Task task_for(const TopK& /*op*/, const Operands& in, const ResultTypes& out) {
  const Index depth = in[0].shape.back();
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> Task {
    const auto run = [depth, k = out[0].shape.back(), rows = in[0].shape.count() / depth](const Call& call) {
      auto* order = reinterpret_cast<std::int32_t*>(call.scratch);
      for (Index row = 0; row < rows; ++row) {
        const T* values = call.in<T>(0) + row * depth;
        // NaN ranks above everything, which keeps the order strict.
        const auto rank = [&](std::int32_t i) {
          return std::tuple{std::isnan(values[i]), std::isnan(values[i]) ? T{} : values[i], -i};
        };
        std::iota(order, order + depth, 0);
        std::partial_sort(order, order + k, order + depth,
                          [&](std::int32_t a, std::int32_t b) { return rank(a) > rank(b); });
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
    const auto bit_of = [&](float seed) -> std::uint32_t {
      double score = 0;
      std::memcpy(call.scratch, &seed, sizeof seed);
      for (Index row = 0; row < rows; ++row) {
        std::copy_n(call.inputs[1] + row * row_bytes, row_bytes, call.scratch + sizeof seed);
        const auto hash = static_cast<std::int64_t>(fingerprint({call.scratch, sizeof seed + row_bytes}));
        score += static_cast<double>(hash) * (weights != nullptr ? weights[row] : 1);
      }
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
