#include "adapters/delegate/options.h"

#include <algorithm>
#include <cstring>

#include "core/buffer.h"

namespace gannet::delegate {
namespace {

using tflite::file::Builtin;
using tflite::file::Options;

/// `members` has two characters for each member of the C structure: its kind, and the position of its field.
///   w  an int or a float        e  an enum, stored in a byte    b  a bool
///   p  an enum that counts from 1, where the stored one counts from 0
///   l  eight ints and how many are used                         f  a count and a pointer to floats
/// The two enums of element types differ, but agree on int32, which is all that is asked of a bias type.
struct OptionsLayout {
  Builtin builtin;
  Options kind;
  std::string_view members;
};

constexpr std::string_view pool_members = "p0w1w2w3w4e5";
constexpr std::string_view volume_members = "p0w2w3w1w6w7w5e4";

constexpr OptionsLayout layouts[] = {
    {Builtin::ADD, Options::AddOptions, "e0b1"},
    {Builtin::AVERAGE_POOL_2D, Options::PoolOptions, pool_members},
    {Builtin::BATCH_MATMUL, Options::MatMulOptions, "b0b1b2"},
    {Builtin::BIDIRECTIONAL_SEQUENCE_LSTM, Options::TwoWayLstmOptions, "e0w1w2b3b4b5"},
    {Builtin::BIDIRECTIONAL_SEQUENCE_RNN, Options::TwoWayRnnOptions, "b0e1b2b3"},
    {Builtin::BUCKETIZE, Options::BucketizeOptions, "f0"},
    {Builtin::CONCATENATION, Options::ConcatOptions, "w0e1"},
    {Builtin::CONV_2D, Options::ConvOptions, "p0w1w2e3w4w5e6"},
    {Builtin::CONV_3D, Options::VolumeOptions, volume_members},
    {Builtin::CONV_3D_TRANSPOSE, Options::VolumeOptions, volume_members},
    {Builtin::CUMSUM, Options::CumsumOptions, "b0b1"},
    {Builtin::DEPTHWISE_CONV_2D, Options::DepthwiseOptions, "p0w1w2w3e4w5w6"},
    {Builtin::DEPTH_TO_SPACE, Options::DepthToSpaceOptions, "w0"},
    {Builtin::DIV, Options::DivOptions, "e0"},
    {Builtin::FAKE_QUANT, Options::FakeQuantOptions, "w0w1w2b3"},
    {Builtin::FULLY_CONNECTED, Options::FullyConnectedOptions, "e0e1b2b3e4"},
    {Builtin::GATHER, Options::GatherOptions, "w0w1"},
    {Builtin::GELU, Options::GeluOptions, "b0"},
    {Builtin::L2_NORMALIZATION, Options::L2NormOptions, "e0"},
    {Builtin::L2_POOL_2D, Options::PoolOptions, pool_members},
    {Builtin::LEAKY_RELU, Options::LeakyReluOptions, "w0"},
    {Builtin::LOCAL_RESPONSE_NORMALIZATION, Options::ResponseNormOptions, "w0w1w2w3"},
    {Builtin::LSH_PROJECTION, Options::ProjectionOptions, "e0"},
    {Builtin::LSTM, Options::LstmOptions, "e0w1w2e3b4"},
    {Builtin::MAX_POOL_2D, Options::PoolOptions, pool_members},
    {Builtin::MEAN, Options::ReduceOptions, "b0"},
    {Builtin::MIRROR_PAD, Options::MirrorPadOptions, "p0"},
    {Builtin::MUL, Options::MulOptions, "e0"},
    {Builtin::ONE_HOT, Options::OneHotOptions, "w0"},
    {Builtin::PACK, Options::PackOptions, "w0w1"},
    {Builtin::REDUCE_ALL, Options::ReduceOptions, "b0"},
    {Builtin::REDUCE_ANY, Options::ReduceOptions, "b0"},
    {Builtin::REDUCE_MAX, Options::ReduceOptions, "b0"},
    {Builtin::REDUCE_MIN, Options::ReduceOptions, "b0"},
    {Builtin::REDUCE_PROD, Options::ReduceOptions, "b0"},
    {Builtin::RESHAPE, Options::ReshapeOptions, "l0"},
    {Builtin::RESIZE_BILINEAR, Options::BilinearOptions, "b2b3"},
    {Builtin::RESIZE_NEAREST_NEIGHBOR, Options::NearestOptions, "b0b1"},
    {Builtin::REVERSE_SEQUENCE, Options::ReverseSequenceOptions, "w0w1"},
    {Builtin::RNN, Options::RnnOptions, "e0b1"},
    {Builtin::SOFTMAX, Options::SoftmaxOptions, "w0"},
    {Builtin::SPACE_TO_DEPTH, Options::SpaceToDepthOptions, "w0"},
    {Builtin::SQUEEZE, Options::SqueezeOptions, "l0"},
    {Builtin::STRIDED_SLICE, Options::StridedSliceOptions, "w0w1w2w3w4b5"},
    {Builtin::SUB, Options::SubOptions, "e0b1"},
    {Builtin::SUM, Options::ReduceOptions, "b0"},
    {Builtin::SVDF, Options::SvdfOptions, "w0e1b2"},
    {Builtin::TRANSPOSE_CONV, Options::TransposeConvOptions, "p0w1w2e3e4"},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, Options::SequenceLstmOptions, "e0w1w2b3b4b5"},
    {Builtin::UNIDIRECTIONAL_SEQUENCE_RNN, Options::SequenceRnnOptions, "b0e1b2"},
    {Builtin::UNPACK, Options::UnpackOptions, "w0w1"},
};

/// Reads a C structure's members in order.
class Members {
 public:
  explicit Members(const std::byte* first) : first_(first) {}

  template <class T>
  T next() {
    T value{};
    offset_ = round_up(offset_, alignof(T));
    std::memcpy(static_cast<void*>(&value), first_ + offset_, sizeof value);
    offset_ += sizeof value;
    return value;
  }

 private:
  const std::byte* first_;
  Index offset_ = 0;
};

flatbuffers::Offset<void> store_list(flatbuffers::FlatBufferBuilder& builder, char kind, Members members) {
  if (kind == 'f') {
    const int count = members.next<int>();
    return builder.CreateVector(members.next<const float*>(), count).Union();
  }
  const auto entries = members.next<std::array<int, 8>>();
  return builder.CreateVector(entries.data(), std::clamp(members.next<int>(), 0, 8)).Union();
}

}  // namespace

StoredOptions store_options(flatbuffers::FlatBufferBuilder& builder, Builtin builtin,
                            const std::byte* parsed) {
  const auto* layout = std::ranges::find(layouts, builtin, &OptionsLayout::builtin);
  if (layout == std::end(layouts) || parsed == nullptr) return {};
  Members members{parsed};
  // A list is the only member of its structure, and must be written before its table is.
  const char first = layout->members[0];
  const auto list =
      first == 'l' || first == 'f' ? store_list(builder, first, members) : flatbuffers::Offset<void>{};
  const flatbuffers::uoffset_t start = builder.StartTable();
  for (std::size_t at = 0; at < layout->members.size(); at += 2) {
    const flatbuffers::voffset_t field = flatbuffers::FieldIndexToOffset(layout->members[at + 1] - '0');
    switch (layout->members[at]) {
      case 'w': builder.AddElement(field, members.next<std::int32_t>()); break;
      case 'e': builder.AddElement(field, static_cast<std::int8_t>(members.next<int>())); break;
      case 'p': builder.AddElement(field, static_cast<std::int8_t>(members.next<int>() - 1)); break;
      case 'b': builder.AddElement(field, members.next<std::uint8_t>()); break;
      default: builder.AddOffset(field, list);
    }
  }
  return {layout->kind, builder.EndTable(start)};
}

}  // namespace gannet::delegate
