#include <list>

#include "backends/cpu/chains/packed_layer.h"
#include "backends/cpu/chains/short_runs.h"
#include "backends/cpu/chains/weight_vectors.h"

namespace gannet::cpu {
namespace {

/// Adjacent input elements that a panel reads: `columns` whole pixels, or some channels of one.
struct Stretch {
  Index row, column, columns, first_input, inputs;
};

/// A `Panel`, with offsets in place of pointers.
struct StoredPanel {
  Index first_weight, first_run, run_count, first_block, blocks, rounding;
};

/// The parts of a packed layer's entry.
enum DensePart : std::uint8_t { weights_part, constants_part, runs_part, panels_part, reads_bytes_part };

/// As in `DenseLayer`.
Index word_step_of(const Target& input, bool is_first) {
  return is_first ? word_bytes : input.pack * word_bytes;
}

class DensePacker {
 public:
  DensePacker(const Target& target, bool is_first, bool reads_bytes)
      : target_(target),
        input_(target.of_input(reads_bytes)),
        reads_bytes_(reads_bytes),
        step_words_(input_.kernels.dense_words),
        word_step_(word_step_of(input_, is_first)) {}

  /// Judges by one panel whether a layer is faster on bytes.
  static bool suits_bytes(const Layer& layer, const Target& target, bool is_first) {
    if (target.kernels.on_bytes == nullptr) return false;
    DensePacker trial{target, is_first, true};
    const Index blocks = target.blocks(layer.outputs);
    const Index width = trial.next_panel_blocks(layer, blocks);
    return trial.short_runs(layer, blocks / width / 2 * width, width).are_faster();
  }

  PackCache::Entry pack(const Graph& graph, const Layer& layer) && {
    OutputConstants constants{graph, layer, target_, reads_bytes_};
    const Index blocks = target_.blocks(layer.outputs);
    // On bytes, some steps are split in two.
    weights_.reserve(blocks * divide_up(layer.weights_per_channel(), input_.pack) * target_.vector_bytes() *
                     (reads_bytes_ ? 9 : 8) / 8);
    std::vector<StoredPanel> panels;
    for (Index first = 0; first < blocks; first += panels.back().blocks) {
      const Index count = next_panel_blocks(layer, blocks - first);
      StoredPanel panel{std::ssize(weights_),
                        std::ssize(runs_),
                        0,
                        first,
                        count,
                        static_cast<Index>(constants.settle(first, count))};
      const auto append = [&](auto... stretch) { append_run(stretch...); };
      if (reads_bytes_) {
        short_runs(layer, first, count).append_to(runs_, weights_);
      } else if (layer.has_integer_weights()) {
        lay_out_panel<std::int16_t>(layer, first, count, append);
      } else {
        lay_out_panel<float>(layer, first, count, append);
      }
      panel.run_count = std::ssize(runs_) - panel.first_run;
      panels.push_back(panel);
    }
    if (weights_.capacity() > weights_.size() * 9 / 8) weights_.shrink_to_fit();
    return entry_of(std::move(weights_), std::move(constants).take(), std::move(runs_), std::move(panels),
                    std::vector{static_cast<std::uint8_t>(reads_bytes_)});
  }

 private:
  static Index outputs_per_group(const Layer& layer) {
    return layer.outputs / (layer.inputs / layer.inputs_per_group);
  }

  Index next_panel_blocks(const Layer& layer, Index left) const {
    Index widest = target_.kernels.tile_blocks;
    // A panel reads the inputs of every group that it touches.
    if (layer.inputs_per_group != layer.inputs) {
      while (widest > 1 && outputs_per_group(layer) % (widest * target_.lanes) != 0) --widest;
    } else if (left <= target_.kernels.last_panel_blocks) {
      return left;
    }
    // Two middling panels beat a wide one and a single block.
    return left == widest + 1 && widest > 2 ? widest - 1 : std::min(left, widest);
  }

  static std::vector<Stretch> stretches(const Layer& layer, Index first_channel, Index last_channel) {
    const Index first_input = first_channel / outputs_per_group(layer) * layer.inputs_per_group;
    const Index inputs =
        divide_up(last_channel, outputs_per_group(layer)) * layer.inputs_per_group - first_input;
    const Index columns = inputs == layer.inputs && layer.columns.dilation == 1 ? layer.columns.filter : 1;
    std::vector<Stretch> all;
    for (Index row = 0; row < layer.rows.filter; ++row) {
      for (Index column = 0; column < layer.columns.filter; column += columns) {
        all.push_back({row, column, columns, first_input, inputs});
      }
    }
    return all;
  }

  ShortRuns short_runs(const Layer& layer, Index first_block, Index blocks) const {
    ShortRuns runs{blocks * target_.vector_bytes(), word_step_};
    lay_out_panel<std::int16_t>(
        layer, first_block, blocks,
        [&](auto steps, Index /*step_size*/, Index row, Index offset) { runs.add(steps, row, offset); });
    return runs;
  }

  /// Calls `append(steps, step_size, row, offset)` with the weights of each stretch, in the kernel's order.
  template <class Weight, class Append>
  void lay_out_panel(const Layer& layer, Index first_block, Index blocks, const Append& append) const {
    const Index pack = input_.pack * step_words_;
    const Index first = first_block * target_.lanes;
    const Index last = std::min(first + blocks * target_.lanes, layer.outputs);
    const Index step_size = blocks * target_.lanes * pack;
    const Index depth = layer.inputs_per_group;
    const std::vector<Weight> source = read_channels<Weight>(layer, first, last);
    for (const Stretch& stretch : stretches(layer, first, last)) {
      const Index words = divide_up(stretch.columns * stretch.inputs, pack);
      std::vector<Weight> steps(words * step_size);
      std::vector<Weight> line(words * pack);
      for (Index channel = first; channel < last; ++channel) {
        const Weight* taps = &source[(channel - first) * layer.weights_per_channel() +
                                     (stretch.row * layer.columns.filter + stretch.column) * depth];
        const Index place = channel / outputs_per_group(layer) * depth - stretch.first_input;
        if (depth != stretch.inputs) std::fill(line.begin(), line.end(), Weight{});
        for (Index column = 0; column < stretch.columns; ++column) {
          std::copy_n(taps + column * depth, depth, &line[column * stretch.inputs + place]);
        }
        scatter_words(line.data(), words, &steps[(channel - first) * pack], step_size);
      }
      const Index offset = (stretch.column * layer.columns.dilation * layer.inputs + stretch.first_input) *
                           input_.element_bytes();
      // The phases of a transposed convolution leave whole taps zero.
      const auto is_used = [](Weight weight) { return weight != 0; };
      const Index unused = layer.is_transposed() && !layer.is_wide()
                               ? (std::ranges::find_if(steps, is_used) - steps.begin()) / step_size
                               : 0;
      if (unused == words && stretch.row + 1 < layer.rows.filter) continue;
      const Index skipped = std::min(unused, words - 1);
      append(std::span{steps}.subspan(skipped * step_size), step_size, stretch.row,
             offset + skipped * step_words_ * word_step_);
    }
  }

  template <class Weight>
  void scatter_words(const Weight* line, Index words, Weight* to, Index step_size) const {
    const auto scatter = [&](auto pack) {
      for (Index word = 0; word < words; ++word)
        std::memcpy(to + word * step_size, line + word * pack, pack * sizeof(Weight));
    };
    switch (input_.pack * step_words_) {
      case 1: return scatter(std::integral_constant<Index, 1>{});
      case 2: return scatter(std::integral_constant<Index, 2>{});
      case 4: return scatter(std::integral_constant<Index, 4>{});
      default: return scatter(std::integral_constant<Index, 8>{});
    }
  }

  /// Appends a run, then shorter ones for the steps in which a weight has a remainder.
  template <class Weight>
  void append_run(std::span<Weight> steps, Index step_size, Index row, Index offset) {
    const Index words = std::ssize(steps) / step_size;
    runs_.push_back({static_cast<std::int32_t>(row), static_cast<std::int32_t>(offset),
                     static_cast<std::int32_t>(words * step_words_)});
    if (!append_weights(target_, steps, weights_)) return;
    const auto has_remainder = [&](Index word) {
      return std::ranges::any_of(steps.subspan(word * step_size, step_size),
                                 [](Weight weight) { return weight != 0; });
    };
    for (Index first = 0, last = 0; first < words; first = last + 1) {
      for (last = first; last < words && has_remainder(last);) ++last;
      if (last == first) continue;
      append_run(steps.subspan(first * step_size, (last - first) * step_size), step_size, row,
                 offset + first * step_words_ * word_step_);
    }
  }

  Target target_, input_;
  bool reads_bytes_;
  Index step_words_, word_step_;
  Buffer weights_;
  std::vector<Run> runs_;
};

class PackedDense final : public PackedLayer {
 public:
  PackedDense(const Workshop& shop, const Layer& layer, const Target& target, bool is_first,
              Arrangement output)
      : packed_(shop.cache.get(
            [&] { return packing_key(shop.isa, layer, is_first ? 1 : 2); },
            [&] {
              return DensePacker{target, is_first, DensePacker::suits_bytes(layer, target, is_first)}.pack(
                  shop.graph, layer);
            })) {
    reads_bytes = part_of<std::uint8_t>(packed_, reads_bytes_part)[0] != 0;
    const Target input = target.of_input(reads_bytes);
    kernel_ = input.kernels.dense;
    if (reads_bytes)
      scratch_bytes = ShortDense::sum_vectors * target.vector_bytes() +
                      layer.rows.filter * ShortDense::pixels * Index{sizeof(std::byte*)};
    const Index pixel_step = layer.columns.stride * layer.inputs * input.element_bytes();
    job_.group_step =
        is_first ? target.pack * pixel_step : target.blocks(layer.inputs) * target.vector_bytes();
    job_.pixel_step = is_first ? pixel_step : word_bytes;
    job_.word_step = word_step_of(input, is_first);
    for (const StoredPanel& panel : part_of<StoredPanel>(packed_, panels_part)) {
      panels_.push_back({&packed_.parts[weights_part][panel.first_weight],
                         &part_of<Run>(packed_, runs_part)[panel.first_run], panel.run_count,
                         panel.first_block, panel.blocks, static_cast<Rounding>(panel.rounding)});
    }
    job_.output = output_of(layer, target, output);
    job_.output.constants = packed_.parts[constants_part].data();
    if (layer.is_wide()) split_sums(target);
    job_.panels = panels_.data();
    job_.panel_count = std::ssize(panels_);
  }

  void run(const Rows& rows, Index /*left_padding*/) const override { kernel_(job_, rows); }

  std::size_t weight_bytes() const override { return packed_.parts[weights_part].size(); }

 private:
  static Index words_of(const Panel& panel) {
    Index words = 0;
    for (const Run& run : std::span{panel.runs, panel.runs + panel.run_count}) words += run.words;
    return words;
  }

  /// Gives each part of a long sum of int16 products blocks of its own, so that none overflows.
  void split_sums(const Target& target) {
    constexpr Index most_words = 255;
    for (const Panel& panel : panels_)
      sum_parts = std::max(sum_parts, divide_up(words_of(panel), most_words));
    for (const Panel& whole : std::exchange(panels_, {})) {
      const Index words = words_of(whole);
      const Run* run = whole.runs;
      Index used = 0;
      for (Index part = 0; part < sum_parts; ++part) {
        const Index first = words * part / sum_parts;
        std::vector<Run>& runs = split_runs_.emplace_back();
        for (Index left = words * (part + 1) / sum_parts - first; left > 0; left -= runs.back().words) {
          const Index taken = std::min(left, run->words - used);
          runs.push_back({run->row, wrap(run->offset + used * job_.word_step), wrap(taken)});
          used = (used + taken) % run->words;
          if (used == 0) ++run;
        }
        panels_.push_back({whole.weights + first * whole.blocks * target.vector_bytes(), runs.data(),
                           std::ssize(runs), part * job_.output.blocks + whole.first_block, whole.blocks,
                           whole.rounding});
      }
    }
    job_.output.blocks *= sum_parts;
    zeros_.resize(job_.output.blocks * constants_per_block * target.vector_bytes());
    job_.output.constants = zeros_.data();
  }

  void (*kernel_)(const DenseLayer&, const Rows&);
  PackCache::Entry packed_;
  std::vector<Panel> panels_;
  std::list<std::vector<Run>> split_runs_;
  Buffer zeros_;
  DenseLayer job_{};
};

}  // namespace

std::unique_ptr<PackedLayer> pack_dense(const Workshop& shop, const Layer& layer, const Target& target,
                                        bool is_first, Arrangement output) {
  return std::make_unique<PackedDense>(shop, layer, target, is_first, output);
}

}  // namespace gannet::cpu
