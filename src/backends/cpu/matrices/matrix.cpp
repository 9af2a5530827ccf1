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

Matrix::Matrix(const Isa& isa, const TensorType& input, const std::vector<MatrixPart>& parts,
               bool asymmetric_inputs)
    : isa_(isa),
      is_hybrid_(!input.is_quantized() && parts[0].weights->type().is_quantized()),
      asymmetric_inputs_(asymmetric_inputs),
      kernels_(parts[0].weights->type().is_quantized() ? isa.integer_layers : isa.real_layers),
      format_{1, parts[0].weights->type().shape.back(), 0, flip_of(input), unsigned_zero_point(input)},
      stride_(round_up(parts[0].rows, isa.lanes)),
      panels_(divide_up(stride_ * std::ssize(parts), panel_blocks * isa.lanes)),
      words_(divide_up(format_.channels, kernels_.pack)),
      biases_(result_bytes()) {
  const Index channels = result_bytes() / word_bytes;
  const bool is_real = kernels_.pack == 1;
  for (const MatrixPart& part : parts) passes_ = is_real ? 1 : std::max(passes_, passes_for(*part.weights));
  staged_bytes_ = words_ * passes_ * word_bytes + Index{sizeof(Grid)};
  weights_.resize(channels * words_ * passes_ * (is_real ? word_bytes : kernels_.pack));
  if (is_hybrid_) {
    weight_totals_.resize(channels);
    channel_scales_.resize(channels);
    real_biases_.resize(channels);
  }
  for (Index i = 0; i < std::ssize(parts); ++i) {
    const MatrixPart& part = parts[i];
    if (part.bias != nullptr) {
      std::byte* biases = is_hybrid_ ? reinterpret_cast<std::byte*>(real_biases_.data()) : biases_.data();
      std::memcpy(biases + i * stride_ * word_bytes, part.bias->data() + part.first_row * word_bytes,
                  part.rows * word_bytes);
    }
    is_real ? pack_real(part, i * stride_) : pack_integer(part, i * stride_);
  }
}

template <class Weight>
void Matrix::put_row(Index channel, Index first_word, const std::vector<Weight>& row) {
  const Index width = panel_blocks * isa_.lanes;
  const auto scatter = [&]<std::size_t Size>() {
    std::byte* to =
        &weights_[((channel / width * words_ * passes_ + first_word) * width + channel % width) * Size];
    const auto* from = reinterpret_cast<const std::byte*>(row.data());
    for (Index word = 0, words = words_; word < words; ++word)
      std::memcpy(to + word * width * Size, from + word * Size, Size);
  };
  kernels_.pack == 2 ? scatter.template operator()<2>() : scatter.template operator()<word_bytes>();
}

void Matrix::pack_real(const MatrixPart& part, Index first_channel) {
  std::vector<float> row(words_);
  for (Index i = 0; i < part.rows; ++i) {
    std::memcpy(row.data(), part.weights->data() + (part.first_row + i) * words_ * word_bytes,
                words_ * word_bytes);
    put_row(first_channel + i, 0, row);
  }
}

void Matrix::pack_integer(const MatrixPart& part, Index first_channel) {
  const TensorType& type = part.weights->type();
  const Index depth = format_.channels;
  std::vector<std::int16_t> rest(depth);
  std::vector<std::int8_t> row(words_ * kernels_.pack);
  for (Index i = 0; i < part.rows; ++i) {
    const Index channel = first_channel + i;
    read_centered(*part.weights, part.first_row + i, rest);
    const std::int32_t total = wrap(std::reduce(rest.begin(), rest.end(), std::int64_t{0}));
    for (Index pass = 0; pass < passes_; ++pass) {
      take_bytes(rest, row.data());
      put_row(channel, pass * words_, row);
    }
    if (is_hybrid_) {
      weight_totals_[channel] = total;
      channel_scales_[channel] = type.quantization.scale(part.first_row + i);
    } else if (kernels_.pack == 4) {
      auto& bias = reinterpret_cast<std::int32_t*>(biases_.data())[channel];
      bias = wrap(bias - std::int64_t{total} * format_.zero_point);
    }
  }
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
  isa_.matrices.quantize_row(grid.inverse_scale(), grid.zero_point(), values, staged, format_.channels);
  *reinterpret_cast<Grid*>(staged + bytes) = {grid.scale(), kernels_.pack == 4 ? grid.zero_point() + 128 : 0};
}

void Matrix::multiply(const std::byte* staged, Index count, std::byte* results, ThreadPool& threads,
                      bool backwards) const {
  const auto kernel = kernels_.pack == 1 ? isa_.matrices.real_product : isa_.matrices.integer_product;
  // Reading weights goes at about four times the pace of the work that `in_parts` measures by.
  in_parts(threads, panels_, std::ssize(weights_) / panels_ * divide_up(count, 2) / 4,
           [&](Index first, Index last) {
             kernel({weights_.data(), biases_.data(), words_ * passes_, panels_, staged, staged_bytes_, count,
                     results, first, last, backwards});
           });
  for (Index row = 0; is_hybrid_ && row < count; ++row) {
    const auto [scale, zero] =
        *reinterpret_cast<const Grid*>(staged + row * staged_bytes_ + words_ * word_bytes);
    isa_.matrices.scale_sums(
        {weight_totals_.data(), channel_scales_.data(), real_biases_.data(), zero, scale},
        results + row * result_bytes(), result_bytes() / word_bytes);
  }
}

ChannelRounder::ChannelRounder(const Isa& isa, const std::vector<Rescale>& rescales, const TensorType& result)
    : isa_(isa), count_(std::ssize(rescales)), result_(byte_result(result, rescales[0].bounds)) {
  for (Index i = 0; i < round_up(count_, isa.lanes); ++i) {
    const Multiplier& multiplier = rescales[std::min(i, count_ - 1)].multiplier;
    mantissas_.push_back(multiplier.mantissa);
    left_shifts_.push_back(multiplier.left_shift());
    right_shifts_.push_back(multiplier.right_shift());
  }
}

}  // namespace gannet::cpu
