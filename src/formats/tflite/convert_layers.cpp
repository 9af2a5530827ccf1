#include <algorithm>

#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

template <class Options>
Window window_of(const Options& options) {
  require(options.padding() == file::PaddingRule::Same || options.padding() == file::PaddingRule::Valid,
          "padding {} is not supported", static_cast<int>(options.padding()));
  Window window{.strides = {options.stride_y(), options.stride_x(), 1},
                .padding = options.padding() == file::PaddingRule::Same ? Padding::Same : Padding::Explicit};
  if constexpr (requires { options.dilation_x(); })
    window.dilations = {options.dilation_y(), options.dilation_x(), 1};
  if constexpr (requires { options.stride_z(); }) {
    window.strides = {options.stride_z(), options.stride_y(), options.stride_x()};
    window.dilations = {options.dilation_z(), options.dilation_y(), options.dilation_x()};
  }
  return window;
}

/// The image, with its number of channels taken from the file if inference lost it. Packing weights needs it.
Value image_of(const Translation& source) {
  const Value image = source.input(0);
  TensorType type = source.network().type(image);
  const Shape declared = open_shape_of(source.scope().tensor(source.input_tensors()[0]));
  if ((type.shape.has_rank() && (type.shape.rank() != 4 || type.shape[3] != unknown)) || declared.rank() != 4)
    return image;
  type.shape = {unknown, unknown, unknown, declared[3]};
  return source.step(Cast{type.data_type}, {image}, type);
}

/// With int16 data, the type of the bias sets the width of the sums, even if there is none.
Value bias_of(const Translation& source, std::size_t index, file::ElementType type) {
  if (source.input(index) || type != file::ElementType::Int32 ||
      source.output_type().data_type != DataType::Int16)
    return source.input(index);
  return source.scalar(0, DataType::Int32).broadcast(source.input(1).size(0));
}

void convert_conv(const Translation& source) {
  const auto& options = source.options<file::ConvOptions>();
  // TFLite quantizes a hybrid layer's input with a zero point only if the filter's scales differ.
  const std::vector<float>& scales = source.network().type(source.input(1)).quantization.scales;
  source.emit(
      Conv{.window = window_of(options),
           .activation = activation_of(options.activation()),
           .asymmetric_inputs = std::ranges::adjacent_find(scales, std::not_equal_to{}) != scales.end()},
      {image_of(source), source.input(1), bias_of(source, 2, options.bias_type())});
}

void convert_depthwise(const Translation& source) {
  const auto& options = source.options<file::DepthwiseOptions>();
  const Value filter = source.step(Transpose{}, {source.input(1), source.network().integers({3, 1, 2, 0})});
  source.emit(Conv{.window = window_of(options),
                   .activation = activation_of(options.activation()),
                   .asymmetric_inputs = true},
              {image_of(source), filter, source.input(2)});
}

void convert_fully_connected(const Translation& source) {
  const auto& options = source.options<file::FullyConnectedOptions>();
  require(options.weights_format() == 0, "shuffled weights are not supported");
  source.emit(
      FullyConnected{activation_of(options.activation()), options.keep_rank(), options.asymmetric_inputs()},
      {source.input(0), source.input(1), bias_of(source, 2, options.bias_type())});
}

void convert_conv_3d(const Translation& source) {
  const auto& options = source.options<file::VolumeOptions>();
  source.emit(Conv{window_of(options), activation_of(options.activation())},
              {source.input(0), source.input(1).transpose({4, 0, 1, 2, 3}), source.input(2)});
}

void convert_transpose_conv(const Translation& source) {
  const auto& options = source.options<file::TransposeConvOptions>();
  source.emit(TransposeConv{window_of(options), activation_of(options.activation())},
              {source.input(2), source.input(1), bias_of(source, 3, options.bias_type()), source.input(0)});
}

void convert_transpose_conv_3d(const Translation& source) {
  const auto& options = source.options<file::VolumeOptions>();
  source.emit(
      TransposeConv{window_of(options), activation_of(options.activation())},
      {source.input(2), source.input(1).transpose({3, 0, 1, 2, 4}), source.input(3), source.input(0)});
}

void convert_matmul(const Translation& source) {
  const auto& options = source.options<file::MatMulOptions>();
  const Term a = source.input(0);
  const Term b = source.input(1);
  if (a.type().is_quantized() || !b.type().is_quantized())
    return source.emit(MatMul{options.transpose_a(), options.transpose_b()});
  // Hybrid. A product with the identity rounds each row of `a` to its 8-bit grid.
  const Term rows = options.transpose_a() ? source.ranked(0).move_axis(-1, -2) : a;
  const Term weights = options.transpose_b() ? b : b.move_axis(-1, -2);
  const FullyConnected dense{.keep_rank = true, .asymmetric_inputs = options.asymmetric_inputs()};
  if (weights.rank() == 2) return source.emit(dense, {rows, weights});
  const Term columns = weights.positions(-1);
  const Term identity = columns.expand({1})
                            .is(Compare::Kind::Equal, columns)
                            .cast(DataType::Int8)
                            .declared(Shape::any(), {1, 0});
  source.emit(MatMul{false, true}, {rows.then(dense, {identity}), weights.then(Convert{}, {}, TensorType{})});
}

Pool pool_of(const Translation& source, Pool::Kind kind) {
  const auto& options = source.options<file::PoolOptions>();
  return {
      kind, {options.height(), options.width(), 1}, window_of(options), activation_of(options.activation())};
}

template <Pool::Kind Kind>
void convert_pool(const Translation& source) {
  source.emit(pool_of(source, Kind));
}

template <Resize::Kind Kind, class Options>
void convert_resize(const Translation& source) {
  const auto& options = source.options<Options>();
  source.emit(Resize{Kind, options.align_corners(), options.half_pixel_centers()});
}

constexpr Converter layer_table[] = {
    {Builtin::AVERAGE_POOL_2D, convert_pool<Pool::Kind::Average>},
    {Builtin::BATCH_MATMUL, convert_matmul},
    {Builtin::CONV_2D, convert_conv},
    {Builtin::CONV_3D, convert_conv_3d},
    {Builtin::CONV_3D_TRANSPOSE, convert_transpose_conv_3d},
    {Builtin::DEPTHWISE_CONV_2D, convert_depthwise},
    {Builtin::FULLY_CONNECTED, convert_fully_connected},
    {Builtin::L2_POOL_2D,
     [](const Translation& source) { source.bind_output(0, l2_pool(source.input(0), pool_of(source, {}))); }},
    {Builtin::MAX_POOL_2D, convert_pool<Pool::Kind::Max>},
    {Builtin::RESIZE_BILINEAR, convert_resize<Resize::Kind::Bilinear, file::BilinearOptions>},
    {Builtin::RESIZE_NEAREST_NEIGHBOR, convert_resize<Resize::Kind::Nearest, file::NearestOptions>},
    {Builtin::TRANSPOSE_CONV, convert_transpose_conv},
};

}  // namespace

std::span<const Converter> layer_converters() { return layer_table; }

}  // namespace gannet::tflite
