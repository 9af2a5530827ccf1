#include <cmath>
#include <utility>

#include "adapters/nnapi/converters.h"
#include "graph/compose.h"

namespace gannet::nnapi {
namespace {

/// Reads an operation's scalars in order. The API lists width before height.
class Scalars {
 public:
  Scalars(const Translation& source, std::size_t first) : source_(source), next_(first) {}

  int integer() { return source_.integer(next_++); }

  Window::PerAxis pair() {
    const int x = source_.integer(next_++, 1);
    return {source_.integer(next_++, 1), x, 1};
  }

  /// The padding, as four amounts or one code, then the strides.
  Window window(bool is_explicit) {
    Window window;
    if (is_explicit) {
      for (const int axis : {1, 0}) {
        window.before[axis] = integer();
        window.after[axis] = integer();
      }
    } else {
      const int code = integer();
      require(code == ANEURALNETWORKS_PADDING_SAME || code == ANEURALNETWORKS_PADDING_VALID,
              "there is no padding scheme {}", code);
      if (code == ANEURALNETWORKS_PADDING_SAME) window.padding = Padding::Same;
    }
    window.strides = pair();
    return window;
  }

  Activation activation() { return source_.activation(next_++); }

  std::size_t layout() { return next_++; }

 private:
  const Translation& source_;
  std::size_t next_;
};

/// The implicit form has a bool, or nothing, where the explicit one still has integers.
bool has_explicit_padding(const Translation& source, std::size_t implicit_layout) {
  return implicit_layout < source.input_count() &&
         source.operand(implicit_layout).type.code == ANEURALNETWORKS_INT32;
}

void check_bias_scale(const Translation& source) {
  if (!source.type(0).is_quantized() ||
      source.operand(1).type.code == ANEURALNETWORKS_TENSOR_QUANT8_SYMM_PER_CHANNEL)
    return;
  const double product = double{source.operand(0).type.scale} * source.operand(1).type.scale;
  const float scale = source.operand(2).type.scale;
  // Scales that were printed as text may have kept only a few digits.
  require(std::abs(scale - product) <= 0.01 * product,
          "the bias has scale {}, and not input times weight scale, {}", scale, product);
}

enum class Grouping : std::uint8_t { None, Depthwise, Given };

/// The image, checked to have the filter's channels times `factor`, over `divisor`. Where either number is
/// still open, a reshape makes that check as the model runs.
Term with_channels(Term image, Term filter, int factor, int divisor) {
  Shape shape = image.type().shape;
  const Index listed = filter.type().shape[3];
  const auto reshaped = [&](Term channels) {
    return image.reshape(image.composer().concat({image.sizes().slice(0, 0, 3), channels}));
  };
  if (listed == unknown) {
    const Term total = filter.size(3) * factor;
    const Term wanted = total / divisor;
    // With a remainder no number of channels will do, and only an empty image fits a size of 0.
    image = reshaped((wanted * divisor).is(Compare::Kind::Equal, total).select(wanted, wanted.like(0)));
  } else {
    const Index wanted = listed / divisor * factor;
    require(listed % divisor == 0 && (shape[3] == unknown || shape[3] == wanted),
            "the filter {} does not suit the image {}", filter.type().shape, shape);
    if (std::exchange(shape[3], wanted) == unknown) image = reshaped(image.composer().list({wanted}));
  }
  return image.declared(shape, image.type().quantization);
}

template <Grouping Kind>
void convert_conv(Translation& source) {
  check_bias_scale(source);
  Scalars scalars{source, 3};
  Conv conv{scalars.window(has_explicit_padding(source, Kind == Grouping::None ? 7 : 8))};
  const int factor = Kind == Grouping::None ? 1 : scalars.integer();
  require(factor > 0, "the multiplier or number of groups must be positive, but is {}", factor);
  conv.activation = scalars.activation();
  const std::size_t layout = scalars.layout();
  conv.window.dilations = scalars.pair();
  Term image = source.term(source.image(0, layout));
  Term filter = source.required(1).with_rank(4);
  // Gannet finds the groups from the shapes, so the operation's own number must agree with them.
  if (Kind == Grouping::Depthwise) {
    filter = filter.declared({1, unknown, unknown, unknown}, filter.type().quantization);
    image = with_channels(image, filter, 1, factor);
    filter = filter.transpose({3, 1, 2, 0});
  } else {
    image = with_channels(image, filter, factor, 1);
  }
  source.bind_output(
      0,
      source.in_layout(source.step(conv, {image, filter, source.required(2)}, source.output_type()), layout));
}

void convert_transpose_conv(Translation& source) {
  check_bias_scale(source);
  const bool is_explicit = source.input_count() == 11;
  Scalars scalars{source, is_explicit ? 3U : 4U};
  const TransposeConv conv{scalars.window(is_explicit), scalars.activation()};
  const std::size_t layout = scalars.layout();
  Value shape = is_explicit ? Value{} : source.required(3);
  if (shape && source.flag(layout))
    shape = source.step(Gather{}, {shape, source.network().integers({0, 2, 3, 1})});
  source.bind_output(
      0, source.in_layout(
             source.step(conv, {source.image(0, layout), source.required(1), source.required(2), shape},
                         source.output_type()),
             layout));
}

void convert_fully_connected(Translation& source) {
  check_bias_scale(source);
  source.emit(FullyConnected{source.activation(3)}, source.inputs(0, 3));
}

std::pair<Pool, std::size_t> pool_and_layout(const Translation& source, Pool::Kind kind) {
  Scalars scalars{source, 1};
  const Window window = scalars.window(has_explicit_padding(source, 7));
  const Pool pool{kind, scalars.pair(), window, scalars.activation()};
  return {pool, scalars.layout()};
}

template <Pool::Kind Kind>
void convert_pool(Translation& source) {
  const auto [pool, layout] = pool_and_layout(source, Kind);
  source.bind_output(0, source.in_layout(source.step(pool, {source.image(0, layout)}), layout));
}

void convert_l2_pool(Translation& source) {
  const auto [pool, layout] = pool_and_layout(source, Pool::Kind::Average);
  source.bind_real_output(
      0, source.in_layout(l2_pool(source.term(source.as_float(source.image(0, layout))), pool), layout));
}

template <Resize::Kind Kind>
void convert_resize(Translation& source) {
  constexpr std::size_t layout = 3;
  Network& network = source.network();
  const Value image = source.image(0, layout);
  Value size;
  if (source.operand(1).type.code == ANEURALNETWORKS_INT32) {
    size = network.integers({source.integer(2), source.integer(1)});
  } else {
    const Value sizes =
        source.as_float(source.step(Gather{}, {source.step(ShapeOf{}, {image}), network.integers({1, 2})}));
    const Value scales = network.constant(Tensor::of<float>({2}, {source.real(2), source.real(1)}));
    size = source.step(Cast{DataType::Int32}, {source.step(Binary{Binary::Kind::Mul}, {sizes, scales})});
  }
  source.bind_output(
      0, source.in_layout(source.step(Resize{Kind, source.flag(4), source.flag(5)}, {image, size}), layout));
}

void convert_instance_norm(Translation& source) {
  constexpr std::size_t layout = 4;
  const auto real = [&](Value value) { return source.term(source.as_float(value)); };
  const auto mean = [](Term image) { return image.reduce(Reduce::Kind::Mean, {1, 2}); };
  const Term image = real(source.image(0, layout));
  const Term centered = image - mean(image);
  const Term spread = (mean(centered * centered) + real(source.required(3))).map(Unary::Kind::Sqrt);
  source.bind_real_output(
      0, source.in_layout(centered * (real(source.required(1)) / spread) + real(source.required(2)), layout));
}

template <class T>
void convert_blocks(Translation& source) {
  source.bind_output(0, source.in_layout(source.step(T{source.integer(1)}, {source.image(0, 2)}), 2));
}

void convert_space_to_batch(Translation& source) {
  const Value none = source.network().constant(Tensor::zeros({DataType::Int32, {1, 2}}));
  const Value padded =
      source.step(Pad{}, {source.image(0, 3), source.step(Concat{0}, {none, source.required(2), none})});
  source.bind_output(0, source.in_layout(source.step(SpaceToBatch{}, {padded, source.required(1)}), 3));
}

void convert_batch_to_space(Translation& source) {
  source.bind_output(
      0, source.in_layout(source.step(BatchToSpace{}, {source.image(0, 2), source.required(1)}), 2));
}

constexpr std::string_view pool_forms = "Ti6?b>T|Ti9?b>T";

constexpr Converter image_table[] = {
    {ANEURALNETWORKS_AVERAGE_POOL_2D, "FQ", pool_forms, convert_pool<Pool::Kind::Average>},
    {ANEURALNETWORKS_BATCH_TO_SPACE_ND, "FQ", "TI?b>T", convert_batch_to_space},
    {ANEURALNETWORKS_CONV_2D, "FQ", "TWAi4?b?ii>T|TWAi7?b?ii>T", convert_conv<Grouping::None>},
    {ANEURALNETWORKS_DEPTHWISE_CONV_2D, "FQ", "TWAi5?b?ii>T|TWAi8?b?ii>T", convert_conv<Grouping::Depthwise>},
    {ANEURALNETWORKS_DEPTH_TO_SPACE, "FQ", "Ti?b>T", convert_blocks<DepthToSpace>},
    {ANEURALNETWORKS_FULLY_CONNECTED, "FQ", "TTAi>T", convert_fully_connected, 4},
    {ANEURALNETWORKS_GROUPED_CONV_2D, "FQ", "TWAi5b>T|TWAi8b>T", convert_conv<Grouping::Given>},
    {ANEURALNETWORKS_INSTANCE_NORMALIZATION, "F", "Tfffb>T", convert_instance_norm},
    {ANEURALNETWORKS_L2_POOL_2D, "F", pool_forms, convert_l2_pool},
    {ANEURALNETWORKS_MAX_POOL_2D, "FQ", pool_forms, convert_pool<Pool::Kind::Max>},
    {ANEURALNETWORKS_RESIZE_BILINEAR, "FQ", "Tii?b?b?b>T|Tff?b?b?b>T",
     convert_resize<Resize::Kind::Bilinear>},
    {ANEURALNETWORKS_RESIZE_NEAREST_NEIGHBOR, "FQ", "Tiib?b?b>T|Tffb?b?b>T",
     convert_resize<Resize::Kind::Nearest>},
    {ANEURALNETWORKS_SPACE_TO_BATCH_ND, "FQ", "TII?b>T", convert_space_to_batch},
    {ANEURALNETWORKS_SPACE_TO_DEPTH, "FQ", "Ti?b>T", convert_blocks<SpaceToDepth>},
    {ANEURALNETWORKS_TRANSPOSE_CONV_2D, "FQ", "TWAIi4b>T|TWAi7b>T", convert_transpose_conv},
};

}  // namespace

std::span<const Converter> image_converters() { return image_table; }

}  // namespace gannet::nnapi
