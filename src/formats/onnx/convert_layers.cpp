// Convolutions, pools and matrix products. ONNX puts channels first, so each sits between transposes.
#include <algorithm>
#include <utility>

#include "core/type_switch.h"
#include "formats/onnx/converters.h"
#include "ops/rules.h"

namespace gannet::onnx {
namespace {

/// Entries [first, first + axes) of a list that has `lists` entries for each axis.
Window::PerAxis per_axis(const Translation& source, Text name, int axes, int fallback, int lists = 1,
                         int first = 0) {
  require(axes >= 1 && axes <= Window::max_axes, "it takes 1 to 3 spatial axes, and not {}", axes);
  Window::PerAxis values{fallback, fallback, fallback};
  const std::vector<Index> given = source.integers(name);
  require(given.empty() || std::ssize(given) == Index{axes} * lists, "attribute '{}' needs {} numbers", name,
          axes * lists);
  for (int axis = 0; axis < axes && !given.empty(); ++axis) {
    require(std::in_range<int>(given[first + axis]), "attribute '{}' cannot hold {}", name,
            given[first + axis]);
    values[axis] = static_cast<int>(given[first + axis]);
  }
  return values;
}

Window window_of(const Translation& source, int axes) {
  using enum Padding;
  return {per_axis(source, "strides", axes, 1), per_axis(source, "dilations", axes, 1),
          source.choice<Padding>("auto_pad", {{"NOTSET", Explicit},
                                              {"", Explicit},
                                              {"VALID", Explicit},
                                              {"SAME_UPPER", Same},
                                              {"SAME_LOWER", SameLower}}),
          per_axis(source, "pads", axes, 0, 2), per_axis(source, "pads", axes, 0, 2, axes)};
}

/// Channels last, and known to be that many: packing weights needs the number.
Term pixels_of(Term image, int rank, Index channels = unknown) {
  Shape shape = shape_of_rank(rank);
  shape[1] = channels;
  return image.declared(shape, image.type().quantization).move_axis(1, -1);
}

void convert_transpose_conv(const Translation& source) {
  source.ignore({"kernel_shape"});
  const Term filter = source.input(1);
  const Shape taps = filter.type().shape;
  const int axes = filter.rank() - 2;
  const Index groups = source.integer("group", 1);
  TransposeConv op{.window = window_of(source, axes), .extra = per_axis(source, "output_padding", axes, 0)};
  const Term image = pixels_of(source.input(0), filter.rank(), taps[0]);
  std::vector<Index> wanted = source.integers("output_shape");
  if (std::ssize(wanted) > axes) wanted.erase(wanted.begin(), wanted.end() - axes);
  require(wanted.empty() || std::ssize(wanted) == axes, "attribute 'output_shape' needs {} numbers", axes);
  const Padding padding = std::exchange(op.window.padding, Padding::Explicit);
  for (int axis = 0; axis < axes && (padding != Padding::Explicit || !wanted.empty()); ++axis) {
    const Index size = image.type().shape[axis + 1];
    require(taps[axis + 2] != unknown && (wanted.empty() || size != unknown),
            "its padding needs sizes that are not known yet");
    const Slide slide = Slide::over(op.window, axis, unknown, taps[axis + 2]);
    const Index excess =
        slide.extent() + op.extra[axis] +
        (wanted.empty() ? -slide.stride : (size - 1) * slide.stride - std::max<Index>(wanted[axis], 0));
    require(std::abs(excess) < Shape::max_elements - op.extra[axis], "its padding is too large");
    const auto total = static_cast<int>(std::max<Index>(excess, 0));
    op.window.before[axis] = padding == Padding::Same ? total / 2 : total - total / 2;
    op.window.after[axis] = total - op.window.before[axis];
    op.extra[axis] += static_cast<int>(total - excess);
  }
  // From [C, O / groups, taps...] to [O, taps..., C / groups].
  const Term weights = groups == 1
                           ? filter.move_axis(0, -1)
                           : merge_axes(split_axis(filter, 0, groups, unknown).move_axis(1, -1), 0, 2);
  source.bind(image.then(op, {weights, source.input(2)}).move_axis(-1, 1));
}

Pool pool_of(const Translation& source, Pool::Kind kind, int axes) {
  return {.kind = kind,
          .size = per_axis(source, "kernel_shape", axes, 1),
          .window = window_of(source, axes),
          .rounds_up = source.flag("ceil_mode")};
}

int pooled_axes(const Translation& source) {
  return static_cast<int>(source.integers("kernel_shape").size());
}

void convert_max_pool(const Translation& source) {
  const int axes = pooled_axes(source);
  const Pool pool = pool_of(source, Pool::Kind::Max, axes);
  const Term given = source.input(0).with_rank(axes + 2);
  // Pooling takes integers only with a scale.
  const Term image =
      pixels_of(is_integer(given.data_type()) ? given.declared(Shape::any(), {1, 0}) : given, axes + 2);
  source.bind_like_input(image.then(pool).move_axis(-1, 1));
  const bool is_column_major = source.flag("storage_order");
  if (!source.wants(1)) return;
  const Builder& builder = source.builder();
  const Term sizes = given.sizes().slice(0, 2);
  const Term area = sizes.reduce(Reduce::Kind::Product, {0});
  Term pixel = image.then(pool_of(source, Pool::Kind::ArgMax, axes)).move_axis(-1, 1);
  if (is_column_major) {
    std::vector<Index> reversed = axes_from(0, axes);
    std::ranges::reverse(reversed);
    pixel = builder.count_to(area)
                .reshape(sizes.gather(builder.list(reversed)))
                .transpose(reversed)
                .reshape({-1})
                .gather(pixel);
  }
  source.bind((given.positions(0) * given.size(1) + given.positions(1)) * area + pixel, 1);
}

void convert_max_unpool(const Translation& source) {
  const Builder& builder = source.builder();
  const int axes = pooled_axes(source);
  const Pool pool = pool_of(source, Pool::Kind::Max, axes);
  const Term x = source.input(0).with_rank(axes + 2);
  std::vector<Index> factors{1, 1};
  std::vector<Index> margins{0, 0};
  for (int axis = 0; axis < axes; ++axis) {
    factors.push_back(pool.window.strides[axis]);
    margins.push_back(Index{pool.size[axis]} - factors.back() - pool.window.before[axis] -
                      pool.window.after[axis]);
  }
  const Term shape = x.sizes() * builder.list(factors) + builder.list(margins);
  require(!source.input(2),
          "ONNX's releases disagree on the meaning of an output shape, so it is not supported");
  const Term zeros = x.like(0).broadcast(shape.reduce(Reduce::Kind::Product, {0}));
  source.bind(zeros.then(Scatter{}, {source.input(1).reshape({-1, 1}), x.reshape({-1})}).reshape(shape));
}

template <class Total>
void emit_power_pool(const Translation& source, const Total& total) {
  const Term x = source.real(0);
  const int power = source.integer("p", 2);
  const Term sums = total(x.map(Unary::Kind::Abs).with(Binary::Kind::Pow, x.like(power)));
  source.bind_like_input(sums.with(Binary::Kind::Pow, x.like(1.0 / power)));
}

void convert_power_pool(const Translation& source) {
  const int axes = pooled_axes(source);
  Pool pool = pool_of(source, Pool::Kind::Average, axes);
  pool.counts_padding = true;
  // The sum is an average times the window's size, so a last window that overhangs needs padding to count.
  if (std::exchange(pool.rounds_up, false) && pool.window.padding == Padding::Explicit) {
    for (int axis = 0; axis < axes; ++axis) {
      const Slide slide = Slide::over(pool.window, axis, unknown, pool.size[axis]);
      const Index reach = std::min(slide.after + slide.stride, slide.extent()) - 1;
      pool.window.after[axis] = static_cast<int>(std::max(slide.after, reach));
    }
  }
  emit_power_pool(source, [&](Term powers) {
    return (pixels_of(powers, axes + 2).then(pool) *
            (static_cast<double>(pool.size[0]) * pool.size[1] * pool.size[2]))
        .move_axis(-1, 1);
  });
}

template <Reduce::Kind Kind>
void convert_global_pool(const Translation& source) {
  source.bind(global_pool(source.input(0), Kind));
}

constexpr Converter layer_table[] = {
    {"AveragePool", [](const Translation& source) { source.bind(average_pool(source, source.input(0))); }},
    {"Conv",
     [](const Translation& source) {
       source.bind(convolve(source, source.input(0), source.input(1), source.input(2)));
     }},
    {"ConvTranspose", convert_transpose_conv},
    {"Gemm",
     [](const Translation& source) {
       source.bind(general_product(source, source.input(0), source.input(1), source.input(2)));
     }},
    {"GlobalAveragePool", convert_global_pool<Reduce::Kind::Mean>},
    {"GlobalLpPool",
     [](const Translation& source) {
       emit_power_pool(source, [](Term powers) { return global_pool(powers, Reduce::Kind::Sum); });
     }},
    {"GlobalMaxPool", convert_global_pool<Reduce::Kind::Max>},
    {"LpPool", convert_power_pool},
    {"MatMul",
     [](const Translation& source) { source.bind(multiply_matrices(source.input(0), source.input(1))); }},
    {"MaxPool", convert_max_pool},
    {"MaxUnpool", convert_max_unpool},
};

/// Whether a product with these weights can be a FullyConnected, which packs them once.
bool is_weight_matrix(Term weights) {
  const TensorType& type = weights.type();
  return type.shape.rank() == 2 && type.shape.count() > 0 &&
         (is_float(type.data_type) || type.is_quantized()) &&
         static_cast<const Builder&>(weights.composer()).is_fixed(weights);
}

}  // namespace

Term convolve(const Translation& source, Term image, Term filter, Value bias,
              const std::optional<TensorType>& result) {
  source.ignore({"kernel_shape"});
  const int rank = filter.type().shape.has_rank() ? filter.rank() : image.rank();
  const Conv conv{window_of(source, rank - 2)};
  const Term weights = pixels_of(filter, rank);
  const int groups = source.integer("group", 1);
  require(groups > 0, "the number of groups must be positive, but is {}", groups);
  return pixels_of(image, rank, size_product(weights.type().shape.back(), groups))
      .then(conv, {weights, bias}, result)
      .move_axis(-1, 1);
}

Term multiply_matrices(Term a, Term b, const std::optional<TensorType>& result) {
  if (is_weight_matrix(b)) return a.then(FullyConnected{.keep_rank = true}, {b.transpose({1, 0})}, result);
  const bool is_row = a.rank() == 1;
  const bool is_column = b.rank() == 1;
  Term product = (is_row ? a.expand({0}) : a).then(MatMul{}, {is_column ? b.expand({1}) : b}, result);
  if (is_row) product = product.squeeze(-2);
  return is_column ? product.squeeze(-1) : product;
}

Term general_product(const Translation& source, Term a, Term b, Term c) {
  if (source.opset() < 29) a = a.with_rank(2);
  if (source.flag("transA") && a.rank() > 1) a = a.move_axis(-1, -2);
  const Term weights = source.flag("transB") ? b.with_rank(2) : b.transpose({1, 0});
  const auto scaled = [&](Term x, Text attribute) {
    return source.number(attribute, 1) == 1 ? x : x * source.number(attribute, 1);
  };
  if (c) c = scaled(c, "beta");
  source.ignore({"beta"});
  if (source.number("alpha", 1) == 1 && is_weight_matrix(weights)) {
    const bool is_bias = c && c.type().shape == Shape{weights.type().shape[0]};
    const Term product = a.then(FullyConnected{.keep_rank = true}, {weights, is_bias ? c : Value{}});
    return c && !is_bias ? product + c : product;
  }
  const Term product = scaled(multiply_matrices(a, weights.transpose({1, 0})), "alpha");
  return c ? product + c : product;
}

Term average_pool(const Translation& source, Term image) {
  const int axes = pooled_axes(source);
  Pool pool = pool_of(source, Pool::Kind::Average, axes);
  const Window& window = pool.window;
  pool.counts_padding = source.flag("count_include_pad") &&
                        (window.padding != Padding::Explicit || window.before != Window::PerAxis{} ||
                         window.after != Window::PerAxis{});
  return pixels_of(image, axes + 2).then(pool).move_axis(-1, 1);
}

Term global_pool(Term image, Reduce::Kind kind) { return image.reduce(kind, axes_from(2, image.rank())); }

std::span<const Converter> layer_converters() { return layer_table; }

}  // namespace gannet::onnx
