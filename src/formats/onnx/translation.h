#pragma once

#include "core/require.h"
#include "formats/onnx/scope.h"

namespace gannet::onnx {

/// One node of the file, as a converter sees it. It notes what the converter reads: to pass over an input or
/// an attribute, perhaps one of a later opset, would be to compute something else.
class Translation {
 public:
  Translation(Scope& scope, const NodeMessage& node) : scope_(scope), node_(node) {}

  Scope& scope() const { return scope_; }

  Builder& builder() const { return scope_.builder; }

  const NodeMessage& node() const { return node_; }

  Index opset() const;

  /// Absent if it is omitted.
  Term input(std::size_t index) const;
  std::vector<Value> inputs(std::size_t first = 0) const;
  /// The same, widened if it is float16.
  Term real(std::size_t index) const;
  /// The one element of a fixed input, or `fallback` if it is omitted. Nothing if it is not fixed.
  std::optional<double> known_number(std::size_t index, double fallback) const;
  /// 2 or 4 if an input is a constant that the file stores in so many bits, and otherwise 0.
  int packed_bits(std::size_t index) const;
  /// An int64 vector that later opsets give as an input, and earlier ones as an attribute. It may be absent.
  Term list(std::size_t index, Text attribute_name) const;

  /// Null if it is not given.
  const Attribute* attribute(Text name) const;
  /// Without a fallback, it is required.
  int integer(Text name, std::optional<int> fallback = {}) const;
  float number(Text name, float fallback) const;
  Text text(Text name, Text fallback) const;
  std::vector<Index> integers(Text name) const;
  const GraphMessage& graph(Text name) const;
  std::optional<Tensor> tensor(Text name) const;

  bool flag(Text name, bool fallback = false) const { return integer(name, fallback ? 1 : 0) != 0; }

  /// The meaning of a text attribute. The first choice is the default.
  template <class T>
  T choice(Text name, std::initializer_list<std::pair<Text, T>> choices) const {
    const Text given = text(name, choices.begin()->first);
    for (const auto& [spelling, meaning] : choices) {
      if (spelling == given) return meaning;
    }
    fail("{} '{}' is not supported", name, given);
  }

  /// For attributes that make no difference here.
  void ignore(std::initializer_list<Text> names) const { read_attributes_.insert(names); }

  bool wants(std::size_t output) const {
    return output < node_.outputs.size() && !node_.outputs[output].empty();
  }

  void bind(Value value, std::size_t output = 0) const;
  /// The same, cast to the type of the first input.
  void bind_like_input(Term value, std::size_t output = 0) const {
    bind(value.cast(input(0).data_type()), output);
  }

  /// Binds as many of `values` as the node has outputs.
  void bind_outputs(const std::vector<Value>& values) const;

  /// Throws unless every input and attribute was read, and every output bound.
  void require_complete() const;

 private:
  Scope& scope_;
  const NodeMessage& node_;
  mutable std::set<Text> read_attributes_;
  mutable std::set<std::size_t> read_inputs_, bound_outputs_;
};

}  // namespace gannet::onnx
