#include "backends/common/detection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "backends/common/box.h"
#include "backends/common/pacer.h"
#include "core/quantization.h"

namespace gannet {
namespace {

struct Detection {
  /// With y before x, which is all the same to an overlap.
  Box box;
  float score;
  std::int32_t label;
  std::int32_t anchor;
};

/// An anchor and its score as one number, which is larger for a higher score, and then for an earlier anchor.
std::uint64_t rank_of(float score, std::int32_t anchor) {
  const auto bits = std::bit_cast<std::uint32_t>(score + 0.0F);
  return std::uint64_t{score < 0 ? ~bits : bits | 1U << 31} << 32 | ~static_cast<std::uint32_t>(anchor);
}

/// Reads the real values of a float or 8-bit tensor.
class RealReader {
 public:
  explicit RealReader(const TensorType& type)
      : is_float_(type.data_type == DataType::Float32), flip_(type.data_type == DataType::Int8 ? 0x80 : 0) {
    if (is_float_) return;
    const Bounds bounds = bounds_of(type.data_type);
    for (std::int32_t stored = bounds.min; stored <= bounds.max; ++stored) {
      table_[static_cast<std::uint8_t>(stored)] =
          dequantize(stored, type.quantization.scale(), type.quantization.zero_point());
    }
  }

  float operator()(const std::byte* data, Index index) const {
    return is_float_ ? reinterpret_cast<const float*>(data)[index]
                     : table_[static_cast<std::uint8_t>(data[index])];
  }

  float largest(const std::byte* data, Index first, Index count) const {
    if (is_float_) {
      const float* values = reinterpret_cast<const float*>(data) + first;
      return *std::max_element(values, values + count);
    }
    std::uint8_t top = 0;
    for (Index i = 0; i < count; ++i)
      top = std::max<std::uint8_t>(top, static_cast<std::uint8_t>(data[first + i]) ^ flip_);
    return table_[top ^ flip_];
  }

 private:
  bool is_float_;
  /// Puts stored bytes in the order of their values.
  std::uint8_t flip_;
  std::array<float, 256> table_{};
};

class Detector {
 public:
  Detector(const DetectionPostProcess& op, const Operands& in)
      : op_(op),
        read_{RealReader{in[0]}, RealReader{in[1]}, RealReader{in[2]}},
        batch_(in[0].shape[0]),
        image_bytes_{static_cast<Index>(in[0].bytes()) / batch_, static_cast<Index>(in[1].bytes()) / batch_},
        anchors_(static_cast<std::int32_t>(in[0].shape[1])),
        encoding_size_(in[0].shape[2]),
        score_columns_(in[1].shape[2]) {}

  /// Room for the rank of every anchor, for the best boxes so far and those of one class, and for one box's
  /// labels.
  std::size_t scratch_bytes() const {
    return anchors_ * sizeof(std::uint64_t) + most_boxes() * sizeof(Detection) +
           op_.classes * sizeof(std::int32_t);
  }

  void operator()(const Call& call) const {
    const Index rows = Index{op_.max_detections} * op_.classes_per_detection;
    Pacer pacer{call.limits};
    for (Index image = 0; image < batch_; ++image) {
      const std::array inputs{call.inputs[0] + image * image_bytes_[0],
                              call.inputs[1] + image * image_bytes_[1], call.inputs[2]};
      const auto part = [&](std::size_t result, Index floats) {
        return reinterpret_cast<std::byte*>(call.out<float>(result) + image * floats);
      };
      const std::array outputs{part(0, 4 * rows), part(1, rows), part(2, rows), part(3, 1)};
      detect({inputs, outputs, call.scratch, call.threads, call.limits}, pacer, rows);
    }
  }

 private:
  Index most_boxes() const { return Index{2} * op_.max_detections; }

  void detect(const Call& call, Pacer& pacer, Index rows) const {
    std::fill_n(call.out<Box>(0), rows, Box{});
    std::fill_n(call.out<float>(1), rows, 0.0F);
    std::fill_n(call.out<float>(2), rows, 0.0F);
    auto* detections = reinterpret_cast<Detection*>(call.scratch + anchors_ * sizeof(std::uint64_t));
    *call.out<float>(3) = static_cast<float>(op_.per_class ? detect_per_class(call, pacer, detections)
                                                           : detect_once(call, pacer, detections));
  }

  float score(const Call& call, Index anchor, std::int32_t label) const {
    return read_[1](call.inputs[1], (anchor + 1) * score_columns_ - op_.classes + label);
  }

  Box decode(const Call& call, Index anchor) const {
    const auto encoding = [&](Index i) {
      return double{read_[0](call.inputs[0], anchor * encoding_size_ + i)};
    };
    const auto prior = [&](Index i) { return double{read_[2](call.inputs[2], anchor * 4 + i)}; };
    const auto y = static_cast<float>(encoding(0) / op_.y_scale * prior(2) + prior(0));
    const auto x = static_cast<float>(encoding(1) / op_.x_scale * prior(3) + prior(1));
    const auto half_height = static_cast<float>(0.5 * std::exp(encoding(2) / op_.height_scale) * prior(2));
    const auto half_width = static_cast<float>(0.5 * std::exp(encoding(3) / op_.width_scale) * prior(3));
    return {y - half_height, x - half_width, y + half_height, x + half_width};
  }

  /// Ties keep the order in which they were found.
  static constexpr auto is_better = [](const Detection& a, const Detection& b) {
    return std::tuple{-a.score, a.label, a.anchor} < std::tuple{-b.score, b.label, b.anchor};
  };

  /// Leaves at `kept` the best boxes that overlap no better one, and returns their number.
  template <class Score>
  Index suppress(const Call& call, Pacer& pacer, std::int32_t label, Index limit, Detection* kept,
                 const Score& score_of) const {
    auto* const ranks = reinterpret_cast<std::uint64_t*>(call.scratch);
    std::uint64_t* last = ranks;
    for (std::int32_t anchor = 0; anchor < anchors_; ++anchor) {
      if (const float value = score_of(anchor); value >= op_.score_threshold)
        *last++ = rank_of(value, anchor);
    }
    // Few candidates are ever looked at, so they are not sorted.
    std::make_heap(ranks, last);
    Index count = 0;
    while (last != ranks && count < limit) {
      std::pop_heap(ranks, last--);
      pacer.count(count);
      const auto anchor = static_cast<std::int32_t>(~*last);
      const Box box = decode(call, anchor);
      const auto hides = [&](const Detection& better) {
        return overlap(better.box, box) > op_.overlap_threshold;
      };
      if (std::none_of(kept, kept + count, hides)) kept[count++] = {box, score_of(anchor), label, anchor};
    }
    return count;
  }

  static void write(const Call& call, Index row, const Box& box, std::int32_t label, float score) {
    call.out<Box>(0)[row] = box;
    call.out<float>(1)[row] = static_cast<float>(label);
    call.out<float>(2)[row] = score;
  }

  Index detect_per_class(const Call& call, Pacer& pacer, Detection* best) const {
    Index count = 0;
    for (std::int32_t label = 0; label < op_.classes; ++label) {
      count += suppress(call, pacer, label, std::min(op_.detections_per_class, op_.max_detections),
                        best + count, [&](Index anchor) { return score(call, anchor, label); });
      std::sort(best, best + count, is_better);
      pacer.count(1 + count);
      count = std::min<Index>(count, op_.max_detections);
    }
    for (Index row = 0; row < count; ++row) write(call, row, best[row].box, best[row].label, best[row].score);
    return count;
  }

  Index detect_once(const Call& call, Pacer& pacer, Detection* best) const {
    const Index count = suppress(call, pacer, 0, op_.max_detections, best, [&](Index anchor) {
      return read_[1].largest(call.inputs[1], (anchor + 1) * score_columns_ - op_.classes, op_.classes);
    });
    auto* labels = reinterpret_cast<std::int32_t*>(best + most_boxes());
    const int reported = std::min(op_.classes_per_detection, op_.classes);
    for (Index i = 0; i < count; ++i) {
      const auto score_of = [&](std::int32_t label) { return score(call, best[i].anchor, label); };
      std::iota(labels, labels + op_.classes, 0);
      std::partial_sort(labels, labels + reported, labels + op_.classes,
                        [&](std::int32_t a, std::int32_t b) { return score_of(a) > score_of(b); });
      for (int place = 0; place < reported; ++place) {
        write(call, i * op_.classes_per_detection + place, best[i].box, labels[place],
              score_of(labels[place]));
      }
    }
    return count;
  }

  DetectionPostProcess op_;
  std::array<RealReader, 3> read_;
  Index batch_;
  std::array<Index, 2> image_bytes_;
  std::int32_t anchors_;
  Index encoding_size_;
  Index score_columns_;
};

}  // namespace

Task detection_task(const DetectionPostProcess& op, const Operands& in, const ResultTypes& /*out*/) {
  const Detector detector{op, in};
  return {detector, detector.scratch_bytes()};
}

}  // namespace gannet
