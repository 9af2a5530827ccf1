#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#pragma GCC visibility push(default)

namespace gannet {

using Index = std::int64_t;

/// A size that is fixed only when the network runs.
inline constexpr Index unknown = -1;

/// The sizes of a tensor's axes, outermost first. Any size, or the rank itself, may be unknown.
class Shape {
 public:
  static constexpr int max_rank = 8;
  static constexpr Index max_elements = (Index{1} << 31) - 1;

  /// The shape of a scalar.
  Shape() = default;

  Shape(std::initializer_list<Index> sizes) : Shape(std::span<const Index>{sizes}) {}

  explicit Shape(std::span<const Index> sizes);

  /// A shape of which nothing is known.
  static Shape any();

  bool has_rank() const { return has_rank_; }

  /// Whether the rank and every size are known.
  bool is_known() const;

  int rank() const { return rank_; }

  Index operator[](int axis) const { return sizes_[axis]; }

  Index& operator[](int axis) { return sizes_[axis]; }

  Index back() const { return sizes_[rank_ - 1]; }

  const Index* begin() const { return sizes_.data(); }

  const Index* end() const { return sizes_.data() + rank_; }

  void push_back(Index size);

  /// The number of elements in axes [first, last), or `unknown`. Throws above `max_elements`.
  Index count(int first, int last) const;

  Index count() const { return has_rank_ ? count(0, rank_) : unknown; }

  /// Whether one tensor could have both shapes.
  bool agrees_with(const Shape& other) const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<Index, max_rank> sizes_{};
  int rank_ = 0;
  bool has_rank_ = true;
};

/// "[1,?,3]", or "[...]" for an unknown rank.
std::string to_string(const Shape& shape);

}  // namespace gannet

#pragma GCC visibility pop
