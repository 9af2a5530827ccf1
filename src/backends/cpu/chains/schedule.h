#pragma once

#include <vector>

#include "backends/cpu/chains/chain.h"
#include "backends/cpu/chains/tails.h"

namespace gannet::cpu {

/// Where the results of a transposed convolution go along one axis: phase p of position q, to
/// q * count + p + offset, if that is inside `size`.
struct Phases {
  Index count, offset, size;
};

/// How a layer slides over an image of a known size.
struct Geometry {
  Slide rows, columns;
  /// Of the rows and of the columns.
  std::optional<std::array<Phases, 2>> phases{};
};

/// One image on its way through a chain.
struct Image {
  const std::byte* input;
  std::byte* output;
  /// For a hybrid layer, whose `input` is then the image on that grid.
  std::optional<ImageGrid> grid;
  const Tails& tails;
  const Call& call;
};

/// Runs a chain on images of one size.
class Schedule {
 public:
  Schedule(const Chain& chain, const std::vector<Geometry>& geometries);

  Index height() const { return stages_.back().rows.output; }

  /// Bands of rows should start at multiples of this.
  Index tile() const { return stages_.front().packed->tile; }

  Index input_bytes() const { return stages_.front().rows.input * input_row_bytes_; }

  Index output_bytes() const { return result_rows_ * result_row_bytes_; }

  Index scratch_bytes() const { return scratch_bytes_; }

  /// Multiplications for one image.
  Index work() const { return work_; }

  /// Computes output rows [first, last) of one image.
  void run(const Image& image, Index first, Index last, std::byte* scratch) const;

 private:
  class Pass;

  /// The latest rows of a tensor, in scratch memory. A margin of padding lies between each row and the next.
  struct Ring {
    /// None if the rows are those of the chain's own input or output.
    Index capacity = 0;
    Index first_row = 0;
    Index row_bytes = 0;
    Index margin_bytes = 0;
    /// A row of nothing but padding follows the others.
    bool has_blank_row = false;
    std::uint8_t zero = 0;

    Index row_offset(Index slot) const { return first_row + slot * (row_bytes + margin_bytes); }
  };

  struct Stage : Geometry {
    const PackedLayer* packed;
    bool is_depthwise;
    /// The most rows that it computes in one go.
    Index batch;
    /// Bytes from column 0 back to where the layer expects a row to start.
    Index lead_bytes;
    Index input_blocks;
    Ring input;
  };

  Index take_scratch(Index bytes);
  void plan_input_ring(Stage& stage, const Layer& layer, bool is_first);

  const Target& target_;
  const Target& entry_;
  const RowExport& export_row_;
  bool rounds_down_;
  std::vector<Stage> stages_;
  Ring output_ring_;
  RowFormat input_format_, output_format_;
  Index input_row_bytes_, output_row_bytes_;
  /// The same as the last layer's, unless it has phases. Those then pass through a row of scratch memory.
  Index result_rows_, result_row_bytes_;
  Index phase_row_offset_ = 0;
  Index layer_scratch_offset_ = 0;
  Index pointers_offset_ = 0;
  Index scratch_bytes_ = 0;
  Index work_ = 0;
};

}  // namespace gannet::cpu
