#include "gannet/ops/detection.h"

#include "ops/rules.h"

namespace gannet {

void DetectionPostProcess::types(const Operands& in, Results out) const {
  require_float_or_quantized(in[0], "the boxes");
  require_float_or_quantized(in[1], "the scores");
  require_float_or_quantized(in[2], "the anchors");
  for (const std::size_t input : {0, 1, 2})
    require(in[input].data_type != DataType::Int16, "input {} cannot be int16", input);
  require(classes > 0 && max_detections >= 0 && classes_per_detection > 0 && detections_per_class > 0,
          "the numbers of classes and detections must be positive");
  require(overlap_threshold >= 0 && overlap_threshold <= 1, "the overlap threshold {} is outside [0, 1]",
          overlap_threshold);
  for (TensorType& result : out) result = {DataType::Float32};
}

Shapes DetectionPostProcess::shapes(const Operands& in) const {
  const Shape& boxes = in[0].shape;
  const Shape& scores = in[1].shape;
  require(boxes.agrees_with({unknown, unknown, unknown}) && (boxes[2] == unknown || boxes[2] >= 4),
          "the boxes must have shape [batch,anchors,4 or more], but have {}", boxes);
  require(scores.agrees_with({boxes[0], boxes[1], classes}) ||
              scores.agrees_with({boxes[0], boxes[1], Index{classes} + 1}),
          "scores {} do not suit boxes {} and {} classes", scores, boxes, classes);
  require(in[2].shape.agrees_with({boxes[1], 4}), "anchors {} do not suit boxes {}", in[2].shape, boxes);
  const Index detections = Index{max_detections} * classes_per_detection;
  return {{boxes[0], detections, 4}, {boxes[0], detections}, {boxes[0], detections}, {boxes[0]}};
}

}  // namespace gannet
