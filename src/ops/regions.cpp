#include "gannet/ops/regions.h"

#include <algorithm>

#include "ops/rules.h"

namespace gannet {
namespace {

constexpr std::size_t no_images = 9;

/// The inputs are float, but for the int32 `images`. The results are too, from `first_integer` on.
void region_types(const Operands& in, Results out, std::size_t images, std::size_t first_integer) {
  require_type(in[0], "the first input", {DataType::Float32, DataType::Float16});
  for (std::size_t i = 1; i < in.size(); ++i) {
    require_type(in[i], fmt::format("input {}", i), {i == images ? DataType::Int32 : in[0].data_type});
  }
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = {i < first_integer ? in[0].data_type : DataType::Int32};
}

void require_strides(float y, float x) {
  require(y > 0 && x > 0, "strides must be positive, but are {} and {}", y, x);
}

}  // namespace

void RoiPool::types(const Operands& in, Results out) const {
  constexpr int most_samples = 1 << 10;
  require_strides(y_stride, x_stride);
  require(height > 0 && width > 0, "the result's size must be positive, but is {}x{}", height, width);
  require(std::min(y_samples, x_samples) >= 0 && std::max(y_samples, x_samples) <= most_samples,
          "the samples in a bin must be from 0 to {}", most_samples);
  region_types(in, out, 2, 1);
}

Shapes RoiPool::shapes(const Operands& in) const {
  require_rank(in[0], "the features", 4);
  require(in[0].shape.count(0, 3) != 0, "the features {} have no pixels", in[0].shape);
  require_shape(in, 1, "the boxes", {unknown, 4});
  require_shape(in, 2, "the images", {in[1].shape[0]});
  return {{in[1].shape[0], height, width, in[0].shape[3]}};
}

void BoxTransform::types(const Operands& in, Results out) const { region_types(in, out, 2, 1); }

Shapes BoxTransform::shapes(const Operands& in) const {
  require_shape(in, 0, "the boxes", {unknown, 4});
  require_shape(in, 1, "the deltas", {in[0].shape[0], unknown});
  require(may_divide(4, in[1].shape[1]), "the deltas {} are not in fours", in[1].shape);
  require_shape(in, 2, "the images", {in[0].shape[0]});
  require_shape(in, 3, "the image sizes", {unknown, 2});
  return {in[1].shape};
}

void BoxSuppression::types(const Operands& in, Results out) const {
  require(kind != Kind::Gaussian || sigma > 0, "sigma must be positive, but is {}", sigma);
  region_types(in, out, 2, 2);
}

Shapes BoxSuppression::shapes(const Operands& in) const {
  require_rank(in[0], "the scores", 2);
  const Shape& scores = in[0].shape;
  require_shape(in, 1, "the boxes", {scores[0], size_product(scores[1], 4)});
  require_shape(in, 2, "the images", {scores[0]});
  const Index most = scores.count();
  return {{most}, {most, 4}, {most}, {most}, {1}};
}

void BoxProposals::types(const Operands& in, Results out) const {
  require_strides(y_stride, x_stride);
  region_types(in, out, no_images, 2);
}

Shapes BoxProposals::shapes(const Operands& in) const {
  require_rank(in[0], "the scores", 4);
  const Shape& scores = in[0].shape;
  require_shape(in, 1, "the deltas", {scores[0], scores[1], scores[2], size_product(scores[3], 4)});
  require_shape(in, 2, "the anchors", {scores[3], 4});
  require_shape(in, 3, "the image sizes", {scores[0], 2});
  Index each = scores.count(1, 4);
  if (max_proposals > 0 && each != unknown) each = std::min<Index>(each, max_proposals);
  const Index most = size_product(scores[0], each);
  return {{most}, {most, 4}, {most}, {1}};
}

void HeatmapPeaks::types(const Operands& in, Results out) const { region_types(in, out, no_images, 2); }

Shapes HeatmapPeaks::shapes(const Operands& in) const {
  require_rank(in[0], "the heatmaps", 4);
  const Shape& maps = in[0].shape;
  require(may_equal(maps[1], maps[2]) && (maps[1] == unknown || maps[1] >= 2),
          "the heatmaps {} must be squares of at least 2x2", maps);
  require_shape(in, 1, "the boxes", {maps[0], 4});
  return {{maps[0], maps[3]}, {maps[0], maps[3], 2}};
}

void PickBoxes::types(const Operands& in, Results out) const {
  for (const std::size_t input : {0, 1, 3, 4, 5}) {
    if (in.has(input)) require_real(in[input], "the boxes, scores and thresholds");
  }
  require_indices(in[2], "the limit");
  out[0] = out[2] = {DataType::Int64};
  out[1] = {in[1].data_type};
}

Shapes PickBoxes::shapes(const Operands& in) const {
  require_rank(in[1], "the scores", 3);
  const Shape& scores = in[1].shape;
  require_shape(in, 0, "the boxes", {scores[0], scores[2], 4});
  for (const std::size_t input : {2, 3, 4, 5}) require_count(in, input, "each limit", 1);
  const Index most =
      size_product(scores.count(0, 2), std::min(std::max<Index>(in.integers(2)[0], 0), scores[2]));
  return {{most, 3}, {most}, {1}};
}

}  // namespace gannet
