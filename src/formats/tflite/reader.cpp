#include "formats/tflite/reader.h"

#include <algorithm>
#include <set>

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

  const Converter* converter() const {
    for (const auto family :
         {layer_converters(), math_converters(), movement_converters(), detection_converters()}) {
      for (const Converter& candidate : family) {
        if (candidate.builtin == builtin && candidate.custom_name == custom_name) return &candidate;
      }
    }
    return nullptr;
  }

  Builtin builtin;
  std::string custom_name;
};

void require_supported(const Model& model) {
  std::set<std::string> missing;
  for (const file::Subgraph* subgraph : *model.root().subgraphs()) {
    if (subgraph->operators() == nullptr) continue;
    for (const file::Operator* source : *subgraph->operators()) {
      if (const Kind kind{model, *source}; kind.converter() == nullptr) missing.insert(kind.name());
    }
  }
  require(missing.empty(), "unsupported operators: {}", fmt::join(missing, ", "));
}

void translate_operators(const Model& model, const file::Subgraph& subgraph, Scope& scope) {
  for (int number = 0; number < static_cast<int>(length_of(subgraph.operators())); ++number) {
    const file::Operator& source = entry_of(subgraph.operators(), number, "operator");
    const Kind kind{model, source};
    try {
      scope.network().number_nodes_as(number);
      kind.converter()->convert(Translation{scope, source});
    } catch (const Error& cause) {
      // An error from the network names its node already.
      if (std::string_view{cause.what()}.starts_with("node ")) throw;
      throw cause.within(fmt::format("node {} ({})", number, kind.name()));
    }
  }
}

}  // namespace

Network read(std::shared_ptr<const Buffer> bytes) {
  const Model model{std::move(bytes)};
  const file::Subgraph& subgraph = entry_of(model.root().subgraphs(), 0, "subgraph");
  require_supported(model);
  Network network;
  Scope scope{model, subgraph, network};
  for (const Index index : numbers_of<Index>(subgraph.inputs())) {
    const file::Tensor& tensor = scope.tensor(index);
    TensorType type = type_of(tensor);
    type.shape = open_shape_of(tensor);
    scope.bind(index, network.input(name_of(tensor), type));
  }
  translate_operators(model, subgraph, scope);
  for (const Index index : numbers_of<Index>(subgraph.outputs())) {
    network.output(name_of(scope.tensor(index)), scope.value(index));
  }
  return network;
}

}  // namespace gannet::tflite
