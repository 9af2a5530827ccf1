#include <cmath>

#include "formats/tflite/converters.h"
#include "graph/compose.h"

namespace gannet::tflite {
namespace {

void convert_reshape(const Translation& source) {
  if (const Value shape = source.input(1)) {
    const TensorType& type = source.network().type(shape);
    if (type.data_type == DataType::Int32 && (!type.shape.has_rank() || type.shape.rank() == 1)) {
      source.emit(Reshape{});
      return;
    }
  }
  // Old files give the shape as an option, and write a scalar's as [0].
  auto sizes = numbers_of<std::int32_t>(source.options<file::ReshapeOptions>().shape());
  if (sizes == std::vector{0}) sizes.clear();
  source.emit(Reshape{}, {source.input(0), source.network().integers(sizes)});
}

void convert_concat(const Translation& source) {
  const auto& options = source.options<file::ConcatOptions>();
  require(options.activation() == file::Fused::None, "a fused activation is not supported");
  source.emit(Concat{options.axis()});
}

void convert_pack(const Translation& source) {
  const int axis = source.options<file::PackOptions>().axis();
  source.emit(Concat{axis}, with_new_axis(source.network(), source.inputs(), axis));
}

void convert_unpack(const Translation& source) {
  const int axis = source.options<file::UnpackOptions>().axis();
  const std::vector<Value> parts = source.network().add_node(
      Split{source.output_count()}, {source.input(0), source.network().integers({axis})});
  for (std::size_t i = 0; i < parts.size(); ++i) {
    source.bind_output(i, source.step(Squeeze{{axis}}, {parts[i]}, source.output_type(i)));
  }
}

void convert_strided_slice(const Translation& source) {
  const auto& options = source.options<file::StridedSliceOptions>();
  source.emit(Slice{options.open_begin_mask(), options.open_end_mask(), options.index_mask(),
                    options.new_axis_mask(), options.ellipsis_mask(), options.end_is_offset()});
}

/// The condition has the shape of the others, or is a scalar, or has one flag for each of their rows.
void convert_select(const Translation& source) {
  Term condition = source.input(0);
  if (condition.type().shape.rank() == 1) condition = condition.expand(axes_from(1, source.ranked(1).rank()));
  source.emit(Select{}, {condition, source.input(1), source.input(2)});
}

void convert_zeros_like(const Translation& source) {
  source.emit(Broadcast{}, {source.input(0).like(0), source.input(0).sizes()});
}

/// A sequence [N, W, C] is taken as an image of one column.
template <class Rearrange>
void emit_tiles(const Translation& source, const Rearrange& rearrange) {
  const Term amounts = source.input(2).cast(DataType::Int64).reshape({-1});
  const Term tile = source.input(1).cast(DataType::Int64);
  if (source.ranked(0).rank() != 3) return source.bind_output(0, rearrange(source.ranked(0), tile, amounts));
  const Term image = rearrange(source.ranked(0).expand({2}), source.concat({tile, source.list({1})}),
                               source.concat({amounts, source.list({0, 0})}));
  source.bind_output(0, image.squeeze(2));
}

void convert_space_to_batch(const Translation& source) {
  emit_tiles(source, [&](Term image, Term tile, Term padding) {
    const Term none = source.list({0, 0});
    return image.then(Pad{}, {source.concat({none, padding, none})}).then(SpaceToBatch{}, {tile});
  });
}

void convert_batch_to_space(const Translation& source) {
  emit_tiles(source, [&](Term image, Term tile, Term crops) {
    const Term whole = image.then(BatchToSpace{}, {tile});
    // A negative end counts from the back, so no crop at all needs an end past it.
    const Term after = crops.gather(source.list({1, 3}));
    const Term ends = (after > after.like(0)).select(after.like(0) - after, after.like(HUGE_VAL));
    return whole.then(SliceAxes{},
                      {crops.gather(source.list({0, 2})), ends, source.list({1, 1}), source.list({1, 2})});
  });
}

/// Broadcasting a tensor of one shape to the other checks them, too. An empty axis in front keeps it small.
void convert_broadcast_shapes(const Translation& source) {
  const auto rank = [&](std::size_t input) { return source.input(input).size(0); };
  const auto hollow = [&](std::size_t input) {
    const Term ones = source.number(1).broadcast(rank(0).with(Binary::Kind::Max, rank(1)) - rank(input));
    return source.concat({source.list({0}), ones, source.input(input).cast(DataType::Int64)});
  };
  source.bind_output(0, source.number(0).broadcast(hollow(0)).broadcast(hollow(1)).sizes().slice(0, 1).cast(
                            source.output_type().data_type));
}

/// Spreads each axis out in turn, by padding a new axis after it.
void convert_dilate(const Translation& source) {
  Term data = source.ranked(0);
  const Index rank = data.rank();
  for (Index axis = 0; axis < rank; ++axis) {
    const Term gap = source.input(1).cast(DataType::Int64).slice(0, axis, axis + 1) - 1;
    const auto zeros = [&](Index count) { return source.list(std::vector<Index>(count)); };
    const Term sizes = data.sizes();
    const Term length = data.size(axis) * (gap + 1);
    data = data.expand({axis + 1})
               .then(Pad{}, {source.concat({zeros(2 * axis + 3), gap, zeros(2 * (rank - axis - 1))}),
                             source.input(2)});
    data = data.reshape(source.concat({sizes.slice(0, 0, axis), length, sizes.slice(0, axis + 1)}))
               .slice(axis, source.list({0}), length - gap);
  }
  source.bind_output(0, data);
}

constexpr Converter movement_table[] = {
    {Builtin::BATCH_TO_SPACE_ND, convert_batch_to_space},
    {Builtin::BROADCAST_ARGS, convert_broadcast_shapes},
    {Builtin::BROADCAST_TO, as_it_is<Broadcast>},
    {Builtin::CONCATENATION, convert_concat},
    // Sparse constants are made dense as they are read.
    {Builtin::DENSIFY, [](const Translation& source) { source.emit(Cast{source.output_type().data_type}); }},
    {Builtin::DEPTH_TO_SPACE,
     [](const Translation& source) {
       source.emit(DepthToSpace{source.options<file::DepthToSpaceOptions>().block()});
     }},
    {Builtin::DILATE, convert_dilate},
    {Builtin::DYNAMIC_UPDATE_SLICE, as_it_is<Paste>},
    {Builtin::EXPAND_DIMS, as_it_is<ExpandDims>},
    {Builtin::FILL,
     [](const Translation& source) { source.emit(Broadcast{}, {source.input(1), source.input(0)}); }},
    {Builtin::GATHER,
     [](const Translation& source) {
       const auto& options = source.options<file::GatherOptions>();
       source.emit(Gather{options.axis(), options.batch_axes()});
     }},
    {Builtin::GATHER_ND, as_it_is<GatherNd>},
    {Builtin::MIRROR_PAD,
     [](const Translation& source) {
       source.emit(Pad{source.options<file::MirrorPadOptions>().is_symmetric() ? Pad::Mode::Symmetric
                                                                               : Pad::Mode::Reflect});
     }},
    {Builtin::PACK, convert_pack},
    {Builtin::PAD, as_it_is<Pad>},
    {Builtin::PADV2, as_it_is<Pad>},
    {Builtin::RANK,
     [](const Translation& source) { source.bind_output(0, rank_of(source.input(0), DataType::Int32)); }},
    {Builtin::RESHAPE, convert_reshape},
    {Builtin::REVERSE_V2, as_it_is<Reverse>},
    {Builtin::SELECT, convert_select},
    {Builtin::SELECT_V2, as_it_is<Select>},
    {Builtin::SHAPE, [](const Translation& source) { source.emit(ShapeOf{source.output_type().data_type}); }},
    {Builtin::SLICE, as_it_is<Crop>},
    {Builtin::SPACE_TO_BATCH_ND, convert_space_to_batch},
    {Builtin::SPACE_TO_DEPTH,
     [](const Translation& source) {
       source.emit(SpaceToDepth{source.options<file::SpaceToDepthOptions>().block()});
     }},
    {Builtin::SPLIT,
     [](const Translation& source) {
       source.emit(Split{source.output_count()}, {source.input(1), source.input(0)});
     }},
    {Builtin::SPLIT_V,
     [](const Translation& source) {
       source.emit(Split{source.output_count()}, {source.input(0), source.input(2), source.input(1)});
     }},
    {Builtin::SQUEEZE,
     [](const Translation& source) {
       source.emit(Squeeze{numbers_of<int>(source.options<file::SqueezeOptions>().axes())});
     }},
    {Builtin::STRIDED_SLICE, convert_strided_slice},
    {Builtin::TILE, as_it_is<Tile>},
    {Builtin::TRANSPOSE, as_it_is<Transpose>},
    {Builtin::UNPACK, convert_unpack},
    {Builtin::ZEROS_LIKE, convert_zeros_like},
};

}  // namespace

std::span<const Converter> movement_converters() { return movement_table; }

}  // namespace gannet::tflite
