#include "backends/cpu/matrices/matrix.h"

#include <cstring>
#include <numeric>

#include "backends/cpu/weights.h"

namespace gannet::cpu {
namespace {

/// How many signed bytes it may take to add up to one of these weights less its zero point.
Index passes_for(const Tensor& weights) {
  Index passes = 1;
  const Bounds bounds = bounds_of(weights.type().data_type);
  for (const std::int32_t zero_point : weights.type().quantization.zero_points) {
    passes =
        std::max({passes, divide_up(bounds.max - zero_point, 127), divide_up(zero_point - bounds.min, 128)});
  }
  return passes;
}

}  // namespace

class Matrix::Packer {
 public:
  explicit Packer(const Matrix& matrix)
      : matrix_(matrix),
        pack_(matrix.kernels_.pack),
        channels_(matrix.result_bytes() / word_bytes),
        weights_(channels_ * matrix.words_ * matrix.passes_ * (pack_ == 1 ? word_bytes : pack_)),
        biases_(channels_),
        weight_totals_(matrix.is_hybrid_ ? channels_ : 0),
        channel_scales_(weight_totals_.size()),
        real_biases_(weight_totals_.size()) {}

  PackCache::Entry pack(const std::vector<MatrixPart>& parts) && {
    Index first = 0;
    for (const MatrixPart& part : parts) {
      if (part.bias != nullptr) {
        void* biases = matrix_.is_hybrid_ ? static_cast<void*>(&real_biases_[first]) : &biases_[first];
        std::memcpy(biases, part.bias->data() + part.first_row * word_bytes, part.rows * word_bytes);
      }
      for (Index i = 0; i < part.rows; ++i) {
        const Index row = part.first_row + i;
        pack_ == 1 ? put_row(first + i, 0, part.weights->data() + row * matrix_.words_ * word_bytes)
                   : put_integers(*part.weights, row, first + i);
      }
      first += matrix_.stride_;
    }
    return entry_of(std::move(weights_), std::move(biases_), std::move(weight_totals_),
                    std::move(channel_scales_), std::move(real_biases_));
  }

 private:
  void put_row(Index channel, Index first_word, const std::byte* row) {
    const Index width = panel_blocks * matrix_.isa_.lanes;
    const Index words = matrix_.words_;
    const auto scatter = [&]<std::size_t Size>() {
      std::byte* to =
          &weights_[((channel / width * words * matrix_.passes_ + first_word) * width + channel % width) *
                    Size];
      for (Index word = 0; word < words; ++word)
        std::memcpy(to + word * width * Size, row + word * Size, Size);
    };
    pack_ == 2 ? scatter.operator()<2>() : scatter.operator()<word_bytes>();
  }

  void put_integers(const Tensor& source, Index row, Index channel) {
    rest_.resize(matrix_.format_.channels);
    bytes_.resize(matrix_.words_ * pack_);
    read_centered(source, row, rest_);
    const std::int32_t total = wrap(std::accumulate(rest_.begin(), rest_.end(), std::int64_t{0}));
    for (Index pass = 0; pass < matrix_.passes_; ++pass) {
      take_bytes(rest_, bytes_.data());
      put_row(channel, pass * matrix_.words_, reinterpret_cast<const std::byte*>(bytes_.data()));
    }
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
  Buffer weights_;
  AlignedVector<std::int32_t> biases_, weight_totals_;
  AlignedVector<float> channel_scales_, real_biases_;
  // One row on its way.
  std::vector<std::int16_t> rest_;
  std::vector<std::int8_t> bytes_;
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
      words_(divide_up(format_.channels, kernels_.pack)) {
  for (const MatrixPart& part : parts)
    passes_ = kernels_.pack == 1 ? 1 : std::max(passes_, passes_for(*part.weights));
  staged_bytes_ = words_ * passes_ * word_bytes + Index{sizeof(Grid)};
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
  const Index bytes = words_ * word_bytes;
  if (!is_hybrid_) {
    kernels_.import_plain(format_, static_cast<const std::byte*>(row), staged);
    for (Index pass = 1; pass < passes_; ++pass) std::memcpy(staged + pass * bytes, staged, bytes);
    return;
  }
  const auto* values = static_cast<const float*>(row);
  const DynamicQuantization grid{isa_.matrices.range_of(values, format_.channels), asymmetric_inputs_};
  isa_.matrices.quantize_row(grid.inverse_scale(), grid.zero_point(), kernels_.pack, values, staged,
                             format_.channels);
  *reinterpret_cast<Grid*>(staged + bytes) = {grid.scale(), zero_element(kernels_, grid.zero_point() + 128)};
}

void Matrix::multiply(const std::byte* staged, Index count, std::byte* results, ThreadPool& threads,
                      bool backwards) const {
  const auto kernel = kernels_.pack == 1 ? isa_.matrices.real_product : isa_.matrices.integer_product;
  // Reading weights goes at about this many times the pace of the work that `in_parts` measures by.
  const Index pace = kernels_.pack == 1 ? 8 : 4;
  in_parts(threads, panels_, std::ssize(packed_.parts[weights]) / panels_ * divide_up(count, 2) / pace,
           [&](Index first, Index last) {
             kernel({packed_.parts[weights].data(), packed_.parts[biases].data(), words_ * passes_, panels_,
                     staged, staged_bytes_, count, results, first, last, backwards});
           });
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
