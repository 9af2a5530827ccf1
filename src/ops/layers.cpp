#include "gannet/ops/layers.h"

#include <algorithm>

#include "core/buffer.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet {
namespace {

bool gives_sums(const TensorType& result) {
  return result.data_type == DataType::Int32 && !result.is_quantized();
}

void weighted_types(const Operands& in, Results out, const Activation& activation) {
  const TensorType& input = in[0];
  const TensorType& weights = in[1];
  const bool real = is_float(input.data_type);
  require_valid(activation);
  const bool is_wide = in.has(2) && input.data_type == DataType::Int16 && in[2].data_type == DataType::Int64;
  if (in.has(2) && !is_wide) require_type(in[2], "the bias", {real ? input.data_type : DataType::Int32});
  if (gives_sums(out[0])) {
    require(activation == Activation{} && !is_wide, "plain sums take no activation and no int64 bias");
    for (const TensorType* operand : {&input, &weights})
      require_type(*operand, "an operand",
                   {DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Int32});
    require(!input.quantization.is_per_channel() && weights.quantization.axis == 0,
            "only the output channels can have scales of their own");
    return;
  }
  require_float_or_quantized(input, "the input");
  require_like(out[0], "the result", input);
  if (real && weights.data_type == input.data_type) return;
  require_type(weights, "the weights", {input.data_type, DataType::Int8, DataType::UInt8});
  require(weights.is_quantized(), "{} weights need a scale", weights.data_type);
  require(weights.quantization.axis == 0, "the weights' scales must run along the output channels");
  if (!real) return;
  const auto& zero_points = weights.quantization.zero_points;
  require(weights.data_type == DataType::Int8 &&
              std::ranges::all_of(zero_points, [](int zero) { return zero == 0; }),
          "quantized weights for a float input must be int8 with zero point 0, but are {}", weights);
}

void check_bias(const Operands& in, Index channels) {
  require(!in.has(2) || may_equal(in[2].shape.count(), channels),
          "the bias must have {} elements, but has {}", channels, in.has(2) ? in[2].shape.count() : 0);
}

int spatial_axes(const Shape& image) {
  const int axes = image.rank() - 2;
  require(axes >= 1 && axes <= Window::max_axes,
          "the input must have a batch, 1 to 3 spatial axes and channels, but has shape {}", image);
  return axes;
}

void check_filter(const Operands& in) {
  const Shape& image = in[0].shape;
  const Shape& filter = in[1].shape;
  require_rank(in[1], "the filter", spatial_axes(image) + 2);
  require(image.back() != 0 && may_divide(filter.back(), image.back()),
          "the input's {} channels do not split into groups of the filter's {}", image.back(), filter.back());
  const Index groups = size_quotient(image.back(), filter.back());
  require(may_divide(groups, filter[0]), "{} output channels do not split into {} groups", filter[0], groups);
  check_bias(in, filter[0]);
}

/// `sizes` points at the filter's size on each spatial axis.
template <class Size>
Slides slides_over(const Window& window, const Shape& image, const Size* sizes) {
  const int axes = spatial_axes(image);
  Slides slides;
  for (int axis = 0; axis < axes; ++axis) {
    slides[Window::max_axes - axes + axis] = Slide::over(window, axis, image[axis + 1], sizes[axis]);
  }
  return slides;
}

Shape slid_shape(Shape image, const Slides& slides, Index channels) {
  const int axes = image.rank() - 2;
  for (int axis = 0; axis < axes; ++axis) image[axis + 1] = slides[Window::max_axes - axes + axis].output;
  image[axes + 1] = channels;
  return image;
}

}  // namespace

Slide Slide::over(const Window& window, int axis, Index input, Index filter) {
  Slide slide{input, filter, window.strides[axis], window.dilations[axis], window.before[axis], unknown};
  const Index after = slide.after = window.after[axis];
  require(slide.stride > 0, "strides must be positive, but one is {}", slide.stride);
  require(slide.dilation > 0, "dilations must be positive, but one is {}", slide.dilation);
  require(slide.before >= 0 && after >= 0, "padding cannot be negative, but is ({}, {})", slide.before,
          after);
  if (filter == unknown) return slide;
  require(filter > 0, "the window's sizes must be positive, but one is {}", filter);
  require(slide.extent() <= Shape::max_elements, "a window that spans {} elements is too large",
          slide.extent());
  if (input == unknown) return slide;
  if (window.padding != Padding::Explicit) {
    slide.output = divide_up(input, slide.stride);
    const Index total = std::max<Index>((slide.output - 1) * slide.stride + slide.extent() - input, 0);
    slide.before = (total + (window.padding == Padding::SameLower ? 1 : 0)) / 2;
    slide.after = total - slide.before;
  } else {
    const Index padded = input + slide.before + after;
    require(padded >= slide.extent() || input == 0, "a window that spans {} does not fit in {} elements",
            slide.extent(), padded);
    slide.output = padded < slide.extent() ? 0 : (padded - slide.extent()) / slide.stride + 1;
  }
  return slide;
}

void Conv::types(const Operands& in, Results out) const { weighted_types(in, out, activation); }

Slides Conv::slides(const Shape& image, const Shape& filter) const {
  return slides_over(window, image, filter.begin() + 1);
}

Shapes Conv::shapes(const Operands& in) const {
  const Shape& image = in[0].shape;
  const Shape& filter = in[1].shape;
  check_filter(in);
  return {slid_shape(image, slides(image, filter), filter[0])};
}

void TransposeConv::types(const Operands& in, Results out) const {
  require(in.has(3) || window.padding == Padding::Explicit, "same padding needs the result's shape");
  if (in.has(3)) require_indices(in[3], "the result's shape");
  require(std::ranges::min(extra) >= 0, "cannot add {} elements", std::ranges::min(extra));
  weighted_types(in, out, activation);
}

Slides TransposeConv::slides(const Operands& in) const {
  const Shape& image = in[0].shape;
  const Shape& filter = in[1].shape;
  const int axes = spatial_axes(image);
  Shape result = in.has(3) ? Shape{in.integers(3)} : image;
  require(result.rank() == image.rank() && (!in.has(3) || result.is_known()),
          "the result cannot have shape {}", result);
  for (int axis = 0; axis < axes && !in.has(3); ++axis) {
    const Slide slide = Slide::over(window, axis, unknown, filter[axis + 1]);
    const bool is_known = image[axis + 1] != unknown && slide.filter != unknown;
    const Index size =
        (image[axis + 1] - 1) * slide.stride + slide.extent() - slide.before - slide.after + extra[axis];
    require(!is_known || (size > 0 && size <= Shape::max_elements), "the result cannot have size {}", size);
    result[axis + 1] = is_known ? size : unknown;
  }
  Slides all = slides_over(window, result, filter.begin() + 1);
  for (int axis = 0; axis < axes; ++axis) all[Window::max_axes - axes + axis].output = image[axis + 1];
  return all;
}

Shapes TransposeConv::shapes(const Operands& in) const {
  check_filter(in);
  Slides all = slides(in);
  for (Slide& slide : all) std::swap(slide.input, slide.output);
  return {slid_shape(in[0].shape, all, in[1].shape[0])};
}

void MatMul::types(const Operands& in, Results out) const {
  if (in[0].is_quantized()) {
    require_float_or_quantized(in[0], "the input");
    require_per_tensor(in[1], "the second input");
  } else {
    require(size_of(in[0].data_type) >= 4 || is_float(in[0].data_type), "the input cannot be {}", in[0]);
  }
  if (!is_byte(in[0].data_type) || !is_byte(in[1].data_type)) require_like(in[1], "the second input", in[0]);
  if (!in[0].is_quantized() || !gives_sums(out[0])) require_like(out[0], "the result", in[0]);
}

Shapes MatMul::shapes(const Operands& in) const {
  const Shape& a = in[0].shape;
  const Shape& b = in[1].shape;
  require(a.rank() >= 2 && b.rank() >= 2, "{} and {} are not both matrices", a, b);
  const auto rows = [](const Shape& shape, bool transposed) {
    return shape[shape.rank() - (transposed ? 1 : 2)];
  };
  require(may_equal(rows(a, !transpose_a), rows(b, transpose_b)), "cannot multiply {} by {}", a, b);
  Shape result =
      broadcast(Shape{std::span{a.begin(), a.end() - 2}}, Shape{std::span{b.begin(), b.end() - 2}});
  result.push_back(rows(a, transpose_a));
  result.push_back(rows(b, !transpose_b));
  return {result};
}

void FullyConnected::types(const Operands& in, Results out) const { weighted_types(in, out, activation); }

Shapes FullyConnected::shapes(const Operands& in) const {
  require_rank(in[1], "the weights", 2);
  Shape shape = in[0].shape;
  const Index units = in[1].shape[0];
  const Index depth = in[1].shape[1];
  require(depth != 0, "the weights {} have empty rows", in[1].shape);
  check_bias(in, units);
  if (!keep_rank) {
    require(may_divide(depth, shape.count()), "the input {} does not split into rows of {}", shape, depth);
    return {{size_quotient(shape.count(), depth), units}};
  }
  require(shape.rank() > 0 && may_equal(shape.back(), depth), "the input {} must end in {}", shape, depth);
  shape[shape.rank() - 1] = units;
  return {shape};
}

void Pool::types(const Operands& in, Results out) const {
  require_valid(activation);
  require_float_or_quantized(in[0], "the input");
  require(!counts_padding || !in[0].is_quantized(), "only a float average can count the padding");
  if (kind == Kind::ArgMax) {
    out[0] = {DataType::Int64};
  } else {
    require_like(out[0], "the result", in[0]);
  }
}

Slides Pool::slides(const Shape& image) const {
  if (!rounds_up || window.padding != Padding::Explicit) return slides_over(window, image, size.data());
  Window longer = window;
  for (int axis = 0; axis < Window::max_axes; ++axis) {
    require(
        window.after[axis] >= 0 && Index{window.after[axis]} + window.strides[axis] <= Shape::max_elements,
        "cannot pad by {}", window.after[axis]);
    longer.after[axis] += std::max(window.strides[axis], 1) - 1;
  }
  Slides all = slides_over(longer, image, size.data());
  for (Slide& slide : all) {
    slide.after -= slide.stride - 1;
    if (slide.output > 0 && slide.position(slide.output - 1, 0) >= slide.input) --slide.output;
  }
  return all;
}

Shapes Pool::shapes(const Operands& in) const {
  const Slides all = slides(in[0].shape);
  for (const Slide& slide : all) {
    require(slide.filter > 0, "the window's sizes must be positive, but one is {}", slide.filter);
    require(slide.output <= 0 || (slide.input > 0 && slide.before < slide.extent() &&
                                  slide.position(slide.output - 1, 0) < slide.input),
            "a window lies wholly in the padding");
  }
  return {slid_shape(in[0].shape, all, in[0].shape.back())};
}

void Resize::types(const Operands& in, Results out) const {
  require_indices(in[1], "the size");
  keep_elements(in, out);
  if (kind == Kind::Nearest) return;
  require_type(in[0], "the input",
               {DataType::Float32, DataType::Float16, DataType::Int8, DataType::UInt8, DataType::Int16});
  require(!(align_corners && half_pixel_centers),
          "aligned corners and half-pixel centers exclude each other");
}

Shapes Resize::shapes(const Operands& in) const {
  require_rank(in[0], "the input", 4);
  const Shape& image = in[0].shape;
  const std::vector<Index> size = in.integers(1);
  require(size.size() == 2 && size[0] > 0 && size[1] > 0,
          "the size must be a positive height and width, but is [{}]", fmt::join(size, ","));
  require(image[1] != 0 && image[2] != 0, "the input {} has no pixels", image);
  return {{image[0], size[0], size[1], image[3]}};
}

}  // namespace gannet
