// Operators by name, for bindings to other languages.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "gannet/ops.h"

#pragma GCC visibility push(default)

namespace gannet {

struct Attribute;
using Attributes = std::map<std::string, Attribute>;

/// An enumerator is its name, and a struct its members by name.
struct Attribute {
  std::variant<bool, std::int64_t, double, std::string, Subgraph, std::vector<Attribute>, Attributes> value;
};

/// The operator whose struct has this name. What `attributes` leaves out, the ends of arrays included, keeps
/// its default.
Op make_op(std::string_view name, const Attributes& attributes = {});

}  // namespace gannet

#pragma GCC visibility pop
