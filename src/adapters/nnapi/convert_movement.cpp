#include <numeric>
#include <utility>

#include "adapters/nnapi/converters.h"
#include "graph/compose.h"

namespace gannet::nnapi {
namespace {

void convert_concat(Translation& source) {
  const std::size_t count = source.input_count() - 1;
  source.emit(Concat{source.integer(count)}, source.inputs(0, count));
}

void convert_pack(Translation& source) {
  const int axis = source.integer(0);
  require(axis >= 0, "the axis cannot be negative, but is {}", axis);
  source.emit(Concat{axis},
              with_new_axis(source.network(), source.inputs(1, source.input_count() - 1), axis));
}

void convert_pad_with_value(Translation& source) {
  source.emit(Pad{}, {source.input(0), source.input(1),
                      source.step(Cast{source.type(0).data_type}, {source.input(2)})});
}

void convert_mirror_pad(Translation& source) {
  const int mode = source.integer(2);
  require(mode == 0 || mode == 1, "there is no mirror mode {}", mode);
  source.emit(Pad{mode == 0 ? Pad::Mode::Reflect : Pad::Mode::Symmetric}, source.inputs(0, 2));
}

void convert_split(Translation& source) {
  require(std::cmp_equal(source.integer(2), source.output_count()), "it has {} outputs for {} parts",
          source.output_count(), source.integer(2));
  source.emit(Split{source.output_count()}, source.inputs(0, 2));
}

void convert_strided_slice(Translation& source) {
  const auto mask = [&](std::size_t index) { return static_cast<std::uint32_t>(source.integer(index)); };
  const Value sliced = source.step(Slice{mask(4), mask(5)}, source.inputs(0, 4), source.output_type());
  // An axis is dropped after it is sliced like any other, so exactly one element must be left of it.
  Squeeze squeeze;
  const std::vector<int> steps = mask(6) != 0 ? source.integers(3) : std::vector<int>{};
  for (int axis = 0; axis < std::min<Index>(std::ssize(steps), Shape::max_rank); ++axis) {
    if ((mask(6) >> axis & 1) == 0) continue;
    require(steps[axis] > 0, "a dropped axis needs a positive stride");
    squeeze.axes.push_back(axis);
  }
  source.bind_output(0, squeeze.axes.empty() ? sliced : source.step(squeeze, {sliced}));
}

void convert_transpose(Translation& source) {
  Value order = source.input(1);
  if (!order) {
    std::vector<int> reversed(source.required(0).rank());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    order = source.network().integers(reversed);
  }
  source.emit(Transpose{}, {source.input(0), order});
}

/// A missing key gives a row of stored zeros.
void convert_hashtable_lookup(Translation& source) {
  const auto [rows, hits] = look_up(source.required(0), source.required(1), source.required(2));
  source.bind_outputs({rows, hits.cast(DataType::UInt8)});
}

void convert_rank(Translation& source) {
  source.bind_output(0, rank_of(source.required(0), DataType::Int32));
}

constexpr Converter movement_table[] = {
    {ANEURALNETWORKS_CHANNEL_SHUFFLE, "FQ", "Tii>T",
     [](Translation& source) {
       source.emit(ChannelShuffle{source.integer(1), source.integer(2)}, {source.input(0)});
     },
     4},
    {ANEURALNETWORKS_CONCATENATION, "FQ", "T+i>T", convert_concat, 4},
    {ANEURALNETWORKS_EMBEDDING_LOOKUP, "FQI", "IT>T",
     [](Translation& source) { source.emit(Gather{}, {source.input(1), source.input(0)}); }},
    {ANEURALNETWORKS_EXPAND_DIMS, "FQI", "Ti>T", as_it_is<ExpandDims>},
    {ANEURALNETWORKS_FILL, "FI", "Iv>T",
     [](Translation& source) { source.emit(Broadcast{}, {source.input(1), source.input(0)}); }},
    {ANEURALNETWORKS_GATHER, "FQI", "TiI>T",
     [](Translation& source) { source.emit(Gather{source.integer(1)}, {source.input(0), source.input(2)}); }},
    {ANEURALNETWORKS_HASHTABLE_LOOKUP, "FQI", "IIT>TU", convert_hashtable_lookup},
    {ANEURALNETWORKS_MIRROR_PAD, "FQI", "TIi>T", convert_mirror_pad},
    {ANEURALNETWORKS_PACK, "FQI", "iT+>T", convert_pack},
    {ANEURALNETWORKS_PAD, "FQ", "TI>T", as_it_is<Pad>, 4},
    {ANEURALNETWORKS_PAD_V2, "FQ", "TIv>T", convert_pad_with_value, 4},
    {ANEURALNETWORKS_RANK, "*", "T>i", convert_rank},
    {ANEURALNETWORKS_RESHAPE, "FQI", "TI>T", as_it_is<Reshape>, 4},
    {ANEURALNETWORKS_REVERSE, "FQI", "TI>T", as_it_is<Reverse>},
    {ANEURALNETWORKS_SLICE, "FQI", "TII>T", as_it_is<Crop>},
    {ANEURALNETWORKS_SPLIT, "FQI", "Tii>T+", convert_split},
    {ANEURALNETWORKS_SQUEEZE, "FQ", "TI>T",
     [](Translation& source) {
       source.emit(Squeeze{source.input(1) ? source.integers(1) : std::vector<int>{}}, {source.input(0)});
     },
     4},
    {ANEURALNETWORKS_STRIDED_SLICE, "FQ", "TIIIiii>T", convert_strided_slice, 4},
    {ANEURALNETWORKS_TILE, "FQI", "TI>T", as_it_is<Tile>},
    {ANEURALNETWORKS_TRANSPOSE, "FQ", "TI>T", convert_transpose, 4},
};

}  // namespace

std::span<const Converter> movement_converters() { return movement_table; }

}  // namespace gannet::nnapi
