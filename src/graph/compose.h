// Patterns of nodes that more than one front end needs.
#pragma once

#include <functional>
#include <vector>

#include "gannet/network.h"
#include "graph/composer.h"

namespace gannet {

Value logical_not(Network& network, Value flags);

/// Each value with an axis of size 1 at `axis`, ready to be stacked by a Concat.
std::vector<Value> with_new_axis(Network& network, std::vector<Value> values, int axis);

/// The number of axes, as a scalar.
Term rank_of(Term value, DataType type);

/// The square root of the average of squares. `pool` gives the window and the activation.
Term l2_pool(Term image, Pool pool);

/// For each of `wanted`, the row of `rows` at its place among the ascending `keys`, or zeros; and whether it
/// is there.
std::pair<Term, Term> look_up(Term wanted, Term keys, Term rows);

/// Bools with a new axis of size `depth`, true at each of `indices`.
Term one_hot(Term indices, Term depth, Index axis);

/// Runs the first `lengths[b]` steps of each batch entry b backwards.
Term reverse_sequences(Term data, Term lengths, Index batch_axis, Index time_axis);

/// Builds a loop's body from `types` again and again, each time opening the sizes that it does not keep.
Subgraph settle_loop_body(std::vector<TensorType>& types, const std::function<Network()>& build);

/// One direction of a bidirectional layer as TFLite and NNAPI define it, less its sequence input.
struct Direction {
  /// The inputs of an Lstm or Rnn.
  std::vector<Value> inputs;
  /// What multiplies the auxiliary input: one matrix for each of the input's, in order. All may be absent.
  std::vector<Value> auxiliary_weights;
};

/// Adds one direction, and returns its results. With auxiliary weights, both sequences feed it. Without,
/// a backward direction reads the auxiliary sequence, if there is one, in place of the main one.
std::vector<Value> add_direction(Network& network, const Op& op, bool backwards, Value sequence,
                                 Value auxiliary, Direction direction);

}  // namespace gannet
