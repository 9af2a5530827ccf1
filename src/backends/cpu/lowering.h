// What CpuAcc's planning code shares.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "backends/common/arithmetic.h"
#include "backends/common/node_kernel.h"
#include "backends/cpu/isa/isa.h"
#include "core/buffer.h"
#include "core/type_switch.h"

namespace gannet::cpu {

/// What kernels with weights are compiled with.
struct Workshop {
  const Isa& isa;
  const Graph& graph;
  PackCache& cache;
  /// Matrices that are packed already. The steps of an unrolled cell share theirs.
  mutable std::map<PackCache::Key, PackCache::Entry> matrices{};
};

using Refusal = std::optional<std::string>;

/// Nothing for float32, and for 8 bits or int16 with a scale.
Refusal type_refusal(const TensorType& type);

/// Whether the kernels can load its elements as the words of a vector.
constexpr bool fits_a_word(DataType type) {
  return is_byte(type) || type == DataType::Int16 || type == DataType::Int32 || type == DataType::Float32;
}

inline Index element_bytes(const TensorType& type) { return static_cast<Index>(size_of(type.data_type)); }

/// What turns a stored element of `type` into an unsigned byte, by exclusive or or by addition.
inline std::uint8_t flip_of(const TensorType& type) { return type.data_type == DataType::Int8 ? 0x80 : 0; }

inline std::int16_t flipped_zero_point(const TensorType& type) {
  return static_cast<std::int16_t>(type.quantization.zero_point() + flip_of(type));
}

inline std::uint8_t unsigned_zero_point(const TensorType& type) {
  return static_cast<std::uint8_t>(flipped_zero_point(type));
}

inline ByteResult byte_result(const TensorType& type, Bounds bounds) {
  const std::uint8_t flip = flip_of(type);
  return {flip, flipped_zero_point(type), static_cast<std::int16_t>(bounds.min + flip),
          static_cast<std::int16_t>(bounds.max + flip)};
}

/// The element of a row that stands for zero, where an unsigned byte would be `zero_point`.
inline std::int32_t zero_element(const LayerKernels& kernels, std::int32_t zero_point) {
  return kernels.pack == 4 ? zero_point - kernels.byte_flip : 0;
}

inline RowFormat row_format(const LayerKernels& kernels, const TensorType& type, Index width, Index channels,
                            Index blocks) {
  return {width, channels, blocks, static_cast<std::uint8_t>(flip_of(type) ^ kernels.byte_flip),
          unsigned_zero_point(type)};
}

inline Scaling scaling_of(const Multiplier& multiplier) {
  return {multiplier.mantissa, multiplier.left_shift(), multiplier.right_shift()};
}

/// Divides a task's scratch memory.
class ScratchLayout {
 public:
  /// The offset of a new region. Kernels may overrun each by a few vectors.
  Index take(Index bytes) {
    return std::exchange(bytes_, bytes_ + round_up(bytes, buffer_alignment) + 2 * buffer_alignment);
  }

  std::size_t bytes() const { return bytes_; }

 private:
  Index bytes_ = 0;
};

/// Calls `body(first, last)`, or `body(first, last, thread)`, on parts of [0, count), in parallel if there is
/// enough to do. `cost` is about the number of bytes that one item moves.
template <class Body>
void in_parts(ThreadPool& threads, Index count, Index cost, const Body& body) {
  constexpr Index worthwhile_cost = 1 << 15;
  const auto run = [&](Index first, Index last, [[maybe_unused]] int thread) {
    if constexpr (std::is_invocable_v<Body, Index, Index>) {
      body(first, last);
    } else {
      body(first, last, thread);
    }
  };
  if (threads.size() == 1 || count * cost < 2 * worthwhile_cost) return run(0, count, 0);
  const Index parts = std::min({Index{threads.size()}, count, count * cost / worthwhile_cost});
  threads.parallel_for(
      parts, [&](Index part, int thread) { run(count * part / parts, count * (part + 1) / parts, thread); });
}

/// The same, in rounds of some milliseconds with the run's limits checked between them. It is for work that
/// can far exceed the sizes of its tensors.
template <class Body>
void in_rounds(const Call& call, Index count, Index cost, const Body& body) {
  constexpr Index round_cost = 1 << 26;
  const Index round = round_up(divide_up(round_cost, std::max<Index>(cost, 1)), call.threads.size());
  for (Index start = 0; start < count; start += round) {
    if (start > 0) call.limits.check();
    in_parts(call.threads, std::min(round, count - start), cost,
             [&](Index first, Index last, int thread) { body(start + first, start + last, thread); });
  }
}

}  // namespace gannet::cpu
