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
  Value condition = source.input(0);
  if (source.network().type(condition).shape.rank() == 1) {
    const Shape shape = source.network().type(source.input(1)).shape;
    require(shape.has_rank(), "the rank of the choices must be known");
    for (int axis = 1; axis < shape.rank(); ++axis)
      condition = source.step(ExpandDims{}, {condition, source.network().integers({axis})});
  }
  source.emit(Select{}, {condition, source.input(1), source.input(2)});
}

void convert_zeros_like(const Translation& source) {
  const Value zero = source.network().constant(Tensor::zeros({source.output_type().data_type, {}}));
  source.emit(Broadcast{}, {zero, source.step(ShapeOf{}, {source.input(0)})});
}

constexpr Converter movement_table[] = {
    {Builtin::BROADCAST_TO, as_it_is<Broadcast>},
    {Builtin::CONCATENATION, convert_concat},
    // Sparse constants are made dense as they are read.
    {Builtin::DENSIFY, [](const Translation& source) { source.emit(Cast{source.output_type().data_type}); }},
    {Builtin::DEPTH_TO_SPACE,
     [](const Translation& source) {
       source.emit(DepthToSpace{source.options<file::DepthToSpaceOptions>().block()});
     }},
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
    {Builtin::PACK, convert_pack},
    {Builtin::PAD, as_it_is<Pad>},
    {Builtin::PADV2, as_it_is<Pad>},
    {Builtin::RESHAPE, convert_reshape},
    {Builtin::REVERSE_V2, as_it_is<Reverse>},
    {Builtin::SELECT, convert_select},
    {Builtin::SELECT_V2, as_it_is<Select>},
    {Builtin::SHAPE, [](const Translation& source) { source.emit(ShapeOf{source.output_type().data_type}); }},
    {Builtin::SLICE, as_it_is<Crop>},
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
