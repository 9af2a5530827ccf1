#pragma once

#include <stdexcept>
#include <string>

#pragma GCC visibility push(default)

namespace gannet {

/// What Gannet throws for a bad model, argument or option. The message runs from the outermost
/// context to the cause: "a.tflite: node 3 'conv' (Conv): strides must be positive".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The same error, with `context` in front.
  [[nodiscard]] Error within(const std::string& context) const { return Error{context + ": " + what()}; }
};

}  // namespace gannet

#pragma GCC visibility pop
