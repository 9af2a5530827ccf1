#pragma once

#include "backends/cpu/nodes.h"

namespace gannet::cpu {

/// Shares the lines of the first input among threads, and calls `kernel(call, lines, first line)`. Each line
/// has `depth` times `inner` elements, and `result_bytes` of results.
template <class Function>
Task lines_task(const TensorType& input, Index depth, Index inner, Index result_bytes, Function kernel) {
  constexpr Index passes = 4;
  const Index line_bytes = depth * inner * element_bytes(input);
  return {[=, type = input.data_type, count = input.shape.count() / (depth * inner)](const Call& call) {
    in_parts(call.threads, count, line_bytes * passes, [&](Index first, Index last) {
      kernel(call,
             Lines{type, call.inputs[0] + first * line_bytes, call.inputs[0] + count * line_bytes,
                   call.outputs[0] + first * result_bytes, last - first, depth},
             first);
    });
  }};
}

}  // namespace gannet::cpu
