#pragma once

#include "backends/common/detection.h"
#include "backends/common/movement.h"

namespace gannet::reference {

Task task_for(const Conv& op, const Operands& in, const ResultTypes& out);
Task task_for(const FullyConnected& op, const Operands& in, const ResultTypes& out);
Task task_for(const Pool& op, const Operands& in, const ResultTypes& out);
Task task_for(const Resize& op, const Operands& in, const ResultTypes& out);

Task task_for(const Unary& op, const Operands& in, const ResultTypes& out);
Task task_for(const Clamp& op, const Operands& in, const ResultTypes& out);
Task task_for(const Lookup& op, const Operands& in, const ResultTypes& out);
Task task_for(const Binary& op, const Operands& in, const ResultTypes& out);
Task task_for(const Compare& op, const Operands& in, const ResultTypes& out);
Task task_for(const Convert& op, const Operands& in, const ResultTypes& out);
Task task_for(const Cast& op, const Operands& in, const ResultTypes& out);

Task task_for(const Reduce& op, const Operands& in, const ResultTypes& out);
Task task_for(const ArgReduce& op, const Operands& in, const ResultTypes& out);
Task task_for(const Softmax& op, const Operands& in, const ResultTypes& out);

Task task_for(const Range& op, const Operands& in, const ResultTypes& out);
Task task_for(const Accumulate& op, const Operands& in, const ResultTypes& out);
Task task_for(const Scatter& op, const Operands& in, const ResultTypes& out);

Task task_for(const Interpolate& op, const Operands& in, const ResultTypes& out);
Task task_for(const GridSample& op, const Operands& in, const ResultTypes& out);
Task task_for(const Custom& op, const Operands& in, const ResultTypes& out);

Task task_for(const LayerNorm& op, const Operands& in, const ResultTypes& out);
Task task_for(const L2Normalize& op, const Operands& in, const ResultTypes& out);
Task task_for(const ResponseNorm& op, const Operands& in, const ResultTypes& out);

Task task_for(const TransposeConv& op, const Operands& in, const ResultTypes& out);
Task task_for(const MatMul& op, const Operands& in, const ResultTypes& out);

Task task_for(const RoiPool& op, const Operands& in, const ResultTypes& out);
Task task_for(const BoxTransform& op, const Operands& in, const ResultTypes& out);
Task task_for(const BoxSuppression& op, const Operands& in, const ResultTypes& out);
Task task_for(const BoxProposals& op, const Operands& in, const ResultTypes& out);
Task task_for(const PickBoxes& op, const Operands& in, const ResultTypes& out);
Task task_for(const HeatmapPeaks& op, const Operands& in, const ResultTypes& out);

Task task_for(const TopK& op, const Operands& in, const ResultTypes& out);
Task task_for(const Locate& op, const Operands& in, const ResultTypes& out);
Task task_for(const Unique& op, const Operands& in, const ResultTypes& out);
Task task_for(const Find& op, const Operands& in, const ResultTypes& out);
Task task_for(const HashProjection& op, const Operands& in, const ResultTypes& out);
Task task_for(const Multinomial& op, const Operands& in, const ResultTypes& out);

Task task_for(const Lstm& op, const Operands& in, const ResultTypes& out);
Task task_for(const Rnn& op, const Operands& in, const ResultTypes& out);
Task task_for(const Gru& op, const Operands& in, const ResultTypes& out);
Task task_for(const Svdf& op, const Operands& in, const ResultTypes& out);

/// The int8 and uint8 cases of `Lstm`.
Task integer_lstm_task(const Lstm& op, const Operands& in, const ResultTypes& out);

template <Movement T>
Task task_for(const T& op, const Operands& in, const ResultTypes& out) {
  return movement_task(op, in, out);
}

inline Task task_for(const DetectionPostProcess& op, const Operands& in, const ResultTypes& out) {
  return detection_task(op, in, out);
}

/// A task that sets each element of the result to `function` of the input's.
template <class From, class To, class Function>
Task map_task(const TensorType& input, const Function& function) {
  return {[function, count = input.shape.count()](const Call& call) {
    const From* from = call.in<From>(0);
    To* to = call.out<To>();
    for (Index i = 0; i < count; ++i) to[i] = static_cast<To>(function(from[i]));
  }};
}

}  // namespace gannet::reference
