// Products of two matrices that both arrive at run time. Bytes are widened to int16, less their zero points,
// and the second matrix is packed one panel at a time. An int16 first matrix is split into its high and low
// bytes, whose sums fit 32 bits in stretches.
#include <cstring>

#include "backends/common/strided.h"
#include "backends/cpu/matrices/matrix.h"
#include "backends/cpu/nodes.h"
#include "backends/cpu/wide_rounder.h"

namespace gannet::cpu {
namespace {

/// Enough rows to pay for packing each panel again.
constexpr Index most_product_rows = 384;

/// The products of an int16 and a byte in this many words cannot overflow.
constexpr Index stretch_words = 128;

struct ProductForm {
  Index rows, depth, columns;
  bool transpose_a, transpose_b;
  Activation activation{};
  /// For each column, if the result is quantized.
  std::vector<Rescale> rescales{};
};

class RunTimeProduct {
 public:
  /// `entries` has the offsets, in elements, of each pair of matrices.
  RunTimeProduct(const Site& site, const ProductForm& form, std::vector<Walk<2>::Offsets> entries)
      : isa_(site.isa),
        form_(form),
        entries_(std::move(entries)),
        is_real_(site.result.data_type == DataType::Float32),
        is_wide_(site.in[0].data_type == DataType::Int16),
        size_(element_bytes(site.in[0])),
        result_size_(element_bytes(site.result)),
        words_(divide_up(form.depth, is_real_ ? 1 : 2)),
        stretches_(is_wide_ ? divide_up(words_, stretch_words) : 1),
        planes_(is_wide_ ? 2 : 1),
        panel_columns_(isa_.real_layers.tile_blocks * isa_.lanes),
        sum_bytes_(round_up(form.columns, isa_.lanes) * word_bytes),
        chunks_(std::max(divide_up(form.rows, most_product_rows),
                         std::min(divide_up(site.threads, std::ssize(entries_)), divide_up(form.rows, 24)))),
        formats_{format_of(site.in[0]), format_of(site.in[1])} {
    if (is_wide_) {
      round_wide_.emplace(isa_, form.rescales, std::vector<std::int64_t>(form.columns), 2 * stretches_,
                          stretches_);
    } else if (!form.rescales.empty()) {
      round_.emplace(isa_, form.rescales, site.result);
    }
    const Index rows = divide_up(form.rows, chunks_);
    turned_ = scratch_.take(form.transpose_a ? rows * form.depth * size_ : 0);
    rows_ = scratch_.take(is_real_ ? 0 : planes_ * rows * words_ * word_bytes);
    columns_ = scratch_.take(is_real_ ? 0 : panel_columns_ * words_ * word_bytes);
    panel_ = scratch_.take(panel_columns_ * words_ * word_bytes);
    sums_ = scratch_.take(rows * planes_ * stretches_ * sum_bytes_);
  }

  std::size_t scratch_bytes() const { return scratch_.bytes(); }

  void operator()(const Call& call) const {
    const Index cost = form_.rows / chunks_ * form_.depth * form_.columns / 8;
    in_rounds(call, std::ssize(entries_) * chunks_, cost, [&](Index first, Index last, int thread) {
      for (Index item = first; item < last; ++item) {
        const Index chunk = item % chunks_;
        multiply(call, item / chunks_, form_.rows * chunk / chunks_, form_.rows * (chunk + 1) / chunks_,
                 call.scratch_of(thread));
      }
    });
  }

 private:
  static RowFormat format_of(const TensorType& type) {
    return {1, 0, 0, flip_of(type), unsigned_zero_point(type)};
  }

  /// Rows of `depth` elements as rows of whole words.
  const std::byte* as_words(std::size_t input, const std::byte* from, Index count, std::byte* to) const {
    if (is_real_) return from;
    RowFormat format = formats_[input];
    const bool is_odd = form_.depth % 2 != 0;
    format.channels = form_.depth * (is_odd ? 1 : count);
    for (Index row = 0; row < (is_odd ? count : 1); ++row) {
      if (is_odd) std::memset(to + ((row + 1) * words_ - 1) * word_bytes, 0, word_bytes);
      (is_wide_ ? isa_.wide_layers.import_plain : isa_.matrices.widen_plain)(
          format, from + row * form_.depth * size_, to + row * words_ * word_bytes);
    }
    return to;
  }

  /// Leaves the high bytes in place, and the low ones after them.
  static void split(std::byte* words, Index count) {
    auto* elements = reinterpret_cast<std::int16_t*>(words);
    for (Index i = 0; i < 2 * count; ++i) {
      elements[2 * count + i] = static_cast<std::int16_t>(elements[i] & 0xFF);
      elements[i] = static_cast<std::int16_t>(elements[i] >> 8);
    }
  }

  void pack_panel(const std::byte* matrix, Index first, Index count, std::byte* scratch) const {
    const Index blocks = divide_up(count, isa_.lanes);
    if (!form_.transpose_b) {
      const RowFunction stack = is_wide_ ? isa_.wide_layers.import_stacked : isa_.matrices.widen_stacked;
      (is_real_ ? isa_.real_layers.import_stacked : stack)(
          {form_.depth, form_.columns, blocks, formats_[1].flip, formats_[1].zero_point, first}, matrix,
          scratch + panel_);
      return;
    }
    // Leftovers in the unused lanes could be subnormal numbers, which are slow.
    if (count % isa_.lanes != 0) std::memset(scratch + panel_, 0, panel_columns_ * words_ * word_bytes);
    isa_.tensors.transpose({as_words(1, matrix + first * form_.depth * size_, count, scratch + columns_),
                            scratch + panel_, word_bytes, count, words_, words_, blocks * isa_.lanes});
  }

  void multiply(const Call& call, Index entry, Index first, Index last, std::byte* scratch) const {
    const Index count = last - first;
    const std::byte* a =
        call.inputs[0] + (entries_[entry][0] + first * (form_.transpose_a ? 1 : form_.depth)) * size_;
    if (form_.transpose_a) {
      isa_.tensors.transpose({a, scratch + turned_, size_, form_.depth, count, form_.rows, form_.depth});
      a = scratch + turned_;
    }
    a = as_words(0, a, count, scratch + rows_);
    if (is_wide_) split(scratch + rows_, count * words_);
    const Index row_bytes = form_.columns * result_size_;
    std::byte* out = call.outputs[0] + (entry * form_.rows + first) * row_bytes;
    std::byte* sums = row_bytes == sum_bytes_ && !round_ && !is_wide_ ? out : scratch + sums_;
    for (Index column = 0; column < form_.columns; column += panel_columns_) {
      const Index columns = std::min(panel_columns_, form_.columns - column);
      const Index blocks = divide_up(columns, isa_.lanes);
      pack_panel(call.inputs[1] + entries_[entry][1] * size_, column, columns, scratch);
      const Index weight_step = blocks * isa_.lanes * word_bytes;
      for (Index part = 0; part < planes_ * stretches_; ++part) {
        const Index word = part % stretches_ * stretch_words;
        (is_real_ ? isa_.matrices.real_panel : isa_.matrices.wide_panel)(
            {a + (part / stretches_ * count * words_ + word) * word_bytes, words_ * word_bytes, count,
             is_wide_ ? std::min(stretch_words, words_ - word) : words_,
             scratch + panel_ + word * weight_step, weight_step, blocks,
             sums + part * sum_bytes_ + column * word_bytes, planes_ * stretches_ * sum_bytes_});
      }
    }
    if (round_wide_) return (*round_wide_)(count, sums, out);
    for (Index row = 0; row < count; ++row)
      finish(call.in<std::byte>(2), sums + row * sum_bytes_, out + row * row_bytes);
  }

  void finish(const std::byte* bias, std::byte* sums, std::byte* out) const {
    const Pairs biased{sums, bias, sums, form_.columns, false, false};
    if (bias != nullptr && is_real_) isa_.tensors.real_binary({}, biased);
    if (bias != nullptr && !is_real_)
      isa_.tensors.plain_binary({Binary::Kind::Add, DataType::Int32, INT32_MIN, INT32_MAX}, biased);
    if (round_) return (*round_)(sums, out);
    if (form_.activation != Activation{}) {
      isa_.tensors.real_clamp(form_.activation, reinterpret_cast<float*>(sums), reinterpret_cast<float*>(out),
                              form_.columns);
    } else if (sums != out) {
      std::memcpy(out, sums, form_.columns * word_bytes);
    }
  }

  const Isa& isa_;
  ProductForm form_;
  std::vector<Walk<2>::Offsets> entries_;
  bool is_real_, is_wide_;
  Index size_, result_size_, words_, stretches_, planes_, panel_columns_, sum_bytes_, chunks_;
  std::array<RowFormat, 2> formats_;
  std::optional<ChannelRounder> round_;
  std::optional<WideRounder> round_wide_;
  // One thread's scratch memory, and offsets in it.
  ScratchLayout scratch_;
  Index turned_, rows_, columns_, panel_, sums_;
};

Task product_task(const Site& site, const ProductForm& form, std::vector<Walk<2>::Offsets> entries) {
  if (form.depth == 0) {
    const auto zero = static_cast<int>(site.result.quantization.zero_point());
    return {
        [zero, bytes = site.result.bytes()](const Call& call) { std::memset(call.outputs[0], zero, bytes); }};
  }
  const RunTimeProduct product{site, form, std::move(entries)};
  return {.run = product, .thread_scratch_bytes = product.scratch_bytes()};
}

Refusal product_refusal(const Operands& in) {
  const std::vector<std::int32_t>& zero_points = in[1].quantization.zero_points;
  if (in[0].data_type == DataType::Float32 && in[1].data_type == DataType::Float32) return {};
  if (is_byte(in[0].data_type) && is_byte(in[1].data_type) &&
      std::ranges::adjacent_find(zero_points, std::not_equal_to{}) == zero_points.end()) {
    return {};
  }
  return fmt::format("it does not multiply {} by {} that is not constant", in[0].data_type, in[1].data_type);
}

}  // namespace

Refusal refusal_of(const MatMul& op, const Operands& in, const TensorType& result) {
  const auto is_symmetric = [](const TensorType& type) {
    return type.data_type == DataType::Int16 && type.quantization.zero_points == std::vector{0};
  };
  const bool is_wide = is_symmetric(in[0]) && is_symmetric(in[1]) && is_symmetric(result);
  return is_wide && op.rounding == RoundingRule::TiesAway ? Refusal{} : product_refusal(in);
}

Task task_for(const MatMul& op, const Site& site) {
  const Shape& a = site.in[0].shape;
  const Shape& result = site.result.shape;
  const int rank = result.rank();
  ProductForm form{result[rank - 2], a[a.rank() - (op.transpose_a ? 2 : 1)], result.back(), op.transpose_a,
                   op.transpose_b};
  if (site.result.is_quantized())
    form.rescales.assign(form.columns, matrix_rescale(op, site.in, site.result));
  std::vector<Walk<2>::Offsets> entries;
  check_block_size(result.count(0, rank - 2) * sizeof(entries[0]));
  matrix_pairs(a, site.in[1].shape, result).for_each([&](const auto& at) { entries.push_back(at); });
  return product_task(site, form, std::move(entries));
}

Refusal refusal_of(const FullyConnected& /*op*/, const Operands& in, const TensorType& /*result*/) {
  return product_refusal(in);
}

Task task_for(const FullyConnected& op, const Site& site) {
  const Shape& weights = site.in[1].shape;
  ProductForm form{
      site.result.shape.count() / weights[0], weights[1], weights[0], false, true, op.activation};
  if (site.result.is_quantized()) form.rescales = channel_rescales(op, site.in, site.result);
  return product_task(site, form, {{0, 0}});
}

}  // namespace gannet::cpu
