// The API defines these on real values, so quantized operands go through float.
#include <cmath>

#include "adapters/nnapi/converters.h"

namespace gannet::nnapi {
namespace {

Value real_input(const Translation& source, std::size_t index) {
  return source.as_float(source.required(index));
}

void bind_result(const Translation& source, std::size_t index, Value value) {
  const bool is_real = source.network().type(value).data_type == DataType::Float32;
  is_real ? source.bind_real_output(index, value) : source.bind_output(index, value);
}

/// The last result counts the rows of the others that are in use.
void bind_counted(const Translation& source, const std::vector<Value>& results) {
  Network& network = source.network();
  const std::array<int, 4> ranks{1, 2, 1, 1};
  for (std::size_t i = 0; i + 1 < results.size(); ++i) {
    const Value sizes =
        ranks[i] == 1 ? results.back() : source.step(Concat{}, {results.back(), network.integers({4})});
    const Value all = source.term(results[i]).with_rank(ranks[i]);
    bind_result(source, i, source.step(Crop{}, {all, network.integers(std::vector<int>(ranks[i])), sizes}));
  }
}

template <bool TakesMax>
void convert_roi_pool(Translation& source) {
  const std::size_t layout = source.input_count() - 1;
  RoiPool op{TakesMax, source.integer(3), source.integer(4), source.real(5), source.real(6)};
  if (!TakesMax) {
    op.y_samples = source.integer(7);
    op.x_samples = source.integer(8);
  }
  const Term pooled =
      source.step(op, {source.as_float(source.image(0, layout)), real_input(source, 1), source.input(2)});
  source.bind_real_output(0, source.in_layout(pooled.with_rank(4), layout));
}

void convert_box_transform(Translation& source) {
  source.bind_real_output(0, source.step(BoxTransform{}, {real_input(source, 0), real_input(source, 1),
                                                          source.input(2), real_input(source, 3)}));
}

void convert_suppression(Translation& source) {
  const int kind = source.integer(5);
  require(kind >= 0 && kind <= 2, "there is no suppression method {}", kind);
  constexpr std::array kinds{BoxSuppression::Kind::Hard, BoxSuppression::Kind::Linear,
                             BoxSuppression::Kind::Gaussian};
  const BoxSuppression op{kinds[kind],    source.real(3), source.real(8),
                          source.real(6), source.real(7), source.integer(4)};
  bind_counted(
      source, source.network().add_node(op, {real_input(source, 0), real_input(source, 1), source.input(2)}));
}

void convert_proposals(Translation& source) {
  constexpr std::size_t layout = 10;
  const BoxProposals op{source.real(4),    source.real(5), source.integer(6),
                        source.integer(7), source.real(8), source.real(9)};
  bind_counted(source, source.network().add_node(op, {source.as_float(source.image(0, layout)),
                                                      source.as_float(source.image(1, layout)),
                                                      real_input(source, 2), real_input(source, 3)}));
}

void convert_heatmap(Translation& source) {
  const std::vector<Value> results =
      source.network().add_node(HeatmapPeaks{}, {source.as_float(source.image(0, 2)), real_input(source, 1)});
  for (std::size_t i = 0; i < results.size(); ++i) source.bind_real_output(i, results[i]);
}

void convert_detection(Translation& source) {
  Network& network = source.network();
  const Shape& scores = source.type(0).shape;
  require(scores.rank() == 3 && scores[2] > 1,
          "the number of classes must be declared, and include the background");
  const bool per_class = source.flag(7);
  // The API keeps scores above its threshold, and drops overlaps that reach theirs.
  const DetectionPostProcess op{.classes = static_cast<int>(scores[2] - 1),
                                .max_detections = source.integer(8),
                                .classes_per_detection = per_class ? 1 : source.integer(9),
                                .per_class = per_class,
                                .detections_per_class = per_class ? source.integer(10) : 1,
                                .score_threshold = std::nextafter(source.real(11), HUGE_VALF),
                                .overlap_threshold = std::nextafter(source.real(12), 0.0F),
                                .y_scale = source.real(3),
                                .x_scale = source.real(4),
                                .height_scale = source.real(5),
                                .width_scale = source.real(6)};
  const std::vector<Value> results =
      network.add_node(op, {real_input(source, 1), real_input(source, 0), real_input(source, 2)});
  Value labels = results[1];
  if (source.flag(13)) {
    // Rows past the count stay zero.
    const Value is_found =
        source.step(Compare{Compare::Kind::Greater}, {results[2], source.scalar(0, DataType::Float32)});
    labels = source.step(Binary{}, {labels, source.as_float(is_found)});
  }
  source.bind_real_output(0, results[2]);
  source.bind_real_output(1, results[0]);
  source.bind_real_output(2, labels);
  source.bind_real_output(3, results[3]);
}

constexpr Converter region_table[] = {
    {ANEURALNETWORKS_AXIS_ALIGNED_BBOX_TRANSFORM, "FQ", "RTIR>R", convert_box_transform},
    {ANEURALNETWORKS_BOX_WITH_NMS_LIMIT, "FQ", "TRIfiifff>TRII", convert_suppression},
    {ANEURALNETWORKS_DETECTION_POSTPROCESSING, "F", "TTTf4biiiffb>TTII", convert_detection},
    {ANEURALNETWORKS_GENERATE_PROPOSALS, "FQ", "TTSRffiiffb>TRI", convert_proposals},
    {ANEURALNETWORKS_HEATMAP_MAX_KEYPOINT, "FQ", "TRb>TR", convert_heatmap},
    {ANEURALNETWORKS_ROI_ALIGN, "FQ", "TRIiiffiib>T", convert_roi_pool<false>},
    {ANEURALNETWORKS_ROI_POOLING, "FQ", "TRIiiffb>T", convert_roi_pool<true>},
};

}  // namespace

std::span<const Converter> region_converters() { return region_table; }

}  // namespace gannet::nnapi
