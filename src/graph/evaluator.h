#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gannet/graph.h"
#include "gannet/run_limits.h"

namespace gannet {

/// Runs one operator on known inputs. The result types give element types and quantization only.
using Evaluator = std::function<std::vector<Tensor>(
    const Op& op, const std::vector<std::optional<Tensor>>& inputs, const std::vector<TensorType>& results)>;

/// The same, but it throws `Interrupted` when the limits say so.
using LimitedEvaluator =
    std::function<std::vector<Tensor>(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                                      const std::vector<TensorType>& results, const RunLimits& limits)>;

/// Whether the operator can run ahead of time: it is one kernel, whose results follow from its inputs.
inline bool is_foldable(const Op& op) {
  return !std::holds_alternative<If>(op) && !std::holds_alternative<While>(op) &&
         !std::holds_alternative<Multinomial>(op) && !std::holds_alternative<Custom>(op);
}

}  // namespace gannet
