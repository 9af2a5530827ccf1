#pragma once

#include <vector>

#include "gannet/network.h"

namespace gannet {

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
