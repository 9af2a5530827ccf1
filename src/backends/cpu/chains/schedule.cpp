#include "backends/cpu/chains/schedule.h"

#include <cstring>
#include <utility>

#include "core/float_mode.h"

namespace gannet::cpu {
namespace {

RowFormat format_of(const TensorType& type, Index width, Index channels, const Target& target) {
  return row_format(target.kernels, type, width, channels, target.blocks(channels));
}

/// A layer writes elements less their zero point, even as `Arrangement::Bytes`. This puts it back.
void add_to_bytes(std::uint8_t zero_point, std::span<std::byte> row) {
  for (std::byte& element : row) element = static_cast<std::byte>(std::to_integer<int>(element) + zero_point);
}

/// Every strip walks all the weights. If they stay in cache, short strips keep the rings there too.
Index strip_pixels(const Chain& chain) {
  constexpr std::size_t cached_weight_bytes = 192 << 10;
  std::size_t weight_bytes = 0;
  Index pixels = 0;
  for (const auto& packed : chain.packed) {
    weight_bytes += packed->weight_bytes();
    pixels = std::max(pixels, packed->least_pixels);
  }
  return weight_bytes <= cached_weight_bytes ? pixels : 96;
}

Index strip_rows(const Chain& chain, const Geometry& last) {
  const Index tile = chain.packed[0]->tile;
  const Index tiles = divide_up(last.rows.output, tile);
  const Index wanted =
      divide_up(tile > 1 ? WinogradLayer::batch : strip_pixels(chain), divide_up(last.columns.output, tile));
  return std::min(divide_up(tiles, divide_up(tiles, wanted)) * tile, last.rows.output);
}

}  // namespace

Schedule::Schedule(const Chain& chain, const std::vector<Geometry>& geometries)
    : target_(chain.target),
      entry_(chain.entry),
      export_row_(chain.export_row),
      rounds_down_(target_.kernels.rounds_in_float && chain.layers[0].rounding == RoundingRule::TiesAway &&
                   !chain.layers[0].ends_in_sums()),
      stages_(geometries.size()),
      input_format_(format_of(*chain.layers.front().input, geometries.front().columns.input,
                              chain.layers.front().inputs, target_)),
      output_format_(format_of(*chain.layers.back().result, geometries.back().columns.output,
                               chain.layers.back().outputs, target_)),
      input_row_bytes_(input_format_.width * input_format_.channels *
                       (chain.layers[0].is_hybrid() ? 1 : element_bytes(*chain.layers[0].input))),
      output_row_bytes_(output_format_.width * output_format_.channels *
                        element_bytes(*chain.layers.back().result)),
      result_rows_(geometries.back().rows.output),
      result_row_bytes_(output_row_bytes_) {
  Index batch = strip_rows(chain, geometries.back());
  const auto& phases = geometries.back().phases;
  if (phases) {
    const auto& [rows, columns] = *phases;
    result_rows_ = rows.size;
    result_row_bytes_ =
        output_row_bytes_ / (output_format_.width * rows.count * columns.count) * columns.size;
    phase_row_offset_ = take_scratch(output_row_bytes_);
  }
  // Rows of floats in whole blocks are in the tensor's own order already.
  if (target_.pack > 1 || output_format_.channels % target_.lanes != 0 || phases) {
    output_ring_.capacity = batch;
    output_ring_.row_bytes = export_row_.row_bytes(output_format_.width);
    output_ring_.first_row = take_scratch(batch * output_ring_.row_bytes);
  }
  Index layer_scratch_bytes = 0;
  for (const auto& packed : chain.packed)
    layer_scratch_bytes = std::max(layer_scratch_bytes, packed->scratch_bytes);
  layer_scratch_offset_ = take_scratch(layer_scratch_bytes);
  Index pointers = 0;
  for (std::size_t i = stages_.size(); i-- > 0;) {
    const Layer& layer = chain.layers[i];
    Stage& stage = stages_[i];
    stage = {geometries[i],
             chain.packed[i].get(),
             layer.is_depthwise(),
             batch,
             0,
             target_.blocks(layer.inputs),
             {}};
    plan_input_ring(stage, layer, i == 0);
    pointers = std::max(pointers, batch * (stage.rows.filter + 1));
    batch = stage.input.capacity;
    work_ += stage.rows.output * stage.columns.output * layer.outputs * layer.weights_per_channel();
  }
  pointers_offset_ = take_scratch(pointers * Index{sizeof(std::byte*)});
}

Index Schedule::take_scratch(Index bytes) {
  return std::exchange(scratch_bytes_, scratch_bytes_ + round_up(bytes, buffer_alignment));
}

void Schedule::plan_input_ring(Stage& stage, const Layer& layer, bool is_first) {
  const Slide& rows = stage.rows;
  const Slide& columns = stage.columns;
  // A plain row is made of pixels, and the others of groups.
  const bool is_plain = is_first && !stage.is_depthwise;
  const Index unit = is_plain ? 1 : target_.pack;
  const Index unit_bytes =
      is_plain ? layer.inputs * entry_.element_bytes() : stage.input_blocks * target_.vector_bytes();
  const Index units = divide_up(columns.input, unit);
  const Index reach = divide_up(
      columns.position(round_up(columns.output, stage.packed->tile) - 1, columns.filter - 1) + 1, unit);

  Ring& ring = stage.input;
  ring.row_bytes = units * unit_bytes;
  ring.margin_bytes = std::max(divide_up(columns.before, unit), reach - units) * unit_bytes;
  ring.has_blank_row = rows.before > 0 || rows.position(rows.output - 1, rows.filter - 1) >= rows.input;
  ring.zero =
      static_cast<std::uint8_t>(target_.of_input(stage.packed->reads_bytes).zero_element(*layer.input));
  // In a short row, too many of the pixels are near an end.
  constexpr Index shortest_bare_row = 16;
  const bool reads_in_place =
      is_plain ? target_.pack == 1 && ring.margin_bytes == 0 && stage.packed->tile == 1
               : is_first && stage.packed->pads_columns && columns.output >= shortest_bare_row;
  if (!reads_in_place) ring.capacity = std::min((stage.batch - 1) * rows.stride + rows.extent(), rows.input);
  if (is_plain) stage.lead_bytes = columns.before * unit_bytes;

  const Index overrun = stage.is_depthwise ? (depthwise_overrun * columns.stride / unit + 2) * unit_bytes
                                           : target_.vector_bytes();
  const Index slots = ring.capacity + (ring.has_blank_row ? 1 : 0);
  ring.first_row = ring.margin_bytes + take_scratch(ring.margin_bytes + ring.row_offset(slots) + overrun);
}

/// One run over a band of rows. Each layer pulls from the one before just the rows that it needs next.
class Schedule::Pass {
 public:
  Pass(const Schedule& schedule, const Image& image, std::byte* scratch)
      : schedule_(schedule),
        kernels_(schedule.target_.kernels),
        image_(image),
        input_format_(schedule.input_format_),
        scratch_(scratch) {
    if (image.grid)
      input_format_ = {input_format_.width, input_format_.channels, input_format_.blocks, 0,
                       image.grid->zero_point};
    for (const Stage& stage : schedule.stages_) write_padding(stage.input);
  }

  void write_rows(Index first, Index last) {
    const Ring& ring = schedule_.output_ring_;
    const auto& phases = schedule_.stages_.back().phases;
    compute(schedule_.stages_.size() - 1, first, last,
            [&](Index y) { return ring.capacity > 0 ? row_of(ring, y) : result_row(y); });
    for (Index y = first; ring.capacity > 0 && y < last; ++y) {
      std::byte* row = phases ? scratch_ + schedule_.phase_row_offset_ : result_row(y);
      schedule_.export_row_(schedule_.output_format_, image_.grid.value_or(ImageGrid{}), row_of(ring, y),
                            row);
      if (phases) scatter((*phases)[0], (*phases)[1], y, row);
    }
    const auto result_at = [&](Index y) {
      return result_row(
          phases ? std::clamp<Index>(y * (*phases)[0].count + (*phases)[0].offset, 0, schedule_.result_rows_)
                 : y);
    };
    image_.tails(image_.call, result_at(first), result_at(last));
  }

 private:
  void scatter(const Phases& rows, const Phases& columns, Index y, const std::byte* row) const {
    const Index pixel_bytes = schedule_.result_row_bytes_ / columns.size;
    for (Index phase = 0; phase < rows.count; ++phase) {
      const Index target = y * rows.count + phase + rows.offset;
      for (Index x = 0; target >= 0 && target < rows.size && x < schedule_.output_format_.width; ++x) {
        const Index start = x * columns.count + columns.offset;
        const Index first = std::max<Index>(start, 0);
        const Index count = std::min(start + columns.count, columns.size) - first;
        if (count <= 0) continue;
        std::memcpy(result_row(target) + first * pixel_bytes,
                    row + ((x * rows.count + phase) * columns.count + first - start) * pixel_bytes,
                    count * pixel_bytes);
      }
    }
  }

  std::uint8_t zero_of(const Ring& ring) const {
    return image_.grid
               ? static_cast<std::uint8_t>(zero_element(schedule_.entry_.kernels, image_.grid->zero_point))
               : ring.zero;
  }

  std::byte* row_of(const Ring& ring, Index y) const {
    return scratch_ +
           ring.row_offset(static_cast<std::uint32_t>(y) % static_cast<std::uint32_t>(ring.capacity));
  }

  std::byte* result_row(Index y) const { return image_.output + y * schedule_.result_row_bytes_; }

  const std::byte* input_row(const Stage& stage, Index y) const {
    const Ring& ring = stage.input;
    if (y < 0 || y >= stage.rows.input) return scratch_ + ring.row_offset(ring.capacity);
    return ring.capacity > 0 ? row_of(ring, y) : image_.input + y * schedule_.input_row_bytes_;
  }

  void write_padding(const Ring& ring) const {
    for (Index slot = 0; ring.margin_bytes > 0 && slot <= ring.capacity; ++slot) {
      std::memset(scratch_ + ring.row_offset(slot) - ring.margin_bytes, zero_of(ring), ring.margin_bytes);
    }
    if (ring.has_blank_row)
      std::memset(scratch_ + ring.row_offset(ring.capacity), zero_of(ring),
                  ring.row_bytes + ring.margin_bytes);
  }

  /// Makes rows [first, last) of the input of stage `index` present in its ring.
  void supply(std::size_t index, Index first, Index last) {
    const Stage& stage = schedule_.stages_[index];
    first = std::max(first, supplied_[index]);
    last = std::min(last, stage.rows.input);
    if (first >= last || stage.input.capacity == 0) return;
    supplied_[index] = last;
    const auto target = [&](Index y) { return row_of(stage.input, y); };
    if (index > 0) {
      compute(index - 1, first, last, target);
      for (Index y = first; stage.packed->reads_bytes && stage.input.zero != 0 && y < last; ++y)
        add_to_bytes(stage.input.zero, {target(y), static_cast<std::size_t>(stage.input.row_bytes)});
    } else {
      const auto import =
          stage.is_depthwise ? kernels_.import_stacked : schedule_.entry_.kernels.import_plain;
      for (Index y = first; y < last; ++y)
        import(input_format_, image_.input + y * schedule_.input_row_bytes_, target(y));
    }
    if (!stage.is_depthwise) return;
    for (Index y = first; y < last; ++y)
      kernels_.seal_stacked(stage.columns.input, stage.input_blocks, zero_of(stage.input), target(y));
  }

  /// Computes output rows [first, last) of stage `index`, each at `target(y)`.
  template <class Where>
  void compute(std::size_t index, Index first, Index last, const Where& target) {
    const Stage& stage = schedule_.stages_[index];
    const Slide& rows = stage.rows;
    supply(index, rows.position(first, 0), rows.position(last - 1, rows.filter - 1) + 1);
    auto** outputs = reinterpret_cast<std::byte**>(scratch_ + schedule_.pointers_offset_);
    auto** inputs = const_cast<const std::byte**>(outputs + stage.batch);
    const std::byte** next = inputs;
    for (Index y = first; y < last; ++y) {
      outputs[y - first] = target(y);
      for (Index tap = 0; tap < rows.filter; ++tap)
        *next++ = input_row(stage, rows.position(y, tap)) - stage.lead_bytes;
    }
    stage.packed->run(
        {inputs, outputs, last - first, rows.filter, stage.columns.output,
         scratch_ + schedule_.layer_scratch_offset_, stage.input.capacity == 0 ? stage.columns.input : 0,
         stage.input.has_blank_row && zero_of(stage.input) == 0 ? input_row(stage, -1) - stage.lead_bytes
                                                                : nullptr},
        stage.columns.before);
  }

  const Schedule& schedule_;
  const LayerKernels& kernels_;
  const Image& image_;
  RowFormat input_format_;
  std::byte* scratch_;
  std::array<Index, Chain::most_layers> supplied_{};
};

void Schedule::run(const Image& image, Index first, Index last, std::byte* scratch) const {
  std::optional<FloatMode> mode;
  if (rounds_down_) mode.emplace(FE_DOWNWARD);
  Pass pass{*this, image, scratch};
  const Index strip = stages_.back().batch;
  for (Index y = first; y < last; y += strip) pass.write_rows(y, std::min(y + strip, last));
}

}  // namespace gannet::cpu
