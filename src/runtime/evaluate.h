#pragma once

#include "graph/evaluator.h"

namespace gannet {

/// The `Evaluator` that passes and readers use: it runs the operator on CpuRef.
std::vector<Tensor> evaluate(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                             const std::vector<TensorType>& results);

/// The `LimitedEvaluator`.
std::vector<Tensor> evaluate_within(const Op& op, const std::vector<std::optional<Tensor>>& inputs,
                                    const std::vector<TensorType>& results, const RunLimits& limits);

}  // namespace gannet
