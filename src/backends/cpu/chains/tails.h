// The elementwise nodes after a chain run on each strip of its result, in place, while that is in cache.
#pragma once

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// Whether `node`, which reads `value`, is likely to keep its shape and its element size.
bool can_be_tail(const Graph& graph, const Node& node, Value value);

/// Whether the tail `node` is a float sum that can do without `pad`, which only appends channels of zeros to
/// its other input.
bool can_skip_padding(const Graph& graph, const Node& node, const Node& pad);

/// Elementwise nodes, each of which reads the one before. The first reads `source`.
struct TailNodes {
  Value source;
  std::vector<const Node*> nodes;
  /// The kernel's inputs from this one on are each node's other input, or absent.
  std::size_t first_input;
  /// Those that `can_skip_padding`. Their inputs stand in for their results.
  std::vector<const Node*> pads{};

  Value other_input(std::size_t index) const;
};

class Tails {
 public:
  /// Nothing if broadcasting does not let them run in place after all.
  static std::optional<Tails> plan(const Isa& isa, const TailNodes& tails, const PlanContext& context);

  /// On whole pixels of the kernel's output.
  void operator()(const Call& call, std::byte* first, const std::byte* last) const;

 private:
  struct Tail {
    RunFunction kernel;
    std::size_t input;
    bool is_second;
    /// The other input has the same shape, or is a table, or one number. If none, it is `pattern`.
    bool is_aligned = false, repeats = false;
    Buffer pattern{};
    /// If not zero, the other input is aligned but for having only these channels.
    Index narrow_channels = 0;
  };

  std::vector<Tail> tails_;
  Index size_ = 1, channels_ = 1;
};

}  // namespace gannet::cpu
