// Resize, and the operators that read an image at computed points.
#include <algorithm>
#include <array>
#include <cmath>

#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

using Alignment = Interpolate::Alignment;

Filter filter_of(const Translation& source, bool is_linear_by_default) {
  using enum Filter;
  const std::pair<Text, Filter> fallback =
      is_linear_by_default ? std::pair{"linear", Linear} : std::pair{"nearest", Nearest};
  return source.choice<Filter>("mode", {fallback,
                                        {"nearest", Nearest},
                                        {"linear", Linear},
                                        {"bilinear", Linear},
                                        {"cubic", Cubic},
                                        {"bicubic", Cubic}});
}

Interpolate interpolation_of(const Translation& source) {
  using enum Interpolate::Alignment;
  using enum Interpolate::Snap;
  if (source.opset() < 11) return {.filter = filter_of(source, false), .alignment = First, .snap = Down};
  return {
      0,
      filter_of(source, false),
      source.choice<Alignment>("coordinate_transformation_mode", {{"half_pixel", Edges},
                                                                  {"pytorch_half_pixel", EdgesOrFirst},
                                                                  {"half_pixel_symmetric", Middles},
                                                                  {"align_corners", Corners},
                                                                  {"asymmetric", First},
                                                                  {"tf_half_pixel_for_nn", EdgeToFirst},
                                                                  {"tf_crop_and_resize", Region}}),
      source.choice<Interpolate::Snap>(
          "nearest_mode",
          {{"round_prefer_floor", TiesDown}, {"round_prefer_ceil", TiesUp}, {"floor", Down}, {"ceil", Up}}),
      source.number("cubic_coeff_a", -0.75F),
      source.flag("antialias"),
      source.flag("exclude_outside"),
      source.number("extrapolation_value", 0)};
}

/// What a Resize does to one axis.
struct Stretch {
  int axis;
  Term size;
  /// Absent if it is the ratio of the sizes.
  Value scale{};
  Value region{};
  /// Whether the scale is known to be a whole number, whatever the sizes are.
  bool has_whole_scale = false;
};

class Resizer {
 public:
  explicit Resizer(const Translation& source)
      : source_(source), builder_(source.builder()), op_(interpolation_of(source)) {}

  void convert() {
    const bool is_old = source_.opset() < 11;
    Term scales = source_.input(is_old ? 1 : 2);
    if (const Attribute* listed = source_.attribute("scales"))
      scales = builder_.constant(Tensor::of({std::ssize(listed->reals)}, listed->reals));
    const Term sizes = source_.input(3);
    const bool has_sizes = sizes && sizes.type().shape.count() != 0;
    std::vector<Index> axes = source_.integers("axes");
    Term x = source_.input(0);
    if (const Index listed = (has_sizes ? sizes : scales).type().shape.count();
        axes.empty() && listed != unknown)
      x = x.with_rank(static_cast<int>(listed));
    if (axes.empty()) axes = axes_from(0, x.rank());
    std::vector<Stretch> stretches =
        has_sizes ? by_sizes(x, axes, sizes.with_rank(1)) : by_scales(x, axes, scales.with_rank(1), false);
    const Term region = is_old ? builder_.term({}) : source_.input(1);
    for (Index i = 0; op_.alignment == Alignment::Region && i < std::ssize(axes); ++i)
      stretches[i].region = region.cast(DataType::Float32).gather(builder_.list({i, i + std::ssize(axes)}));
    x = resize_image(x, stretches);
    for (const Stretch& stretch : stretches) {
      op_.axis = stretch.axis;
      if (!is_unchanged(x, stretch)) x = x.then(op_, {stretch.size, stretch.scale, stretch.region});
    }
    source_.bind(x);
  }

 private:
  std::vector<Stretch> by_sizes(Term x, const std::vector<Index>& axes, Term sizes) const {
    const auto policy = source_.choice<std::optional<Reduce::Kind>>(
        "keep_aspect_ratio_policy",
        {{"stretch", std::nullopt}, {"not_larger", Reduce::Kind::Min}, {"not_smaller", Reduce::Kind::Max}});
    if (policy) {
      const Term ratios =
          sizes.cast(DataType::Float32) / x.sizes().gather(builder_.list(axes)).cast(DataType::Float32);
      return by_scales(x, axes, ratios.reduce(*policy, {0}).broadcast(sizes.sizes()), true);
    }
    std::vector<Stretch> stretches;
    for (const Index axis : axes)
      stretches.push_back({x.axis(axis), sizes.gather(builder_.list({std::ssize(stretches)}))});
    return stretches;
  }

  std::vector<Stretch> by_scales(Term x, const std::vector<Index>& axes, Term scales,
                                 bool rounds_to_nearest) const {
    source_.ignore({"keep_aspect_ratio_policy"});
    std::vector<Stretch> stretches;
    for (const Index axis : axes) {
      const Term scale = scales.gather(builder_.list({std::ssize(stretches)}));
      const std::optional<Tensor> fixed = builder_.known(scale);
      const float factor = fixed ? fixed->as<float>()[0] : 0.5F;
      const Term length = x.size(axis).cast(DataType::Float32) * scale;
      const std::optional<Tensor> known_length = builder_.known(length);
      const float result = known_length ? known_length->as<float>()[0] : factor;
      const Term size =
          factor == 1 ? x.size(axis) : (rounds_to_nearest ? length + 0.5 : length).cast(DataType::Int64);
      stretches.push_back({x.axis(axis), size, result == std::floor(result) ? Value{} : Value{scale}});
      stretches.back().has_whole_scale = factor >= 1 && factor == std::floor(factor);
      if (factor == 1) unchanged_.insert(x.axis(axis));
    }
    return stretches;
  }

  Index known_size(const Stretch& stretch) const {
    return builder_.known_sizes(stretch.size).value_or(std::vector{unknown}).at(0);
  }

  bool is_unchanged(Term x, const Stretch& stretch) const {
    const bool is_as_long =
        known_size(stretch) != unknown && known_size(stretch) == x.type().shape[stretch.axis];
    return !stretch.region && !stretch.scale && (is_as_long || unchanged_.contains(stretch.axis));
  }

  bool is_whole_multiple(Term x, const Stretch& stretch) const {
    const Index given = x.type().shape[stretch.axis];
    return stretch.has_whole_scale ||
           (given > 0 && known_size(stretch) > 0 && known_size(stretch) % given == 0);
  }

  /// Takes the height and width out of `stretches`, if faster operators can do them.
  Term resize_image(Term x, std::vector<Stretch>& stretches) const {
    const auto height = std::ranges::find(stretches, 2, &Stretch::axis);
    const auto width = std::ranges::find(stretches, 3, &Stretch::axis);
    if (x.rank() != 4 || height == stretches.end() || width == stretches.end() || height->scale ||
        width->scale || op_.antialias)
      return x;
    const bool is_centered =
        op_.alignment == Alignment::Edges || op_.alignment == Alignment::Middles ||
        (op_.alignment == Alignment::EdgesOrFirst && known_size(*height) > 1 && known_size(*width) > 1);
    using enum Interpolate::Snap;
    const bool has_corners = op_.alignment == Alignment::Corners;
    const bool is_nearest = op_.filter == Filter::Nearest;
    const bool rounds_down = is_nearest && op_.alignment == Alignment::First && op_.snap == Down;
    const bool rounds_centers = is_nearest && is_centered && (op_.snap == TiesDown || op_.snap == TiesUp);
    const bool repeats =
        (rounds_down || rounds_centers) && is_whole_multiple(x, *height) && is_whole_multiple(x, *width);
    const bool is_bilinear = op_.filter == Filter::Linear && x.data_type() == DataType::Float32 &&
                             (is_centered || has_corners || op_.alignment == Alignment::First);
    if (!repeats && !rounds_down && !is_bilinear) return x;
    const std::array sizes{height->size, width->size};
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.axis >= 2; });
    Term pixels = x.move_axis(1, -1);
    // Resize finds places with a float ratio, so one on the border of two pixels may fall on either side.
    // The centers of repeated pixels are far from any border. Other places are computed in integers.
    if (rounds_down && !repeats) {
      for (int axis = 1; const Term size : sizes) {
        pixels = pixels.gather(builder_.count_to(size) * x.size(axis + 1) / size, axis);
        ++axis;
      }
      return pixels.move_axis(-1, 1);
    }
    const Resize resize{repeats ? Resize::Kind::Nearest : Resize::Kind::Bilinear, has_corners,
                        repeats || is_centered};
    const Shape shape = pixels.type().shape;
    return pixels
        .then(resize, {builder_.concat({sizes[0], sizes[1]})},
              TensorType{x.data_type(), {shape[0], unknown, unknown, shape[3]}})
        .move_axis(-1, 1);
  }

  const Translation& source_;
  const Builder& builder_;
  Interpolate op_;
  mutable std::set<int> unchanged_;
};

void convert_resize(const Translation& source) { Resizer{source}.convert(); }

void convert_grid_sample(const Translation& source) {
  using enum GridSample::Outside;
  const GridSample op{filter_of(source, true),
                      source.choice<GridSample::Outside>(
                          "padding_mode", {{"zeros", Zero}, {"border", Border}, {"reflection", Mirror}}),
                      source.flag("align_corners")};
  source.bind(source.input(0).move_axis(1, -1).then(op, {source.input(1)}).move_axis(-1, 1));
}

void convert_affine_grid(const Translation& source) {
  const Builder& builder = source.builder();
  const Term theta = source.input(0).cast(DataType::Float64).with_rank(3);
  const Index axes = theta.type().shape[1];
  require(axes == 2 || axes == 3, "theta must be [N,2,3] or [N,3,4], but is {}", theta.type().shape);
  const auto column = [&](Index index) {
    return theta.gather(builder.number(index), 2).expand(axes_from(1, axes + 1));
  };
  Term grid = column(axes);
  for (Index axis = 0; axis < axes; ++axis) {
    const Term size = source.input(1).gather(builder.list({axis + 2})).cast(DataType::Float64);
    const Term steps = builder.count_to(size) * 2;
    const Term places = source.flag("align_corners")
                            ? steps / (size - 1).with(Binary::Kind::Max, size.like(1))
                            : (steps + 1) / size;
    grid = grid + (places - 1).expand(axes_from(1, axes + 1 - axis)) * column(axes - 1 - axis);
  }
  source.bind_like_input(grid);
}

constexpr Converter sampling_table[] = {
    {"AffineGrid", convert_affine_grid},
    {"GridSample", convert_grid_sample},
    {"Resize", convert_resize},
    {"Upsample", convert_resize},
};

}  // namespace

std::span<const Converter> sampling_converters() { return sampling_table; }

}  // namespace gannet::onnx
