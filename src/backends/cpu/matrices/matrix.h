#pragma once

#include <utility>
#include <vector>

#include "backends/cpu/lowering.h"
#include "backends/cpu/packing.h"

namespace gannet::cpu {

/// Rows of a constant matrix, with their entries of an optional bias.
struct MatrixPart {
  const Tensor* weights;
  const Tensor* bias = nullptr;
  Index first_row = 0;
  /// By default, all of them.
  Index rows = weights->type().shape[0];
};

/// Packed weights for products with a few rows at a time, in float, hybrid or integer arithmetic.
/// The results are floats, or int32 sums. Each part's start on a whole vector.
class Matrix {
 public:
  /// The parts have equally many rows, and one element type.
  Matrix(const Workshop& shop, const TensorType& input, const std::vector<MatrixPart>& parts,
         bool asymmetric_inputs);

  /// Results from the start of one part to the next.
  Index stride() const { return stride_; }

  /// The size of one row of results.
  Index result_bytes() const { return panels_ * panel_blocks * isa_.lanes * word_bytes; }

  /// The size of one staged row.
  Index staged_bytes() const { return staged_bytes_; }

  /// Puts a row of the input in the form that `multiply` reads.
  void stage(const void* row, std::byte* staged) const;

  /// Alternating `backwards` between products finds part of a large matrix still in cache.
  void multiply(const std::byte* staged, Index count, std::byte* results, ThreadPool& threads,
                bool backwards = false) const;

 private:
  /// Follows the words of a staged hybrid row.
  struct Grid {
    float scale;
    std::int32_t zero;
  };

  /// The parts of `packed_`. Integer weights are signed bytes, each short of its value by its channel's
  /// excess. If those are all zero, the part is empty. The last three are for hybrid weights.
  enum Part : std::uint8_t { weights, biases, excesses, weight_totals, channel_scales, real_biases };

  class Packer;

  PackCache::Key key_of(const std::vector<MatrixPart>& parts) const;
  void add_excesses(const std::byte* staged, std::uint32_t* sums) const;

  const Isa& isa_;
  bool is_hybrid_, asymmetric_inputs_;
  const LayerKernels& kernels_;
  RowFormat format_;
  Index stride_, panels_;
  /// The words of one row of the input.
  Index words_;
  Index staged_bytes_;
  PackCache::Entry packed_;
};

/// From int32 sums to 8-bit results, channel by channel.
class ChannelRounder {
 public:
  ChannelRounder(const Isa& isa, const std::vector<Rescale>& rescales, const TensorType& result);

  void operator()(const std::byte* sums, std::byte* out) const {
    isa_.matrices.round_sums({mantissas_.data(), left_shifts_.data(), right_shifts_.data(),
                              factors_.empty() ? nullptr : factors_.data()},
                             result_, sums, out, count_);
  }

 private:
  const Isa& isa_;
  Index count_;
  std::vector<std::int32_t> mantissas_, left_shifts_, right_shifts_;
  std::vector<float> factors_;
  ByteResult result_;
};

}  // namespace gannet::cpu
