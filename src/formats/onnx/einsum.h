#pragma once

#include <string_view>

#include "graph/composer.h"

namespace gannet::onnx {

/// NumPy's einsum, as matrix products from left to right.
Term einsum(std::string_view equation, const std::vector<Term>& operands);

}  // namespace gannet::onnx
