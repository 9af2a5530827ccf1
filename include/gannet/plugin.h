// A backend as a shared library. docs/backends.md walks through one.
#pragma once

#include "gannet/backend.h"
#include "gannet/error.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Changes whenever a type that a backend sees changes, operators included.
inline constexpr int plugin_version = 1;

/// What a plug-in exports as `gannet_plugin`. The version comes first in every release.
struct Plugin {
  template <class T>
  static constexpr Plugin of() noexcept {
    return {plugin_version, []() -> std::unique_ptr<Backend> { return std::make_unique<T>(); }};
  }

  int version;
  /// A `BackendFactory`.
  std::unique_ptr<Backend> (*make)();
};

}  // namespace gannet

#pragma GCC visibility pop

extern "C" [[gnu::visibility("default")]] const gannet::Plugin gannet_plugin;
