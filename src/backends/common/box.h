#pragma once

#include <algorithm>

#include "core/require.h"

namespace gannet {

struct Box {
  float x1, y1, x2, y2;

  float width() const { return x2 - x1; }

  float height() const { return y2 - y1; }

  float area() const { return width() * height(); }

  const Box& checked() const {
    require(x1 <= x2 && y1 <= y2, "box ({}, {}, {}, {}) ends before it starts", x1, y1, x2, y2);
    return *this;
  }
};

/// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float common = std::max(std::min(a.x2, b.x2) - std::max(a.x1, b.x1), 0.0F) *
                       std::max(std::min(a.y2, b.y2) - std::max(a.y1, b.y1), 0.0F);
  return common / (a.area() + b.area() - common);
}

inline Index image_of(std::int32_t index, Index batch) {
  require(index >= 0 && index < batch, "a box is of image {}, but there are {}", index, batch);
  return index;
}

}  // namespace gannet
