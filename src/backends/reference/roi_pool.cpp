// RoiPool and HeatmapPeaks: operators that read an image inside a box.
#include <cmath>

#include "backends/common/box.h"
#include "backends/common/pacer.h"
#include "backends/reference/tasks.h"

namespace gannet::reference {
namespace {

/// A box along one axis of the features, divided into bins.
struct Bins {
  Bins(const RoiPool& op, float from, float to, float stride, int count, int wanted_samples, Index size)
      : start(from * (1 / stride)), size(size) {
    float end = to * (1 / stride);
    require(start >= 0 && start <= end && end <= static_cast<float>(size),
            "a box from {} to {} is outside {} features", start, end, size);
    if (op.takes_max) {
      start = std::round(start);
      end = std::round(end) + 1;
    }
    step = std::max(end - start, 1.0F) / static_cast<float>(count);
    samples = wanted_samples > 0 ? wanted_samples : static_cast<int>(std::ceil(step));
  }

  float edge(Index bin) const { return step * static_cast<float>(bin) + start; }

  Index first(Index bin) const { return std::min(static_cast<Index>(std::floor(edge(bin))), size); }

  Index last(Index bin) const { return std::min(static_cast<Index>(std::ceil(edge(bin + 1))), size); }

  struct Point {
    Index low, high;
    float weight;
  };

  Point sample(Index bin, int number) const {
    const float spacing = step / static_cast<float>(samples);
    const float position = edge(bin) + spacing / 2 + spacing * static_cast<float>(number);
    const auto low = static_cast<Index>(position);
    return low >= size - 1 ? Point{size - 1, size - 1, 0}
                           : Point{low, low + 1, position - static_cast<float>(low)};
  }

  float start, step = 1;
  int samples = 1;
  Index size;
};

template <class At>
float largest_in_bin(const At& at, const Bins& rows, const Bins& columns, Index row, Index column) {
  std::optional<float> largest;
  for (Index y = rows.first(row); y < rows.last(row); ++y) {
    for (Index x = columns.first(column); x < columns.last(column); ++x) {
      if (!largest || at(y, x) > *largest || std::isnan(at(y, x))) largest = at(y, x);
    }
  }
  return largest.value_or(0);
}

template <class At>
float average_in_bin(const At& at, const Bins& rows, const Bins& columns, Index row, Index column) {
  float sum = 0;
  for (int i = 0; i < rows.samples; ++i) {
    for (int j = 0; j < columns.samples; ++j) {
      const Bins::Point y = rows.sample(row, i);
      const Bins::Point x = columns.sample(column, j);
      sum += std::lerp(std::lerp(at(y.low, x.low), at(y.low, x.high), x.weight),
                       std::lerp(at(y.high, x.low), at(y.high, x.high), x.weight), y.weight);
    }
  }
  return sum / static_cast<float>(rows.samples) / static_cast<float>(columns.samples);
}

struct Peak {
  float score, dx = 0, dy = 0;
};

/// The top of the quadratic through `at(dy, dx)` around a peak, at most 1.5 away along each axis.
template <class At>
Peak refine(const At& at) {
  const float center = at(0, 0);
  const float slope_x = (at(0, 1) - at(0, -1)) / 2;
  const float slope_y = (at(1, 0) - at(-1, 0)) / 2;
  const float xx = at(0, -1) - 2 * center + at(0, 1);
  const float yy = at(-1, 0) - 2 * center + at(1, 0);
  const float xy = (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / 4;
  const float determinant = xx * yy - xy * xy;
  if (std::abs(determinant) < 1e-5F + 1e-5F * xx * yy) return {center};
  float dx = (xy * slope_y - yy * slope_x) / determinant;
  float dy = (xy * slope_x - xx * slope_y) / determinant;
  const float shrink = 1.5F / std::max({std::abs(dx), std::abs(dy), 1.5F});
  dx *= shrink;
  dy *= shrink;
  return {center + slope_x * dx + slope_y * dy + (xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy) / 2, dx,
          dy};
}

}  // namespace

Task task_for(const RoiPool& op, const Operands& in, const ResultTypes& out) {
  return {[op, shape = in[0].shape, boxes = out[0].shape[0]](const Call& call) {
    auto* result = call.out<float>();
    Pacer pacer{call.limits};
    for (Index i = 0; i < boxes; ++i) {
      const Box& box = call.in<Box>(1)[i];
      const float* image =
          call.in<float>(0) + image_of(call.in<std::int32_t>(2)[i], shape[0]) * shape.count(1, 4);
      const Bins rows{op, box.y1, box.y2, op.y_stride, op.height, op.y_samples, shape[1]};
      const Bins columns{op, box.x1, box.x2, op.x_stride, op.width, op.x_samples, shape[2]};
      for (Index bin = 0; bin < Index{op.height} * op.width; ++bin) {
        for (Index channel = 0; channel < shape[3]; ++channel) {
          pacer.count(Index{rows.samples} * columns.samples);
          const auto at = [&](Index y, Index x) { return image[(y * shape[2] + x) * shape[3] + channel]; };
          *result++ = op.takes_max ? largest_in_bin(at, rows, columns, bin / op.width, bin % op.width)
                                   : average_in_bin(at, rows, columns, bin / op.width, bin % op.width);
        }
      }
    }
  }};
}

Task task_for(const HeatmapPeaks& /*op*/, const Operands& in, const ResultTypes& out) {
  return {[size = in[0].shape[1], points = in[0].shape[3], count = out[0].shape.count()](const Call& call) {
    for (Index i = 0; i < count; ++i) {
      const float* map = call.in<float>(0) + i / points * size * size * points + i % points;
      Index best = 0;
      for (Index pixel = 1; pixel < size * size; ++pixel)
        best = map[pixel * points] > map[best * points] ? pixel : best;
      const Index y = best / size;
      const Index x = best % size;
      const auto mirrored = [&](Index at) { return at < size ? std::abs(at) : size - 2; };
      const Peak peak = refine(
          [&](Index dy, Index dx) { return map[(mirrored(y + dy) * size + mirrored(x + dx)) * points]; });
      const auto share = [&](Index at, float offset) {
        return (static_cast<float>(at) + offset + 0.5F) / static_cast<float>(size);
      };
      const Box& box = call.in<Box>(1)[i / points].checked();
      call.out<float>(0)[i] = peak.score;
      call.out<float>(1)[2 * i] = share(x, peak.dx) * box.width() + box.x1;
      call.out<float>(1)[2 * i + 1] = share(y, peak.dy) * box.height() + box.y1;
    }
  }};
}

}  // namespace gannet::reference
