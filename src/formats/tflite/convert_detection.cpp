#include "formats/flex_buffer.h"
#include "formats/tflite/converters.h"

namespace gannet::tflite {
namespace {

void convert_detection(const Translation& source) {
  const FlexBuffer stored{source.custom_options(), "options"};
  const flexbuffers::Map options = stored.root().AsMap();
  const auto option = [&](const char* key) {
    const flexbuffers::Reference value = options[key];
    require(value.IsNumeric(), "option '{}' is missing", key);
    return value;
  };
  DetectionPostProcess op{.classes = option("num_classes").AsInt32(),
                          .max_detections = option("max_detections").AsInt32(),
                          .classes_per_detection = option("max_classes_per_detection").AsInt32(),
                          .per_class = options["use_regular_nms"].AsBool(),
                          .score_threshold = option("nms_score_threshold").AsFloat(),
                          .overlap_threshold = option("nms_iou_threshold").AsFloat(),
                          .y_scale = option("y_scale").AsFloat(),
                          .x_scale = option("x_scale").AsFloat(),
                          .height_scale = option("h_scale").AsFloat(),
                          .width_scale = option("w_scale").AsFloat()};
  if (const auto limit = options["detections_per_class"]; limit.IsNumeric())
    op.detections_per_class = limit.AsInt32();
  require(source.output_count() == DetectionPostProcess::results(), "it has {} outputs, and needs {}",
          source.output_count(), DetectionPostProcess::results());
  // Files declare all sorts of types for the outputs. TFLite makes them float regardless.
  const std::vector<Value> results = source.network().add_node(op, source.inputs());
  for (std::size_t i = 0; i < results.size(); ++i) source.bind_output(i, results[i]);
}

constexpr Converter detection_table[] = {
    {Builtin::CUSTOM, convert_detection, "TFLite_Detection_PostProcess"}};

}  // namespace

std::span<const Converter> detection_converters() { return detection_table; }

}  // namespace gannet::tflite
