#pragma once

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

/// The last stage of an SSD detector: decodes boxes and suppresses those that overlap.
/// Inputs: box encodings [N, A, 4 or more], scores [N, A, classes], anchors [A, 4], all as (y, x, h, w).
/// Each is float or 8-bit. A score column beyond `classes` is the background, and comes first.
/// Results, in float32 and zero past the count: corners [N, D, 4], classes [N, D], scores [N, D], count [N],
/// where D is `max_detections * classes_per_detection`.
struct DetectionPostProcess {
  static constexpr std::string_view name = "DetectionPostProcess";
  static constexpr Signature signature{.required_inputs = 3};

  int classes = 1;
  int max_detections = 10;
  int classes_per_detection = 1;
  /// Suppress within each class, and not once by each box's best score.
  bool per_class = false;
  int detections_per_class = 100;
  float score_threshold = 0;
  float overlap_threshold = 0.5F;
  float y_scale = 1, x_scale = 1, height_scale = 1, width_scale = 1;

  static std::size_t results() { return 4; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
