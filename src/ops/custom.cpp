#include "gannet/ops/custom.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "ops/rules.h"

namespace gannet {
namespace {

struct Operators {
  std::mutex mutex;
  std::map<std::string, CustomOperator> by_code;
};

/// Never destroyed: the functions may belong to an interpreter that has shut down by then.
Operators& operators() {
  static auto* const all = new Operators;
  return *all;
}

}  // namespace

void register_operator(const std::string& code, CustomOperator implementation) {
  require(implementation.shapes && implementation.run, "operator '{}' needs both of its functions", code);
  const std::scoped_lock lock{operators().mutex};
  require(operators().by_code.emplace(code, std::move(implementation)).second,
          "operator '{}' is registered already", code);
}

const CustomOperator* find_operator(const std::string& code) {
  const std::scoped_lock lock{operators().mutex};
  const auto found = operators().by_code.find(code);
  return found != operators().by_code.end() ? &found->second : nullptr;
}

void Custom::types(const Operands& in, Results /*out*/) const {
  require(find_operator(code) != nullptr, "custom operator '{}' is not registered", code);
  for (std::size_t i = 0; i < in.size(); ++i) require(in.has(i), "input {} is absent", i);
}

Shapes Custom::shapes(const Operands& in) const {
  std::vector<TensorType> inputs;
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (!inputs.emplace_back(in[i]).shape.is_known()) return Shapes(result_count, Shape::any());
  }
  const Shapes shapes = find_operator(code)->shapes(*this, inputs);
  require(shapes.size() == result_count && std::ranges::all_of(shapes, &Shape::is_known),
          "the shape rule of '{}' must give {} complete shapes, but gave [{}]", code, result_count,
          fmt::join(shapes, ", "));
  return shapes;
}

}  // namespace gannet
