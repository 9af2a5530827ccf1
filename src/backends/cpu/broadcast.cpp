#include "backends/cpu/broadcast.h"

#include <cstring>
#include <numeric>

#include "backends/common/strided.h"
#include "backends/cpu/maps/strips.h"

namespace gannet::cpu {
namespace {

/// For runs too short to fill a vector: writes the broadcast operands out in full first.
Task expanding_task(const Site& site, const RunFunction& kernel) {
  const Shape& shape = site.result.shape;
  const Index size = element_bytes(site.in[0]);
  ScratchLayout scratch;
  std::array<std::optional<StridedCopy>, 2> copies;
  std::array<Index, 2> offsets{};
  for (const std::size_t input : {0, 1}) {
    if (site.in[input].shape.count() == shape.count()) continue;
    copies[input] = StridedCopy{shape,
                                static_cast<std::size_t>(size),
                                {broadcast_strides(site.in[input].shape, shape.rank())},
                                {dense_strides(shape)}};
    offsets[input] = scratch.take(shape.count() * size);
  }
  const auto run = [=, count = shape.count()](const Call& call) {
    const auto whole = [&](std::size_t input) -> const std::byte* {
      if (!copies[input]) return call.inputs[input];
      (*copies[input])(call.inputs[input], call.scratch + offsets[input]);
      return call.scratch + offsets[input];
    };
    kernel({whole(0), whole(1), call.outputs[0], count, false, false});
  };
  return {run, scratch.bytes()};
}

}  // namespace

bool repeats_whole(const Shape& shape, const Shape& result) {
  const Index* first = std::ranges::find_if(shape, [](Index size) { return size != 1; });
  return std::equal(first, shape.end(), result.end() - (shape.end() - first));
}

Index copies_to_fill(Index wanted, Index period, Index element_size) {
  constexpr Index short_period = 256;
  return round_up(
      divide_up(wanted, period),
      period < short_period ? buffer_alignment / std::gcd(buffer_alignment, period * element_size) : 1);
}

void lay_side_by_side(std::span<const std::byte> period, std::byte* to, Index bytes) {
  std::ranges::copy(period, to);
  for (Index filled = std::ssize(period); filled < bytes; filled *= 2)
    std::memcpy(to + filled, to, std::min(filled, bytes - filled));
}

Task broadcast_task(const Site& site, const RunFunction& kernel) {
  constexpr Index shortest_run = 32;
  const Operands& in = site.in;
  const Index count = site.result.shape.count();
  const auto a = strip_operand(in[0], 0, site.result.shape);
  const auto b = strip_operand(in[1], 1, site.result.shape);
  if (a && b && std::max(a->period, b->period) > 1)
    return strips_task({{kernel, {*a, *b}, element_bytes(site.result)}}, count);
  const Walk<3> walk = broadcast_walk(in[0].shape, in[1].shape, site.result.shape);
  if (walk.run_length() < std::min(shortest_run, count)) return expanding_task(site, kernel);
  return {[kernel, walk, size = element_bytes(in[0]),
           result_size = element_bytes(site.result)](const Call& call) {
    const auto& steps = walk.run_steps();
    walk.for_each_run([&](const auto& at) {
      in_parts(call.threads, walk.run_length(), size, [&](Index first, Index last) {
        kernel(Pairs{call.inputs[0] + (at[0] + first * steps[0]) * size,
                     call.inputs[1] + (at[1] + first * steps[1]) * size,
                     call.outputs[0] + (at[2] + first) * result_size, last - first, steps[0] == 0,
                     steps[1] == 0});
      });
    });
  }};
}

}  // namespace gannet::cpu
