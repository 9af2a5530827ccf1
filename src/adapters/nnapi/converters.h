#pragma once

#include <span>
#include <string_view>

#include "adapters/nnapi/translation.h"

namespace gannet::nnapi {

/// One operation of the API.
///
/// `signature` lists the forms that it takes, between bars. A form has a letter for each input, then '>' and
/// one for each output. A list may end at a '?'. A number repeats the letter before it, and '+' repeats it
/// as often as it takes.
///   T  the main type, which is one of `types`      W  T, or per channel if T is quantized
///   A  T, or int32 if T is quantized               R  T, or QUANT16_ASYMM if T is quantized
///   S  T, or QUANT16_SYMM if T is quantized        v  a float scalar like T, or int32 if T is not float
///   f  a float scalar: float16 if T is             g  a float32 scalar
///   i, b  int32 and bool scalars                   I, B  int32 and bool tensors
///   F, Q  any float tensor; any 8-bit activation   U, Y, Z  QUANT8_ASYMM, QUANT8_SYMM, QUANT16_SYMM
///   P  QUANT8_SYMM_PER_CHANNEL                     M, *  a model; anything else
/// `types` has a letter for each family that T may be: F, Q, I, B and so on, as above.
struct Converter {
  OperationCode code;
  std::string_view types;
  std::string_view signature;
  void (*convert)(Translation&);
  /// The API's limit on the rank of T.
  int max_rank = Shape::max_rank;
};

std::span<const Converter> image_converters();
std::span<const Converter> math_converters();
std::span<const Converter> movement_converters();
std::span<const Converter> recurrent_converters();
std::span<const Converter> region_converters();
std::span<const Converter> control_converters();

/// Throws if there is no such operation.
const Converter& converter_for(std::int32_t code);

/// Throws unless the operands have the number and types of one of the converter's forms.
void check_signature(const Converter& converter, const Model& model, const ModelOperation& operation);

/// For an operation that maps to `T` input for input.
template <class T>
void as_it_is(Translation& source) {
  source.emit(T{}, source.inputs(0, source.input_count()));
}

}  // namespace gannet::nnapi
