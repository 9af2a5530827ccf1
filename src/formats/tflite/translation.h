#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/tflite/scope.h"
#include "graph/composer.h"

namespace gannet::tflite {

/// One operator of the file, as a converter sees it.
class Translation : public NetworkComposer {
 public:
  Translation(Scope& scope, const file::Operator& source);

  Scope& scope() const { return scope_; }

  /// The numbers of the operator's tensors, with -1 for an omitted one.
  const std::vector<Index>& input_tensors() const { return inputs_; }

  const std::vector<Index>& output_tensors() const { return outputs_; }

  std::vector<Index> intermediate_tensors() const { return numbers_of<Index>(source_.intermediates()); }

  /// Absent if the operator omits it.
  Term input(std::size_t index) const;
  /// The same, with the rank that the file gives it if inference has lost that.
  Term ranked(std::size_t index) const;
  std::vector<Value> inputs() const;

  std::size_t output_count() const { return outputs_.size(); }

  /// The element type and quantization of an output. Its shape is left to inference.
  TensorType output_type(std::size_t index = 0) const;

  bool has_options() const { return source_.options() != nullptr; }
  /// The operator's options, or their defaults if it has none.
  template <class T>
  const T& options() const {
    if (const T* given = source_.options_as<T>()) return *given;
    // An empty table: a vtable that lists no fields, then the offset back to it.
    alignas(4) static constexpr std::array<std::uint8_t, 8> empty{4, 0, 4, 0, 4, 0, 0, 0};
    return *reinterpret_cast<const T*>(&empty[4]);
  }

  std::span<const std::uint8_t> custom_options() const;

  /// Adds the node that computes the operator's outputs.
  void emit(Op op, std::vector<Value> inputs) const;

  void emit(Op op) const { emit(std::move(op), inputs()); }

  void bind_output(std::size_t index, Value value) const;

 private:
  Scope& scope_;
  const file::Operator& source_;
  std::vector<Index> inputs_, outputs_;
};

Activation activation_of(file::Fused fused);

}  // namespace gannet::tflite
