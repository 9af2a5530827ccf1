#pragma once

#include <functional>
#include <string>

#include "gannet/ops/operator.h"
#include "gannet/tensor.h"

#pragma GCC visibility push(default)

namespace gannet {

/// An operator that the application supplies. It runs on CpuRef, and is never folded or fused.
/// Its results have the declared types, or else the first input's.
struct Custom {
  static constexpr std::string_view name = "Custom";
  static constexpr Signature signature{
      .required_inputs = 0, .optional_inputs = Signature::unlimited, .takes_float16 = true};

  /// The name that it was registered under.
  std::string code{};
  std::vector<std::uint8_t> options{};
  std::size_t result_count = 1;

  std::size_t results() const { return result_count; }

  void types(const Operands& in, Results out) const;
  Shapes shapes(const Operands& in) const;
};

/// Both functions may throw `Error`, and may be called from several threads at once.
struct CustomOperator {
  /// Gets the inputs' types, with complete shapes.
  std::function<Shapes(const Custom&, std::span<const TensorType> inputs)> shapes;
  /// Fills `outputs`, which have the sizes of `results`.
  std::function<void(const Custom&, std::span<const TensorView> inputs, std::span<const TensorType> results,
                     std::span<const std::span<std::byte>> outputs)>
      run;
};

/// Makes models that name `code` readable, for the whole process. Throws if the name is taken.
/// An ONNX operator's code is "domain.name", and its options are its serialized NodeProto.
void register_operator(const std::string& code, CustomOperator implementation);

/// Null unless `code` is registered. The operator lasts as long as the process.
const CustomOperator* find_operator(const std::string& code);

}  // namespace gannet

#pragma GCC visibility pop
