#include "backends/cpu/broadcast.h"

#include <cstring>

#include "backends/common/strided.h"

namespace gannet::cpu {
namespace {

/// For a short operand that repeats.
Task periodic_task(const Site& site, std::size_t short_input, const RunFunction& kernel) {
  constexpr Index wanted_length = 1024;
  const Index period = site.in[short_input].shape.count();
  const Index count = site.result.shape.count();
  const Index size = element_bytes(site.in[0]);
  const Index length = std::min(count, period * round_up(divide_up(wanted_length, period), 16));
  const auto run = [=, result_size = element_bytes(site.result)](const Call& call) {
    lay_side_by_side({call.inputs[short_input], static_cast<std::size_t>(period * size)}, call.scratch,
                     length * size);
    in_parts(call.threads, divide_up(count, length), length * size, [&](Index first, Index last) {
      for (Index at = first * length; at < last * length; at += length) {
        const std::byte* other = call.inputs[1 - short_input] + at * size;
        kernel(Pairs{short_input == 0 ? call.scratch : other, short_input == 0 ? other : call.scratch,
                     call.outputs[0] + at * result_size, std::min(length, count - at), false, false});
      }
    });
  };
  return {run, static_cast<std::size_t>(length * size)};
}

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

void lay_side_by_side(std::span<const std::byte> period, std::byte* to, Index bytes) {
  std::ranges::copy(period, to);
  for (Index filled = std::ssize(period); filled < bytes; filled *= 2)
    std::memcpy(to + filled, to, std::min(filled, bytes - filled));
}

Task broadcast_task(const Site& site, const RunFunction& kernel) {
  constexpr Index longest_period = 256;
  constexpr Index shortest_run = 32;
  const Operands& in = site.in;
  const Index count = site.result.shape.count();
  for (const std::size_t input : {0, 1}) {
    const Index period = in[input].shape.count();
    if (period > 1 && period <= longest_period && period < count && in[1 - input].shape.count() == count &&
        repeats_whole(in[input].shape, site.result.shape)) {
      return periodic_task(site, input, kernel);
    }
  }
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
