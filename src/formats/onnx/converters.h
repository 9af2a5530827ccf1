// The tables of converters are also the list of the operators that Gannet reads.
#pragma once

#include <span>

#include "formats/onnx/translation.h"

namespace gannet::onnx {

struct Converter {
  /// Outside the standard domain, "domain.name".
  Text name;
  void (*convert)(const Translation&);
};

std::span<const Converter> attention_converters();
std::span<const Converter> control_converters();
std::span<const Converter> indexing_converters();
std::span<const Converter> layer_converters();
std::span<const Converter> math_converters();
std::span<const Converter> movement_converters();
std::span<const Converter> quantized_converters();
std::span<const Converter> recurrent_converters();
std::span<const Converter> reduction_converters();
std::span<const Converter> sampling_converters();
std::span<const Converter> signal_converters();

/// For an operator that maps to `T` input for input.
template <class T>
void as_it_is(const Translation& source) {
  source.bind(source.builder().step(T{}, source.inputs()));
}

// The arithmetic of operators that have quantized forms too. Each reads the node's attributes.

/// `result` is the declared type, if it is not the image's.
Term convolve(const Translation& source, Term image, Term filter, Value bias,
              const std::optional<TensorType>& result = {});
/// NumPy's matmul.
Term multiply_matrices(Term a, Term b, const std::optional<TensorType>& result = {});
Term general_product(const Translation& source, Term a, Term b, Term c);
Term average_pool(const Translation& source, Term image);
Term global_pool(Term image, Reduce::Kind kind);
Term softmax_along(Term data, Index axis, Index opset, bool logarithm);

/// Each element of `data` along `axis` at the matching element of `indices`.
Term gather_elements(Term data, Term indices, Index axis);

constexpr Index far_end = std::numeric_limits<Index>::max();

// These two compute every size, because a Reshape cannot work out a -1 for an empty tensor.
/// Makes two axes of one. Either `outer` or `inner` is `unknown`.
Term split_axis(Term x, Index axis, Index outer, Index inner);
/// Makes one axis of [first, last).
Term merge_axes(Term x, Index first, Index last = far_end);

}  // namespace gannet::onnx
