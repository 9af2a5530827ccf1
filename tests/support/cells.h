#pragma once

#include "support/draw.h"

namespace gannet::test {

/// The inputs of an Lstm with random weights and every option left to chance. The states are network inputs.
/// `kind` is the type of the weights: int8 on a float input makes it hybrid.
struct RandomLstm {
  RandomLstm(Draw& draw, Network& network, Value input, DataType kind, Index batch);

  Lstm op;
  std::vector<Value> inputs;
};

/// A float matrix that keeps a vector's size about the same, or an int8 one that does.
Value random_matrix(Draw& draw, Network& network, DataType kind, Index rows, Index columns);

}  // namespace gannet::test
