// The tables of converters are also the list of the operators that Gannet reads.
#pragma once

#include <span>
#include <string_view>

#include "formats/tflite/translation.h"

namespace gannet::tflite {

using file::Builtin;

struct Converter {
  Builtin builtin;
  void (*convert)(const Translation&);
  /// For `Builtin::CUSTOM`.
  std::string_view custom_name{};
};

std::span<const Converter> layer_converters();
std::span<const Converter> math_converters();
std::span<const Converter> movement_converters();
std::span<const Converter> indexing_converters();
std::span<const Converter> detection_converters();
std::span<const Converter> recurrent_converters();
std::span<const Converter> control_converters();

/// For an operator that maps to `T` input for input.
template <class T>
void as_it_is(const Translation& source) {
  source.emit(T{});
}

}  // namespace gannet::tflite
