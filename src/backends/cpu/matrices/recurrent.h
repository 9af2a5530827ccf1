// Recurrent operators. The products with the input do not depend on the state, so they are made for many
// steps at once, and only the recurrent product is left inside the loop over time.
#pragma once

#include <cstring>

#include "backends/common/recurrence.h"
#include "backends/cpu/matrices/matrix.h"

namespace gannet::cpu {

bool is_recurrent(const Node& node);
Refusal recurrent_refusal(const Graph& graph, const Node& node);
Kernel recurrent_kernel(const Workshop& shop, std::size_t position);

Kernel lstm_kernel(const Workshop& shop, std::size_t position);

/// The constant at input `index`, or null if the input is absent.
const Tensor* constant_input(const Graph& graph, const Node& node, std::size_t index);

/// One row for each batch entry, in scratch memory.
struct BatchRows {
  BatchRows(ScratchLayout& scratch, Index count, Index bytes)
      : offset(scratch.take(count * bytes)), row_bytes(bytes) {}

  /// Rows that kernels may overrun.
  static BatchRows padded(ScratchLayout& scratch, Index count, Index bytes) {
    return {scratch, count, round_up(bytes, buffer_alignment)};
  }

  template <class T = std::byte>
  T* row(const Call& call, Index entry) const {
    return reinterpret_cast<T*>(call.scratch + offset + entry * row_bytes);
  }

  Index offset, row_bytes;
};

/// A matrix, and room for its product with some rows.
class PlannedProduct {
 public:
  PlannedProduct(ScratchLayout& scratch, const Matrix& matrix, Index most_rows)
      : matrix_(&matrix),
        staged_(scratch, most_rows, matrix.staged_bytes()),
        results_(scratch, most_rows, matrix.result_bytes()) {}

  /// Multiplies `source(i)` for each `i` below `count`.
  template <class Source>
  void run(const Call& call, Index count, bool backwards, const Source& source) const {
    for (Index i = 0; i < count; ++i) matrix_->stage(source(i), staged_.row(call, i));
    matrix_->multiply(staged_.row(call, 0), count, results_.row(call, 0), call.threads, backwards);
  }

  template <class T = std::byte>
  T* result(const Call& call, Index i) const {
    return results_.row<T>(call, i);
  }

 private:
  const Matrix* matrix_;
  BatchRows staged_, results_;
};

/// A state, in padded rows, between the input that starts it and the result that takes it.
class StateRows : public BatchRows {
 public:
  StateRows(ScratchLayout& scratch, const Operands& in, std::size_t input, const TensorType& result);

  void load(const Call& call) const;

  void copy_out(const Call& call, Index entry, std::byte* rows, Index position) const {
    std::memcpy(rows + position * bytes_, row(call, entry), bytes_);
  }

  void save(const Call& call, std::size_t result) const;

 private:
  InitialState initial_;
  Index batch_, bytes_;
};

/// The loop over time. `output` is the state that each step also writes to the first result.
class TimeLoop {
 public:
  TimeLoop(ScratchLayout& scratch, const Matrix& input_weights, const Sequence& sequence,
           const TensorType& input);

  Index batch() const { return sequence_.batch; }

  /// Calls `advance(input_sums, is_odd)` for each turn. `input_sums(entry)` gives a batch entry's.
  template <class Advance>
  void run(const Call& call, const StateRows& output, const Advance& advance) const {
    const Index batch = sequence_.batch;
    for (Index first = 0; first < sequence_.steps; first += turns_) {
      call.limits.check();
      const Index turns = std::min(turns_, sequence_.steps - first);
      product_.run(call, turns * batch, false, [&](Index i) {
        return call.inputs[0] + sequence_.row(first + i / batch, i % batch) * input_bytes_;
      });
      for (Index turn = first; turn < first + turns; ++turn) {
        advance([&](Index entry) { return product_.result(call, (turn - first) * batch + entry); },
                turn % 2 == 1);
        for (Index entry = 0; entry < batch; ++entry)
          output.copy_out(call, entry, call.outputs[0], sequence_.row(turn, entry));
      }
    }
  }

 private:
  Sequence sequence_;
  Index input_bytes_;
  Index turns_;
  PlannedProduct product_;
};

}  // namespace gannet::cpu
