#include "formats/tflite/scope.h"

#include <algorithm>
#include <set>

#include "core/limits.h"
#include "formats/tflite/converters.h"

namespace gannet::tflite {
namespace {

/// What kind of operator an entry of the file is.
struct Kind {
  Kind(const Model& model, const file::Operator& source) {
    const file::OperatorCode& code = entry_of(model.root().operator_codes(), source.code(), "operator code");
    // Codes under 127 are in the old, one-byte field too, and in old files only there.
    builtin = std::max(code.builtin(), static_cast<Builtin>(code.small_builtin()));
    if (builtin == Builtin::CUSTOM) custom_name = flatbuffers::GetString(code.custom_name());
  }

  std::string name() const {
    if (builtin == Builtin::CUSTOM) return fmt::format("custom operator '{}'", custom_name);
    const std::string known = EnumNameBuiltin(builtin);
    return known.empty() ? fmt::format("builtin operator {}", static_cast<int>(builtin)) : known;
  }

  bool is_registered() const { return builtin == Builtin::CUSTOM && find_operator(custom_name) != nullptr; }

  bool is_supported() const { return is_registered() || converter() != nullptr; }

  void convert(const Translation& source) const {
    require(is_supported(), "it is not supported");
    if (!is_registered()) return converter()->convert(source);
    const std::span<const std::uint8_t> options = source.custom_options();
    source.emit(Custom{custom_name, {options.begin(), options.end()}, source.output_count()});
  }

  const Converter* converter() const {
    for (const auto family :
         {layer_converters(), math_converters(), movement_converters(), indexing_converters(),
          detection_converters(), recurrent_converters(), control_converters()}) {
      for (const Converter& candidate : family) {
        if (candidate.builtin == builtin && candidate.custom_name == custom_name) return &candidate;
      }
    }
    return nullptr;
  }

  Builtin builtin;
  std::string custom_name;
};

}  // namespace

std::set<Index> reachable_subgraphs(const Model& model, Index subgraph) {
  std::set<Index> found;
  for (std::vector<Index> pending{subgraph}; !pending.empty();) {
    const Index next = pending.back();
    pending.pop_back();
    if (!found.insert(next).second) continue;
    for (const file::Operator* source :
         tables_of(entry_of(model.root().subgraphs(), next, "subgraph").operators())) {
      if (const auto* choice = source->options_as_IfOptions())
        pending.insert(pending.end(), {choice->then_subgraph(), choice->else_subgraph()});
      if (const auto* loop = source->options_as_WhileOptions())
        pending.insert(pending.end(), {loop->condition_subgraph(), loop->body_subgraph()});
      if (const auto* once = source->options_as_CallOnceOptions()) pending.push_back(once->subgraph());
    }
  }
  return found;
}

void require_supported(const Model& model, Index subgraph) {
  std::set<std::string> missing;
  for (const Index index : reachable_subgraphs(model, subgraph)) {
    for (const file::Operator* source :
         tables_of(entry_of(model.root().subgraphs(), index, "subgraph").operators())) {
      if (const Kind kind{model, *source}; !kind.is_supported()) missing.insert(kind.name());
    }
  }
  require(missing.empty(), "unsupported operators: {}", fmt::join(missing, ", "));
}

Scope::Scope(const Model& model, Index subgraph, Network& network, const Scope* outer)
    : model_(model),
      index_(subgraph),
      subgraph_(entry_of(model.root().subgraphs(), subgraph, "subgraph")),
      network_(network),
      values_(length_of(subgraph_.tensors())),
      depth_(outer != nullptr ? outer->depth_ + 1 : 0),
      operators_left_(outer != nullptr ? outer->operators_left_
                                       : std::make_shared<Index>(most_translated_operators)) {
  require(depth_ <= deepest_subgraph, "subgraphs call each other more than {} deep", deepest_subgraph);
}

bool Scope::has_open_sizes() const {
  for (Index index = 0; index < tensor_count(); ++index) {
    if (std::ranges::count(numbers_of<Index>(tensor(index).open_shape()), unknown) != 0) return true;
  }
  return false;
}

std::string Scope::variable_name(Index index) const {
  return fmt::format("{}:{}:{}", index_, index, name_of(tensor(index)));
}

Value Scope::value(Index index) {
  const file::Tensor& stored = tensor(index);
  if (stored.is_variable() && variables.contains(variable_name(index)))
    return variables.at(variable_name(index));
  if (values_[index]) return values_[index];
  try {
    const std::optional<Tensor> constant = model_.constant(stored);
    if (!constant) fail("it has no elements, and no earlier operator writes it");
    return values_[index] = network_.constant(*constant, name_of(stored));
  } catch (const Error& cause) {
    throw cause.within(fmt::format("tensor {} '{}'", index, name_of(stored)));
  }
}

void Scope::bind(Index index, Value value) {
  const bool is_state = tensor(index).is_variable() && variables.contains(variable_name(index));
  (is_state ? variables.at(variable_name(index)) : values_[index]) = value;
}

void Scope::translate_operators() {
  for (int number = 0; number < static_cast<int>(length_of(subgraph_.operators())); ++number) {
    require(--*operators_left_ >= 0, "the model has more than {} operators, counting each call of a subgraph",
            most_translated_operators);
    const file::Operator& source = entry_of(subgraph_.operators(), number, "operator");
    const Kind kind{model_, source};
    try {
      network_.number_nodes_as(number);
      kind.convert(Translation{*this, source});
    } catch (const Error& cause) {
      // An error from the network names its node already.
      if (std::string_view{cause.what()}.starts_with("node ")) throw;
      throw cause.within(fmt::format("node {} ({})", number, kind.name()));
    }
  }
}

}  // namespace gannet::tflite
