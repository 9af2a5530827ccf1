#include "backends/cpu/chains/chain.h"

#include "backends/common/hybrid.h"
#include "backends/cpu/chains/schedule.h"
#include "backends/cpu/maps/apart.h"

namespace gannet::cpu {
namespace {

/// Runs `count` images through a schedule, sharing bands of rows among threads.
class Batch {
 public:
  Batch(Schedule schedule, Index count, int threads) : schedule_(std::move(schedule)), count_(count) {
    constexpr Index worthwhile_work = 1 << 18;
    const Index parts = std::clamp<Index>(count * schedule_.work() / worthwhile_work, 1, threads);
    // The run's limits are checked between rounds of bands.
    constexpr Index round_work = 1 << 30;
    threads_ = parts > 1 ? threads : 1;
    const Index rounds = divide_up(schedule_.work(), round_work * threads_);
    bands_ = std::min(rounds > 1 ? rounds * threads_ : divide_up(parts, count),
                      divide_up(schedule_.height(), schedule_.tile()));
    round_ = divide_up(round_work, schedule_.work() / bands_ + 1) * threads_;
  }

  Index input_bytes() const { return count_ * schedule_.input_bytes(); }

  Index output_bytes() const { return count_ * schedule_.output_bytes(); }

  Index thread_scratch_bytes() const { return schedule_.scratch_bytes(); }

  /// `first` is the first of the images.
  void run(const Image& first) const {
    const auto run_band = [&](Index item, int thread) {
      const auto top_of = [&](Index band) {
        const Index tile = schedule_.tile();
        return std::min(divide_up(schedule_.height(), tile) * band / bands_ * tile, schedule_.height());
      };
      Image image = first;
      image.input += item / bands_ * schedule_.input_bytes();
      image.output += item / bands_ * schedule_.output_bytes();
      schedule_.run(image, top_of(item % bands_), top_of(item % bands_ + 1), image.call.scratch_of(thread));
    };
    for (Index start = 0; start < count_ * bands_; start += round_) {
      if (start > 0) first.call.limits.check();
      const Index items = std::min(round_, count_ * bands_ - start);
      if (threads_ > 1)
        first.call.threads.parallel_for(items,
                                        [&](Index item, int thread) { run_band(start + item, thread); });
      for (Index item = 0; threads_ == 1 && item < items; ++item) run_band(start + item, 0);
    }
  }

 private:
  Schedule schedule_;
  Index count_;
  Index bands_;
  Index threads_;
  Index round_;
};

/// Pointwise layers do not care how pixels are arranged, so they get rows of a convenient width.
std::vector<Batch> pointwise_batches(const Chain& chain, Index pixels, int threads) {
  constexpr Index width = 24;
  std::vector<Batch> batches;
  const auto add = [&](Index rows, Index columns) {
    const Geometry geometry{{.input = rows, .output = rows}, {.input = columns, .output = columns}};
    if (rows * columns > 0)
      batches.emplace_back(Schedule{chain, {chain.layers.size(), geometry}}, 1, threads);
  };
  const Index rest = pixels % width == 0 ? 0 : std::min(pixels, width + pixels % width);
  add((pixels - rest) / width, width);
  add(1, rest);
  return batches;
}

/// The convolution whose phases make up a transposed one. `slide` goes from its result to its image.
std::pair<Slide, Phases> phases_of(const Slide& slide) {
  const Index taps = divide_up(slide.filter, slide.stride);
  const Index skipped = std::min(slide.before / slide.stride, taps - 1);
  return {{.input = slide.output,
           .filter = taps,
           .before = taps - 1 - skipped,
           .output = (slide.before + slide.input - 1) / slide.stride - skipped + 1},
          {slide.stride, skipped * slide.stride - slide.before, slide.input}};
}

Geometry geometry_of(const Layer& layer, const PlanContext& context) {
  if (const auto* conv = std::get_if<Conv>(&layer.node->op)) {
    const Slides slides = conv->slides(context.type(layer.node->inputs[0]).shape, layer.filter->shape);
    return {slides[1], slides[2]};
  }
  const Slides slides = std::get<TransposeConv>(layer.node->op).slides(context.operands(*layer.node));
  const auto [rows, row_phases] = phases_of(slides[1]);
  const auto [columns, column_phases] = phases_of(slides[2]);
  return {rows, columns, {{row_phases, column_phases}}};
}

std::vector<Batch> plan_batches(const Chain& chain, const Shape& images, const PlanContext& context) {
  if (std::ranges::all_of(chain.layers, &Layer::is_pointwise))
    return pointwise_batches(chain, images.count() / chain.layers[0].inputs, context.threads());
  std::vector<Geometry> geometries;
  for (const Layer& layer : chain.layers) geometries.push_back(geometry_of(layer, context));
  return {Batch{Schedule{chain, geometries}, images[0], context.threads()}};
}

/// Writes an image of a hybrid layer as bytes.
ImageGrid put_on_grid(const Isa& isa, const Layer& layer, const float* image, Index count, std::byte* bytes) {
  const DynamicQuantization grid{isa.matrices.range_of(image, count), layer.asymmetric_inputs};
  isa.matrices.quantize_row(grid.inverse_scale(), grid.zero_point(), word_bytes, image, bytes, count);
  return {grid.scale(), static_cast<std::uint8_t>(grid.zero_point() + 128)};
}

Task chain_task(const Isa& isa, const std::shared_ptr<const Chain>& chain, Tails tails,
                const PlanContext& context) {
  const Layer& head = chain->layers[0];
  // Each image of a hybrid layer has its own grid, so they go one by one.
  Shape images = context.type(head.node->inputs[0]).shape;
  const Index turns = head.is_hybrid() ? std::exchange(images[0], 1) : 1;
  const Index grid_bytes = head.is_hybrid() ? images.count() : 0;
  std::vector<Batch> batches = plan_batches(*chain, images, context);
  Index ring_bytes = 0;
  for (const Batch& batch : batches) ring_bytes = std::max(ring_bytes, batch.thread_scratch_bytes());
  const auto run = [=, &isa, tails = std::move(tails), batches = std::move(batches)](const Call& call) {
    Image image{call.inputs[0], call.outputs[0], {}, tails, call};
    for (Index turn = 0; turn < turns; ++turn) {
      if (chain->layers[0].is_hybrid()) {
        image.input = call.scratch;
        image.grid = put_on_grid(isa, chain->layers[0], call.in<float>(0) + turn * grid_bytes, grid_bytes,
                                 call.scratch);
      }
      for (const Batch& batch : batches) {
        batch.run(image);
        image.input += batch.input_bytes();
        image.output += batch.output_bytes();
      }
    }
  };
  return {.run = run,
          .scratch_bytes = static_cast<std::size_t>(grid_bytes),
          .thread_scratch_bytes = static_cast<std::size_t>(ring_bytes)};
}

std::vector<std::unique_ptr<PackedLayer>> pack_layers(const Workshop& shop, const std::vector<Layer>& layers,
                                                      const Target& target) {
  std::vector<std::unique_ptr<PackedLayer>> packed(layers.size());
  // Each layer writes what the next has chosen to read.
  Arrangement output = Arrangement::Interleaved;
  for (std::size_t i = layers.size(); i-- > 0;) {
    if (layers[i].is_depthwise()) {
      packed[i] = pack_depthwise(shop, layers[i], target, output);
    } else if (suits_winograd(layers[i], target)) {
      packed[i] = pack_winograd(shop, layers[i], target, output);
    } else if (suits_sparse(layers[i], target)) {
      packed[i] = pack_sparse(shop, layers[i], target, i == 0);
    } else {
      packed[i] = pack_dense(shop, layers[i], target, i == 0, output);
    }
    output = layers[i].is_depthwise() ? Arrangement::Stacked : Arrangement::Interleaved;
    if (packed[i]->reads_bytes) output = Arrangement::Bytes;
  }
  return packed;
}

}  // namespace

Chain::Chain(const Workshop& shop, std::vector<Layer> source)
    : layers(std::move(source)),
      target(shop.isa, layers[0]),
      packed(pack_layers(shop, layers, target)),
      entry(target.of_input(packed[0]->reads_bytes)),
      export_row(shop, layers.back(), target, *packed.back()) {}

Kernel chain_kernel(const Workshop& shop, const std::vector<std::size_t>& nodes) {
  const Graph& graph = shop.graph;
  // A transposed convolution may have the shape of its result as an input.
  std::vector<Value> inputs{graph.nodes[nodes[0]].inputs[0], graph.nodes[nodes[0]].input(3)};
  std::vector<Layer> layers;
  TailNodes tails{{}, {}, inputs.size()};
  for (const std::size_t position : nodes) {
    const Node& node = graph.nodes[position];
    if (is_layer(graph, node)) {
      layers.emplace_back(graph, node);
    } else {
      (std::holds_alternative<Pad>(node.op) ? tails.pads : tails.nodes).push_back(&node);
    }
  }
  tails.source = layers.back().node->outputs[0];
  for (std::size_t i = 0; i < tails.nodes.size(); ++i) inputs.push_back(tails.other_input(i));
  const auto chain = std::make_shared<const Chain>(shop, std::move(layers));
  return {nodes, inputs, graph.nodes[nodes.back()].outputs,
          [&isa = shop.isa, chain, inputs, tails](const PlanContext& context) {
            std::optional<Tails> in_place = Tails::plan(isa, tails, context);
            const Task task = chain_task(isa, chain, in_place.value_or(Tails{}), context);
            return in_place
                       ? task
                       : run_apart(isa, {{task, {inputs[0]}, tails.source}}, tails.nodes, inputs, context);
          }};
}

}  // namespace gannet::cpu
