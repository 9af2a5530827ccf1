#include "backends/cpu/chains/chain.h"

#include "backends/common/hybrid.h"
#include "backends/cpu/chains/schedule.h"

namespace gannet::cpu {
namespace {

/// Runs `count` images through a schedule, sharing bands of rows among threads.
class Batch {
 public:
  Batch(Schedule schedule, Index count, int threads) : schedule_(std::move(schedule)), count_(count) {
    constexpr Index worthwhile_work = 1 << 19;
    const Index parts = std::clamp<Index>(count * schedule_.work() / worthwhile_work, 1, threads);
    bands_ = std::min(divide_up(parts, count), schedule_.height());
    threads_ = parts > 1 ? threads : 1;
  }

  Index input_bytes() const { return count_ * schedule_.input_bytes(); }

  Index output_bytes() const { return count_ * schedule_.output_bytes(); }

  Index scratch_bytes() const { return threads_ * schedule_.scratch_bytes(); }

  void run(const std::byte* input, std::byte* output, std::byte* scratch, ThreadPool& pool) const {
    const auto run_band = [&](Index item, int thread) {
      const Index image = item / bands_;
      const Index band = item % bands_;
      const Index height = schedule_.height();
      schedule_.run(input + image * schedule_.input_bytes(), output + image * schedule_.output_bytes(),
                    height * band / bands_, height * (band + 1) / bands_,
                    scratch + thread * schedule_.scratch_bytes());
    };
    if (threads_ > 1) return pool.parallel_for(count_ * bands_, run_band);
    for (Index image = 0; image < count_; ++image) run_band(image, 0);
  }

 private:
  Schedule schedule_;
  Index count_;
  Index bands_;
  Index threads_;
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

std::vector<Batch> plan_batches(const Chain& chain, const PlanContext& context) {
  const Shape& image = context.type(chain.layers[0].node->inputs[0]).shape;
  if (std::ranges::all_of(chain.layers, &Layer::is_pointwise)) {
    return pointwise_batches(chain, image.count() / chain.layers[0].inputs, context.threads());
  }
  std::vector<Geometry> geometries;
  for (const Layer& layer : chain.layers) {
    const Slides slides = std::get<Conv>(layer.node->op)
                              .slides(context.type(layer.node->inputs[0]).shape, layer.weights->type().shape);
    geometries.push_back({slides[1], slides[2]});
  }
  return {Batch{Schedule{chain, geometries}, image[0], context.threads()}};
}

/// Moves each image of a hybrid convolution's input to its int8 grid. The rest of the layer is then plain
/// float.
void round_to_grids(const Layer& layer, const float* input, float* rounded, Index count, Index entry_size) {
  for (Index first = 0; first < count; first += entry_size) {
    const std::span<const float> entry(input + first, entry_size);
    const DynamicQuantization grid{entry, layer.asymmetric_inputs};
    std::ranges::transform(entry, rounded + first,
                           [&](float value) { return static_cast<float>(grid.steps(value)) * grid.scale(); });
  }
}

Task chain_task(const std::shared_ptr<const Chain>& chain, const PlanContext& context) {
  const Layer& head = chain->layers[0];
  const Shape& shape = context.type(head.node->inputs[0]).shape;
  const Index rounded_count = head.is_hybrid() ? shape.count() : 0;
  const Index entry_size = head.is_hybrid() ? shape.count(1, shape.rank()) : 0;
  std::vector<Batch> batches = plan_batches(*chain, context);
  Index ring_bytes = 0;
  for (const Batch& batch : batches) ring_bytes = std::max(ring_bytes, batch.scratch_bytes());
  const auto run = [=, batches = std::move(batches)](const Call& call) {
    const std::byte* input = call.inputs[0];
    std::byte* output = call.outputs[0];
    if (rounded_count > 0) {
      input = call.scratch + ring_bytes;
      round_to_grids(chain->layers[0], call.in<float>(0), reinterpret_cast<float*>(call.scratch + ring_bytes),
                     rounded_count, entry_size);
    }
    for (const Batch& batch : batches) {
      batch.run(input, output, call.scratch, call.threads);
      input += batch.input_bytes();
      output += batch.output_bytes();
    }
  };
  return {run, ring_bytes + rounded_count * sizeof(float)};
}

}  // namespace

Chain::Chain(const Workshop& shop, std::vector<Layer> source)
    : layers(std::move(source)), target(shop.isa, layers[0]) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const bool feeds_depthwise = i + 1 < layers.size() && layers[i + 1].is_depthwise();
    const Arrangement output = feeds_depthwise ? Arrangement::Stacked : Arrangement::Interleaved;
    packed.push_back(layers[i].is_depthwise() ? pack_depthwise(shop, layers[i], target, output)
                                              : pack_dense(shop, layers[i], target, i == 0, output));
  }
}

Kernel chain_kernel(const Workshop& shop, const std::vector<std::size_t>& nodes) {
  const Graph& graph = shop.graph;
  std::vector<Layer> layers;
  for (const std::size_t position : nodes) layers.emplace_back(graph, graph.nodes[position]);
  const auto chain = std::make_shared<const Chain>(shop, std::move(layers));
  return {nodes,
          {graph.nodes[nodes.front()].inputs[0]},
          graph.nodes[nodes.back()].outputs,
          [chain](const PlanContext& context) { return chain_task(chain, context); }};
}

}  // namespace gannet::cpu
