// Operators that make, reshape, join and cut tensors.
#include <algorithm>

#include "formats/onnx/converters.h"

namespace gannet::onnx {
namespace {

void convert_constant(const Translation& source) {
  const Builder& builder = source.builder();
  for (const Text name : {"value", "sparse_value"}) {
    if (const std::optional<Tensor> tensor = source.tensor(name)) source.bind(builder.constant(*tensor));
  }
  if (const Attribute* list = source.attribute("value_floats"))
    source.bind(builder.constant(Tensor::of({std::ssize(list->reals)}, list->reals)));
  if (source.attribute("value_float") != nullptr)
    source.bind(builder.scalar(source.number("value_float", 0), DataType::Float32));
  if (source.attribute("value_ints") != nullptr) source.bind(builder.list(source.integers("value_ints")));
  if (source.attribute("value_int") != nullptr)
    source.bind(builder.list(source.integers("value_int")).reshape(builder.list({})));
}

void convert_constant_of_shape(const Translation& source) {
  const Builder& builder = source.builder();
  const Term value = builder.constant(source.tensor("value").value_or(Tensor::of<float>({}, {0})));
  source.bind(value.reshape(builder.list({})).broadcast(source.input(0)));
}

void convert_range(const Translation& source) {
  source.ignore({"stash_type"});
  source.bind_like_input(source.builder().step(Range{}, {source.real(0), source.real(1), source.real(2)}));
}

void convert_shape(const Translation& source) {
  const std::vector<Index> end = source.integers("end");
  const Index start = source.integer("start", 0);
  const Term sizes = source.input(0).sizes();
  source.bind(start == 0 && end.empty() ? sizes : sizes.slice(0, start, end.empty() ? far_end : end[0]));
}

void convert_flatten(const Translation& source) {
  const Term x = source.input(0);
  const Index axis = source.integer("axis", 1);
  require(!x.type().shape.has_rank() || std::abs(axis) <= x.rank(), "axis {} is outside shape {}", axis,
          x.type().shape);
  const auto product = [&](Index first, Index last) {
    return x.sizes().slice(0, first, last).reduce(Reduce::Kind::Product, {0});
  };
  source.bind(x.reshape(source.builder().concat({product(0, axis), product(axis, far_end)})));
}

void convert_transpose(const Translation& source) {
  std::vector<Index> order = source.integers("perm");
  if (order.empty()) {
    order = axes_from(0, source.input(0).rank());
    std::ranges::reverse(order);
  }
  source.bind(source.input(0).transpose(order));
}

void convert_split(const Translation& source) {
  const Builder& builder = source.builder();
  const Term x = source.input(0);
  const Index axis = source.integer("axis", 0);
  const std::size_t parts = source.node().outputs.size();
  Term sizes = source.list(1, "split");
  if (source.attribute("num_outputs") != nullptr) {
    require(std::cmp_equal(source.integer("num_outputs"), parts), "it has {} outputs, but num_outputs is {}",
            parts, source.integer("num_outputs"));
    // The last part takes what is left.
    const Term each = (x.size(axis) + static_cast<double>(parts - 1)) / static_cast<double>(parts);
    sizes =
        builder.concat({each.broadcast(builder.list({static_cast<Index>(parts) - 1})), builder.list({-1})});
  }
  const std::vector<Term> results = builder.steps(Split{parts}, {x, builder.list({axis}), sizes});
  source.bind_outputs({results.begin(), results.end()});
}

void convert_slice(const Translation& source) {
  const Term starts = source.list(1, "starts");
  const Term axes = source.list(3, "axes");
  const Term steps = source.list(4, "steps");
  source.bind(source.input(0).then(
      SliceAxes{}, {starts, source.list(2, "ends"), steps ? steps : starts.like(1).broadcast(starts.sizes()),
                    axes ? axes : starts.positions(-1)}));
}

/// `amounts` is [rank, 2], and a negative one crops.
Term pad_or_crop(const Builder& builder, Term x, Term amounts, const Pad& pad, Value value) {
  const std::optional<Tensor> fixed = builder.known(amounts);
  if (fixed && std::ranges::none_of(fixed->as<Index>(), [](Index amount) { return amount < 0; }))
    return x.then(pad, {amounts, value});
  const Term cuts = (amounts.like(0) - amounts).with(Binary::Kind::Max, amounts.like(0));
  const auto crop = [&](Term whole) {
    const Term starts = cuts.gather(builder.number(0), 1);
    return whole.then(Crop{}, {starts, whole.sizes() - starts - cuts.gather(builder.number(1), 1)});
  };
  // A cut may reach into constant padding on the other side. The other modes repeat only what is kept.
  return pad.mode == Pad::Mode::Constant ? crop(x.then(pad, {amounts + cuts, value}))
                                         : crop(x).then(pad, {amounts + cuts});
}

/// [rank, 2], from the amounts before some axes and then those after them.
Term amounts_for(Term x, Term listed, Term axes) {
  const Composer& builder = x.composer();
  const Term pairs = listed.reshape({2, -1}).transpose({1, 0});
  if (!axes) return pairs;
  const Term none = builder.number(0).broadcast(builder.concat({x.sizes().sizes(), builder.list({2})}));
  return none.then(Scatter{.negative = Scatter::Negative::CountsFromEnd}, {axes.expand({1}), pairs});
}

void convert_pad(const Translation& source) {
  using enum Pad::Mode;
  const Term x = source.input(0);
  const Pad pad{source.choice<Pad::Mode>(
      "mode", {{"constant", Constant}, {"reflect", Reflect}, {"edge", Edge}, {"wrap", Wrap}})};
  const float fallback = source.number("value", 0);
  // Only a Pad with no value can be fused into a convolution.
  const Value value = source.known_number(2, fallback) == 0
                          ? Value{}
                          : Value{source.input(2) ? source.input(2) : x.like(fallback)};
  source.bind(pad_or_crop(source.builder(), x, amounts_for(x, source.list(1, "pads"), source.list(3, "axes")),
                          pad, value));
}

void convert_center_crop(const Translation& source) {
  const Builder& builder = source.builder();
  const Term x = source.input(0);
  const Term axes = source.list(2, "axes");
  const Term growth = source.input(1).cast(DataType::Int64) - (axes ? x.sizes().gather(axes) : x.sizes());
  const Term before = growth / 2;
  source.bind(
      pad_or_crop(builder, x, amounts_for(x, builder.concat({before, growth - before}), axes), {}, {}));
}

/// Gannet's channels run (row, column, channel), which is ONNX's mode DCR.
bool has_channels_outermost(const Translation& source) {
  return source.choice<bool>("mode", {{"DCR", false}, {"CRD", true}});
}

void convert_depth_to_space(const Translation& source) {
  const int block = source.integer("blocksize");
  Term pixels = source.input(0).transpose({0, 2, 3, 1});
  if (has_channels_outermost(source))
    pixels = merge_axes(split_axis(pixels, 3, unknown, Index{block} * block).move_axis(4, 3), 3);
  source.bind(pixels.then(DepthToSpace{block}).transpose({0, 3, 1, 2}));
}

void convert_space_to_depth(const Translation& source) {
  const int block = source.integer("blocksize");
  Term pixels = source.input(0).transpose({0, 2, 3, 1}).then(SpaceToDepth{block});
  if (has_channels_outermost(source))
    pixels = merge_axes(split_axis(pixels, 3, Index{block} * block, unknown).move_axis(4, 3), 3);
  source.bind(pixels.transpose({0, 3, 1, 2}));
}

/// How far each element of the last two axes is above the diagonal.
Term diagonals(Term matrices) { return matrices.positions(-1) - matrices.positions(-2); }

void convert_eye(const Translation& source) {
  const Term x = source.input(0);
  const DataType type =
      source.attribute("dtype") != nullptr ? data_type_of(source.integer("dtype")) : x.data_type();
  source.bind(
      diagonals(x).is(Compare::Kind::Equal, source.builder().number(source.integer("k", 0))).cast(type));
}

void convert_triangle(const Translation& source) {
  const Term x = source.input(0);
  const Term edge = source.input(1) ? source.input(1) : source.builder().number(0);
  source.bind(
      (source.flag("upper", true) ? diagonals(x) >= edge : diagonals(x) <= edge).select(x, x.like(0)));
}

void convert_identity(const Translation& source) { source.bind(source.input(0)); }

constexpr Converter movement_table[] = {
    {"CenterCropPad", convert_center_crop},
    {"Concat",
     [](const Translation& source) {
       source.bind(source.builder().concat(source.inputs(), source.integer("axis")));
     }},
    {"Constant", convert_constant},
    {"ConstantOfShape", convert_constant_of_shape},
    {"DepthToSpace", convert_depth_to_space},
    {"Expand", as_it_is<Broadcast>},
    {"EyeLike", convert_eye},
    {"Flatten", convert_flatten},
    {"Identity", convert_identity},
    {"OptionalGetElement", convert_identity},
    {"OptionalHasElement",
     [](const Translation& source) {
       source.bind(source.builder().scalar(source.input(0) ? 1 : 0, DataType::Bool));
     }},
    {"Pad", convert_pad},
    {"Range", convert_range},
    {"Reshape",
     [](const Translation& source) {
       source.bind(source.input(0).then(Reshape{!source.flag("allowzero")}, {source.list(1, "shape")}));
     }},
    {"Shape", convert_shape},
    {"Size",
     [](const Translation& source) {
       source.bind(source.input(0).sizes().reduce(Reduce::Kind::Product, {0}, false));
     }},
    {"Slice", convert_slice},
    {"SpaceToDepth", convert_space_to_depth},
    {"Split", convert_split},
    {"Squeeze",
     [](const Translation& source) {
       source.bind(source.input(0).then(Squeeze{}, {source.list(1, "axes")}));
     }},
    {"Tile", as_it_is<Tile>},
    {"Transpose", convert_transpose},
    {"Trilu", convert_triangle},
    {"Unsqueeze",
     [](const Translation& source) {
       source.bind(source.input(0).then(ExpandDims{}, {source.list(1, "axes")}));
     }},
};

}  // namespace

Term split_axis(Term x, Index axis, Index outer, Index inner) {
  const Composer& builder = x.composer();
  const Index given = outer == unknown ? inner : outer;
  require(given > 0, "an axis cannot be split by {}", given);
  const Term part = builder.list({given});
  const Term rest = x.size(axis) / part;
  return x.reshape(builder.concat({x.sizes().slice(0, 0, axis), outer == unknown ? rest : part,
                                   outer == unknown ? part : rest, x.sizes().slice(0, axis + 1)}));
}

Term merge_axes(Term x, Index first, Index last) {
  const Term sizes = x.sizes();
  const Term merged = sizes.slice(0, first, last).reduce(Reduce::Kind::Product, {0});
  return x.reshape(x.composer().concat({sizes.slice(0, 0, first), merged, sizes.slice(0, last)}));
}

std::span<const Converter> movement_converters() { return movement_table; }

}  // namespace gannet::onnx
