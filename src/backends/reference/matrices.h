// One row of a weight matrix times a vector, for the recurrent kernels.
#pragma once

#include <optional>

#include "backends/common/hybrid.h"
#include "backends/common/recurrence.h"

namespace gannet::reference {

/// Input `index` of a float cell, which may be absent.
class RealMatrix {
 public:
  RealMatrix() = default;

  RealMatrix(const Operands& in, std::size_t index, bool asymmetric_inputs)
      : index_(index),
        weights_(RealVector::of(in, index)),
        depth_(in.has(index) ? in[index].shape[1] : 0),
        asymmetric_inputs_(asymmetric_inputs) {}

  /// Adds rows [first, first + count) times `vector` to `sums`.
  void multiply_add(const Call& call, const float* vector, float* sums, Index count, Index first = 0) const {
    if (!weights_.is_int8) {
      const float* row = call.in<float>(index_) + first * depth_;
      for (Index i = 0; i < count; ++i, row += depth_) {
        double sum = 0;
        for (Index k = 0; k < depth_; ++k) sum += double{row[k]} * vector[k];
        sums[i] += static_cast<float>(sum);
      }
      return;
    }
    const DynamicQuantization grid{std::span<const float>(vector, depth_), asymmetric_inputs_};
    const std::int8_t* row = call.in<std::int8_t>(index_) + first * depth_;
    for (Index i = 0; i < count; ++i, row += depth_) {
      std::int64_t sum = 0;
      for (Index k = 0; k < depth_; ++k) sum += std::int64_t{row[k]} * grid.steps(vector[k]);
      sums[i] += static_cast<float>(sum) * (grid.scale() * weights_.scale);
    }
  }

 private:
  std::size_t index_ = 0;
  RealVector weights_;
  Index depth_ = 0;
  bool asymmetric_inputs_ = false;
};

/// The sum of products of stored values less their zero points.
template <class T>
std::int64_t centered_dot(const T* a, std::int32_t a_zero, const T* b, std::int32_t b_zero, Index count) {
  std::int64_t sum = 0;
  for (Index k = 0; k < count; ++k) sum += std::int64_t{a[k] - a_zero} * (b[k] - b_zero);
  return sum;
}

/// Sets `sums` to elements [first, first + count) of an optional bias.
inline void start_from_bias(const Call& call, std::size_t index, float* sums, Index count, Index first = 0) {
  const auto* bias = call.in<float>(index);
  bias != nullptr ? std::copy_n(bias + first, count, sums) : std::fill_n(sums, count, 0.0F);
}

}  // namespace gannet::reference
