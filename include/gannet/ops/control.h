// Operators that run other networks. The runtime runs them itself, and compiles each inner network for the
// same list of backends. An inner network holds no state, and sees only the values that it is passed.
#pragma once

#include <memory>

#include "gannet/ops/operator.h"

#pragma GCC visibility push(default)

namespace gannet {

struct Graph;

/// From `Network::as_subgraph`.
using Subgraph = std::shared_ptr<const Graph>;

/// Inputs: one bool, then the inputs of the branch that it picks. The branches' shapes may differ.
struct If {
  static constexpr std::string_view name = "If";
  static constexpr Signature signature{.optional_inputs = Signature::unlimited, .takes_float16 = true};

  Subgraph then_branch, else_branch;

  std::size_t results() const;
  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Replaces its inputs with `body` of them for as long as `condition` of them, one bool, is true.
/// A size may change from turn to turn if the body's input leaves it unknown.
struct While {
  static constexpr std::string_view name = "While";
  static constexpr Signature signature{.optional_inputs = Signature::unlimited, .takes_float16 = true};

  Subgraph condition, body;

  std::size_t results() const;
  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

}  // namespace gannet

#pragma GCC visibility pop
