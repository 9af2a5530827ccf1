#include "gannet/ops.h"

namespace gannet {

std::string_view name_of(const Op& op) {
  return std::visit(
      []<class T>(const T& self) -> std::string_view {
        if constexpr (requires { to_string(self.kind); }) {
          return to_string(self.kind);
        } else {
          return T::name;
        }
      },
      op);
}

Signature signature_of(const Op& op) {
  return std::visit([]<class T>(const T&) { return T::signature; }, op);
}

Activation* activation_of(Op& op) {
  return std::visit(
      [](auto& self) -> Activation* {
        if constexpr (requires { self.activation; }) {
          return &self.activation;
        } else {
          return nullptr;
        }
      },
      op);
}

const Activation* activation_of(const Op& op) { return activation_of(const_cast<Op&>(op)); }

RoundingRule rounding_of(const Op& op) {
  return std::visit(
      [](const auto& self) {
        if constexpr (requires { self.rounding; }) {
          return self.rounding;
        } else {
          return RoundingRule::TiesAway;
        }
      },
      op);
}

std::size_t result_count(const Op& op) {
  return std::visit(
      [](const auto& self) -> std::size_t {
        if constexpr (requires { self.results(); }) {
          return self.results();
        } else {
          return 1;
        }
      },
      op);
}

}  // namespace gannet
