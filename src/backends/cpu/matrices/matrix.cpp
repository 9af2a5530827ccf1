#include "backends/cpu/matrices/matrix.h"

#include <cstring>
#include <numeric>

namespace gannet::cpu {
namespace {

/// What a weight is more than the signed byte that stands for it.
std::int32_t excess_of(const TensorType& weights, Index row) {
  return (weights.data_type == DataType::UInt8 ? 128 : 0) - weights.quantization.zero_point(row);
}

template <class T>
std::uint32_t total_of(const std::byte* elements, Index count) {
  const auto* first = reinterpret_cast<const T*>(elements);
  return std::accumulate(first, first + count, std::uint32_t{0});
}

}  // namespace

class Matrix::Packer {
 public:
  explicit Packer(const Matrix& matrix)
      : matrix_(matrix),
        pack_(matrix.kernels_.pack),
        channels_(matrix.result_bytes() / word_bytes),
        width_(panel_blocks * matrix.isa_.lanes),
        word_size_(pack_ == 1 ? word_bytes : pack_),
        biases_(channels_),
        weight_totals_(matrix.is_hybrid_ ? channels_ : 0),
        channel_scales_(weight_totals_.size()),
        real_biases_(weight_totals_.size()) {}

  PackCache::Entry pack(const std::vector<MatrixPart>& parts) && {
    weights_.reserve(channels_ * matrix_.words_ * word_size_);
    Index first = 0;
    for (const MatrixPart& part : parts) {
      if (part.bias != nullptr) {
        void* biases = matrix_.is_hybrid_ ? static_cast<void*>(&real_biases_[first]) : &biases_[first];
        std::memcpy(biases, part.bias->data() + part.first_row * word_bytes, part.rows * word_bytes);
      }
      for (Index done = 0, count = 0; done < part.rows; done += count) {
        count = std::min(part.rows - done, width_ - (first + done) % width_);
        put_rows(part, part.first_row + done, count, first + done);
      }
      first += matrix_.stride_;
    }
    return entry_of(std::move(weights_), std::move(biases_), std::move(excesses_), std::move(weight_totals_),
                    std::move(channel_scales_), std::move(real_biases_));
  }

 private:
  /// Rows of `part` from `row` on, which all fall in one panel.
  void put_rows(const MatrixPart& part, Index row, Index count, Index channel) {
    const Index words = matrix_.words_;
    const std::byte* from = part.weights->data() + row * words * word_bytes;
    if (pack_ > 1) {
      bytes_.resize(count * words * pack_);
      from = bytes_.data();
      for (Index i = 0; i < count; ++i)
        stage_integers(*part.weights, row + i, channel + i, &bytes_[i * words * pack_]);
    }
    // Growing by a panel at a time clears each while it is in cache.
    const Index panel = channel / width_;
    weights_.resize((panel + 1) * words * width_ * word_size_);
    matrix_.isa_.tensors.transpose({from, &weights_[(panel * words * width_ + channel % width_) * word_size_],
                                    word_size_, count, words, words, width_});
  }

  void stage_integers(const Tensor& source, Index row, Index channel, std::byte* bytes) {
    const Index count = matrix_.format_.channels;
    const std::byte* stored = source.data() + row * count;
    std::transform(stored, stored + count, bytes,
                   [flip = std::byte{0x80} ^ std::byte{flip_of(source.type())}](std::byte weight) {
                     return weight ^ flip;
                   });
    const std::int32_t excess = excess_of(source.type(), row);
    if (excess != 0) {
      excesses_.resize(channels_);
      excesses_[channel] = excess;
    }
    const std::int32_t total = wrap(total_of<std::int8_t>(bytes, count) + count * excess);
    if (matrix_.is_hybrid_) {
      weight_totals_[channel] = total;
      channel_scales_[channel] = source.type().quantization.scale(row);
    } else {
      biases_[channel] =
          wrap(biases_[channel] -
               std::int64_t{total} * zero_element(matrix_.kernels_, matrix_.format_.zero_point));
    }
  }

  const Matrix& matrix_;
  Index pack_, channels_;
  /// The channels of a panel, and the bytes that one has for a word.
  Index width_, word_size_;
  Buffer weights_;
  AlignedVector<std::int32_t> biases_, excesses_, weight_totals_;
  AlignedVector<float> channel_scales_, real_biases_;
  // Integer rows on their way.
  std::vector<std::byte> bytes_;
};

Matrix::Matrix(const Workshop& shop, const TensorType& input, const std::vector<MatrixPart>& parts,
               bool asymmetric_inputs)
    : isa_(shop.isa),
      is_hybrid_(!input.is_quantized() && parts[0].weights->type().is_quantized()),
      asymmetric_inputs_(asymmetric_inputs),
      kernels_(parts[0].weights->type().is_quantized() ? isa_.integer_layers : isa_.real_layers),
      format_(row_format(kernels_, input, 1, parts[0].weights->type().shape.back(), 0)),
      stride_(round_up(parts[0].rows, isa_.lanes)),
      panels_(divide_up(stride_ * std::ssize(parts), panel_blocks * isa_.lanes)),
      words_(divide_up(format_.channels, kernels_.pack)),
      staged_bytes_(words_ * word_bytes + Index{sizeof(Grid)}) {
  Digest identity;
  identity.add(is_hybrid_, zero_element(kernels_, format_.zero_point));
  for (const MatrixPart& part : parts) {
    identity.add(reinterpret_cast<std::uintptr_t>(part.weights), reinterpret_cast<std::uintptr_t>(part.bias),
                 part.first_row, part.rows);
  }
  PackCache::Entry& shared = shop.matrices[identity.words];
  if (!shared.owner)
    shared = shop.cache.get([&] { return key_of(parts); }, [&] { return Packer{*this}.pack(parts); });
  packed_ = shared;
}

PackCache::Key Matrix::key_of(const std::vector<MatrixPart>& parts) const {
  Digest digest;
  digest.add_bytes(std::as_bytes(std::span{std::string_view{isa_.name}})).add(is_hybrid_, format_.zero_point);
  for (const MatrixPart& part : parts)
    add_tensor(add_tensor(digest, part.weights), part.bias).add(part.first_row, part.rows);
  return digest.words;
}

void Matrix::stage(const void* row, std::byte* staged) const {
  if (!is_hybrid_) return kernels_.import_plain(format_, static_cast<const std::byte*>(row), staged);
  const auto* values = static_cast<const float*>(row);
  const DynamicQuantization grid{isa_.matrices.range_of(values, format_.channels), asymmetric_inputs_};
  isa_.matrices.quantize_row(grid.inverse_scale(), grid.zero_point(), kernels_.pack, values, staged,
                             format_.channels);
  *reinterpret_cast<Grid*>(staged + words_ * word_bytes) = {grid.scale(),
                                                            zero_element(kernels_, grid.zero_point() + 128)};
}

void Matrix::add_excesses(const std::byte* staged, std::uint32_t* sums) const {
  const auto total_of_bytes = kernels_.byte_flip != 0 ? total_of<std::int8_t> : total_of<std::uint8_t>;
  const std::uint32_t total =
      (kernels_.pack == 2 ? total_of<std::int16_t> : total_of_bytes)(staged, format_.channels);
  for (const std::uint32_t excess : part_of<std::uint32_t>(packed_, excesses)) *sums++ += excess * total;
}

void Matrix::multiply(const std::byte* staged, Index count, std::byte* results, ThreadPool& threads,
                      bool backwards) const {
  const auto kernel = kernels_.pack == 1 ? isa_.matrices.real_product : isa_.matrices.integer_product;
  // Reading weights goes at about this many times the pace of the work that `in_parts` measures by.
  const Index pace = kernels_.pack == 1 ? 8 : 4;
  in_parts(threads, panels_, std::ssize(packed_.parts[weights]) / panels_ * divide_up(count, 2) / pace,
           [&](Index first, Index last) {
             kernel({packed_.parts[weights].data(), packed_.parts[biases].data(), words_, panels_, staged,
                     staged_bytes_, count, results, first, last, backwards});
           });
  for (Index row = 0; !packed_.parts[excesses].empty() && row < count; ++row)
    add_excesses(staged + row * staged_bytes_,
                 reinterpret_cast<std::uint32_t*>(results + row * result_bytes()));
  for (Index row = 0; is_hybrid_ && row < count; ++row) {
    const auto [scale, zero] =
        *reinterpret_cast<const Grid*>(staged + row * staged_bytes_ + words_ * word_bytes);
    std::byte* sums = results + row * result_bytes();
    isa_.matrices.scale_sums(
        {part_of<std::int32_t>(packed_, weight_totals).data(), part_of<float>(packed_, channel_scales).data(),
         part_of<float>(packed_, real_biases).data(), zero, scale},
        sums, reinterpret_cast<float*>(sums), result_bytes() / word_bytes, 1);
  }
}

ChannelRounder::ChannelRounder(const Isa& isa, const std::vector<Rescale>& rescales, const TensorType& result)
    : isa_(isa), count_(std::ssize(rescales)), result_(byte_result(result, rescales[0].bounds)) {
  for (Index i = 0; i < round_up(count_, isa.lanes); ++i) {
    const Rescale& rescale = rescales[std::min(i, count_ - 1)];
    const Multiplier& multiplier = rescale.multiplier;
    if (rescale.factor) factors_.push_back(*rescale.factor);
    mantissas_.push_back(multiplier.mantissa);
    left_shifts_.push_back(multiplier.left_shift());
    right_shifts_.push_back(multiplier.right_shift());
  }
}

}  // namespace gannet::cpu
