// How exceptions become result codes.
#pragma once

#include <source_location>

#include "core/require.h"
#include "gannet/NeuralNetworks.h"

namespace gannet::nnapi {

/// An error with a result code of its own. Any other `Error` means ANEURALNETWORKS_BAD_DATA.
class Failure : public Error {
 public:
  Failure(ResultCode code, const std::string& reason) : Error(reason), code(code) {}

  ResultCode code;
};

inline void require_state(bool condition, const char* reason) {
  if (!condition) throw Failure{ANEURALNETWORKS_BAD_STATE, reason};
}

template <class... Pointers>
void require_given(const Pointers*... pointers) {
  if (((pointers == nullptr) || ...)) throw Failure{ANEURALNETWORKS_UNEXPECTED_NULL, "an argument is null"};
}

/// A C array, which may be null only if it is empty.
template <class T>
std::span<T> list_of(T* first, std::size_t count) {
  if (count > 0) require_given(first);
  return {first, count};
}

/// The code for the exception being handled. Logs the reason if GANNET_NNAPI_LOG is set.
int report_exception(const std::source_location& place) noexcept;

template <class Body>
int guarded(const Body& body, const std::source_location& place = std::source_location::current()) noexcept
    try {
  body();
  return ANEURALNETWORKS_NO_ERROR;
} catch (...) {
  return report_exception(place);
}

/// For a function that makes an object: `*result` is null unless it succeeds.
template <class T, class Make>
int creating(T** result, const Make& make,
             const std::source_location& place = std::source_location::current()) noexcept {
  return guarded(
      [&] {
        require_given(result);
        *result = nullptr;
        *result = new T{make()};  // NOLINT(bugprone-unhandled-exception-at-new): `guarded` does.
      },
      place);
}

}  // namespace gannet::nnapi
