#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "gannet/shape.h"

namespace gannet {

/// The distance between neighbours along each axis, in elements.
using Strides = std::array<Index, Shape::max_rank>;

Strides dense_strides(const Shape& shape);

/// Strides that read a dense `shape` as if it were broadcast to `rank` axes.
Strides broadcast_strides(const Shape& shape, int rank);

/// Visits every position of a shape in row-major order, tracking an offset in each of `N` tensors.
/// Axes that are contiguous in all of them are merged, and the last one is left to the caller as a run.
template <std::size_t N>
class Walk {
 public:
  using Offsets = std::array<Index, N>;

  Walk(const Shape& shape, const std::array<Strides, N>& strides) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == 1) continue;
      Axis next{shape[axis], {}};
      bool continues = !outer_.empty();
      for (std::size_t i = 0; i < N; ++i) {
        next.steps[i] = strides[i][axis];
        continues = continues && outer_.back().steps[i] == next.size * next.steps[i];
      }
      if (continues) {
        next.size *= outer_.back().size;
        outer_.pop_back();
      }
      outer_.push_back(next);
    }
    if (outer_.empty()) return;
    run_ = outer_.back();
    outer_.pop_back();
  }

  Index run_length() const { return run_.size; }

  const Offsets& run_steps() const { return run_.steps; }

  /// Calls `visit(offsets)` at the start of each run.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    descend(0, Offsets{}, visit);
  }

  /// Calls `visit(offsets)` at each position.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_run([&](const Offsets& start) { along(run_, start, visit); });
  }

 private:
  struct Axis {
    Index size = 1;
    Offsets steps{};
  };

  template <class Visit>
  static void along(const Axis axis, Offsets offsets, const Visit& visit) {
    for (Index at = 0; at < axis.size; ++at) {
      visit(offsets);
      for (std::size_t i = 0; i < N; ++i) offsets[i] += axis.steps[i];
    }
  }

  template <class Visit>
  void descend(std::size_t depth, const Offsets& start, const Visit& visit) const {
    if (depth == outer_.size()) {
      visit(start);
    } else if (depth + 1 == outer_.size()) {
      along(outer_[depth], start, visit);
    } else {
      along(outer_[depth], start, [&](const Offsets& inner) { descend(depth + 1, inner, visit); });
    }
  }

  std::vector<Axis> outer_;
  Axis run_;
};

/// Walks two broadcast inputs and their dense result, in that order.
Walk<3> broadcast_walk(const Shape& a, const Shape& b, const Shape& result);

/// Walks the starts of the two matrices behind each matrix of their product.
Walk<2> matrix_pairs(const Shape& a, const Shape& b, const Shape& result);

/// Copies a block of elements from one strided tensor to another.
class StridedCopy {
 public:
  struct Side {
    Strides strides{};
    Index offset = 0;
  };

  StridedCopy(const Shape& block, std::size_t element_size, const Side& from, const Side& to);

  void operator()(const std::byte* from, std::byte* to) const;

 private:
  Walk<2> walk_;
  Index element_size_;
  Index from_offset_;
  Index to_offset_;
  bool is_empty_;
};

}  // namespace gannet
