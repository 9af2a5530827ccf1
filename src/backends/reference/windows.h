#pragma once

#include <algorithm>

#include "core/buffer.h"
#include "gannet/ops/window.h"

namespace gannet::reference {

/// One output pixel, and the part of the input that its window covers.
class WindowAt {
 public:
  WindowAt(const Slides& slides, Index image, const std::array<Index, 3>& position, bool transposed)
      : slides_(slides), image_(image), position_(position), transposed_(transposed) {
    // A pool's window may be far larger than its image, so the taps on padding are not even counted off.
    for (int axis = 0; axis < Window::max_axes; ++axis) {
      const Slide& slide = slides[axis];
      const auto first_at = [&](Index place) {
        return std::clamp<Index>(divide_up(place - slide.position(position[axis], 0), slide.dilation), 0,
                                 slide.filter);
      };
      first_tap_[axis] = transposed ? 0 : first_at(0);
      last_tap_[axis] = transposed ? slide.filter : first_at(slide.input);
    }
  }

  /// Calls `visit(input pixel, tap)` for each tap that is not on padding. Both count in row-major order.
  template <class Visit>
  void for_each_tap(const Visit& visit) const {
    descend<0>(image_, 0, visit);
  }

  /// How many taps are on the image or its padding. It may be too many for an integer.
  double padded_taps() const {
    double taps = 1;
    for (int axis = 0; axis < Window::max_axes; ++axis) {
      const Slide& slide = slides_[axis];
      taps *= static_cast<double>(std::min(
          slide.filter,
          divide_up(slide.input + slide.after - slide.position(position_[axis], 0), slide.dilation)));
    }
    return taps;
  }

 private:
  template <int Axis, class Visit>
  void descend(Index pixel, Index tap, const Visit& visit) const {
    if constexpr (Axis == Window::max_axes) {
      visit(pixel, tap);
    } else {
      const Slide& slide = slides_[Axis];
      for (Index i = first_tap_[Axis]; i < last_tap_[Axis]; ++i) {
        Index at = slide.position(position_[Axis], i);
        if (transposed_) {
          const Index distance = position_[Axis] + slide.before - i * slide.dilation;
          at = distance % slide.stride == 0 ? distance / slide.stride : -1;
        }
        if (at >= 0 && at < slide.input)
          descend<Axis + 1>(pixel * slide.input + at, tap * slide.filter + i, visit);
      }
    }
  }

  const Slides& slides_;
  Index image_;
  std::array<Index, 3> position_;
  bool transposed_;
  std::array<Index, 3> first_tap_{}, last_tap_{};
};

/// Calls `visit(window)` for each output pixel of one image, in row-major order. In a `transposed`
/// convolution, strides spread the input out.
template <class Visit>
void for_each_window(const Slides& slides, Index image, const Visit& visit, bool transposed = false) {
  for (Index z = 0; z < slides[0].output; ++z) {
    for (Index y = 0; y < slides[1].output; ++y) {
      for (Index x = 0; x < slides[2].output; ++x) visit(WindowAt{slides, image, {z, y, x}, transposed});
    }
  }
}

}  // namespace gannet::reference
