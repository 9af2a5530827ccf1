#include <algorithm>

#include "formats/tflite/converters.h"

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

void convert_conv(const Translation& source) {
  const auto& options = source.options<file::ConvOptions>();
  // TFLite quantizes a hybrid layer's input with a zero point only if the filter's scales differ.
  const std::vector<float>& scales = source.network().type(source.input(1)).quantization.scales;
  source.emit(
      Conv{.window = window_of(options),
           .activation = activation_of(options.activation()),
           .asymmetric_inputs = std::ranges::adjacent_find(scales, std::not_equal_to{}) != scales.end()},
      {image_of(source), source.input(1), source.input(2)});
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
      FullyConnected{activation_of(options.activation()), options.keep_rank(), options.asymmetric_inputs()});
}

template <Pool::Kind Kind>
void convert_pool(const Translation& source) {
  const auto& options = source.options<file::PoolOptions>();
  source.emit(Pool{
      Kind, {options.height(), options.width(), 1}, window_of(options), activation_of(options.activation())});
}

template <Resize::Kind Kind, class Options>
void convert_resize(const Translation& source) {
  const auto& options = source.options<Options>();
  source.emit(Resize{Kind, options.align_corners(), options.half_pixel_centers()});
}

constexpr Converter layer_table[] = {
    {Builtin::AVERAGE_POOL_2D, convert_pool<Pool::Kind::Average>},
    {Builtin::CONV_2D, convert_conv},
    {Builtin::DEPTHWISE_CONV_2D, convert_depthwise},
    {Builtin::FULLY_CONNECTED, convert_fully_connected},
    {Builtin::MAX_POOL_2D, convert_pool<Pool::Kind::Max>},
    {Builtin::RESIZE_BILINEAR, convert_resize<Resize::Kind::Bilinear, file::BilinearOptions>},
    {Builtin::RESIZE_NEAREST_NEIGHBOR, convert_resize<Resize::Kind::Nearest, file::NearestOptions>},
};

}  // namespace

std::span<const Converter> layer_converters() { return layer_table; }

}  // namespace gannet::tflite
