#include "runtime/registry.h"

#include <mutex>

#include "core/require.h"

namespace gannet {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string, BackendFactory> factories = builtin_backends();
};

Registry& registry() {
  static Registry instance;
  return instance;
}

std::map<std::string, BackendFactory> factories() {
  const std::scoped_lock lock{registry().mutex};
  return registry().factories;
}

}  // namespace

void register_backend(const std::string& name, BackendFactory factory) {
  const std::scoped_lock lock{registry().mutex};
  require(registry().factories.emplace(name, std::move(factory)).second,
          "a backend named '{}' exists already", name);
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const auto& [name, factory] : factories()) names.push_back(name);
  return names;
}

std::unique_ptr<Backend> make_backend(const std::string& name) {
  const auto known = factories();
  if (!known.contains(name))
    fail("there is no backend '{}'; choose from {}", name, fmt::join(backend_names(), ", "));
  return known.at(name)();
}

}  // namespace gannet
