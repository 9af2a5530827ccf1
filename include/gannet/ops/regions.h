// The parts of region-proposal detectors. All are in float. A box is (x1, y1, x2, y2). `images` gives the
// batch entry of each box, and an image's size is (height, width).
#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Resamples each box to a fixed size. Inputs: features [N, H, W, C], boxes [R, 4], images [R].
struct RoiPool {
  static constexpr std::string_view name = "RoiPool";
  static constexpr Signature signature{.required_inputs = 3};

  /// The largest element of each bin, or else the average of bilinear samples in it ("ROI align").
  bool takes_max = false;
  int height = 1, width = 1;
  /// Units of a box for each feature.
  float y_stride = 1, x_stride = 1;
  /// Samples in each bin. Zero means about one for each feature.
  int y_samples = 0, x_samples = 0;
  Layout layout = Layout::ChannelsLast;

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Moves and scales each box once for each class, and clips it to its image.
/// Inputs: boxes [R, 4], (dx, dy, log dw, log dh) as [R, classes * 4], images [R], image sizes [N, 2].
struct BoxTransform {
  static constexpr std::string_view name = "BoxTransform";
  static constexpr Signature signature{.required_inputs = 4};

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Non-maximum suppression within each image and class. Class 0 is the background.
/// Inputs: scores [R, classes], boxes [R, classes * 4], images [R].
/// Results, by image, class and falling score, with zeros past the count: scores, boxes, classes, images,
/// and the count [1].
struct BoxSuppression {
  static constexpr std::string_view name = "BoxSuppression";
  static constexpr Signature signature{.required_inputs = 3};

  /// What an overlap does to a score: zero it, scale it by 1 - overlap, or by exp(-overlap^2 / sigma).
  enum class Kind : std::uint8_t { Hard, Linear, Gaussian };
  Kind kind = Kind::Hard;
  /// A box needs more than the first to be considered, and is dropped when it falls below the second.
  float score_threshold = 0, drop_threshold = 0;
  float overlap_threshold = 0.5F, sigma = 1;
  /// For each image. Negative means no limit.
  int max_detections = -1;

  static std::size_t results() { return 5; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Transforms an anchor at each position, and keeps the best boxes that do not overlap.
/// Inputs: scores [N, H, W, A], deltas [N, H, W, A * 4], anchors [A, 4], image sizes [N, 2].
/// Results, by image and falling score, with zeros past the count: scores, boxes, images, and the count [1].
struct BoxProposals {
  static constexpr std::string_view name = "BoxProposals";
  static constexpr Signature signature{.required_inputs = 4};

  float y_stride = 1, x_stride = 1;
  /// Limits for each image, before and after suppression. Zero or less means none.
  int max_candidates = 0, max_proposals = 0;
  float overlap_threshold = 0.5F;
  float min_size = 0;

  static std::size_t results() { return 4; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Finds each heatmap's peak, refined by a quadratic fit. Inputs: heatmaps [R, S, S, K], boxes [R, 4].
/// Results: scores [R, K], and (x, y) as [R, K, 2].
struct HeatmapPeaks {
  static constexpr std::string_view name = "HeatmapPeaks";
  static constexpr Signature signature{.required_inputs = 2};

  static std::size_t results() { return 2; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Non-maximum suppression that only picks. Inputs: boxes [N, R, 4], by any two opposite corners; scores
/// [N, classes, R]; the most to pick for each class; the overlap above which a box is dropped; the score that
/// it must exceed; and optionally sigma, to scale the scores that are left by exp(-overlap^2 / (2 sigma)).
/// Results, with zeros past the count: int64 (image, class, box) triples, their scores, and the count [1].
struct PickBoxes {
  static constexpr std::string_view name = "PickBoxes";
  static constexpr Signature signature{.required_inputs = 5, .optional_inputs = 1, .shape_inputs = 0b100};

  /// An overlap equal to the threshold drops a box too.
  bool drops_at_threshold = false;

  static std::size_t results() { return 3; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
