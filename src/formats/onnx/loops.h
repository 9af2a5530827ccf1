#pragma once

#include "formats/onnx/builder.h"

namespace gannet::onnx {

/// What one turn of a loop makes.
struct Turn {
  /// A bool. If it is absent, the loop goes on.
  Value goes_on;
  /// New values for as many of the loop's as it changes, which come first.
  std::vector<Value> changed;
  /// Tensors to stack along a new first axis.
  std::vector<Value> collected;
};

/// Gets the builder of the body, the number of the turn, and the loop's values. It is called more than once.
using LoopBody = std::function<Turn(Builder&, Term number, const std::vector<Term>& values)>;

/// Adds a loop of at most `limit` turns, and returns the last changed values and then the stacks.
/// Without a `limit`, there is none; without `starts`, it does.
std::vector<Term> add_loop(const Builder& outer, Term limit, Term starts, const std::vector<Value>& values,
                           const LoopBody& body);

}  // namespace gannet::onnx
