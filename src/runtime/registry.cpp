#include "runtime/registry.h"

#include <mutex>

#include "core/require.h"
#include "runtime/plugins.h"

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

bool is_path(const std::string& entry) { return entry.find('/') != std::string::npos; }

/// Empty if there is none.
BackendFactory registered(const std::string& name) {
  const std::scoped_lock lock{registry().mutex};
  const auto found = registry().factories.find(name);
  return found != registry().factories.end() ? found->second : BackendFactory{};
}

std::vector<std::string> registered_names() {
  const std::scoped_lock lock{registry().mutex};
  std::vector<std::string> names;
  for (const auto& [name, factory] : registry().factories) names.push_back(name);
  return names;
}

BackendFactory factory_for(const std::string& entry) {
  if (is_path(entry)) return load_plugin(entry);
  if (BackendFactory factory = registered(entry)) return factory;
  std::vector<std::string> names = registered_names();
  for (const auto& [name, path] : installed_plugins()) {
    // An installed plug-in may need a library that this system lacks.
    if (name == entry) return [file = path] { return load_plugin(file)(); };
    names.push_back(name);
  }
  fail("there is no backend '{}'; choose from {}", entry, fmt::join(names, ", "));
}

class Unavailable final : public Backend {
 public:
  explicit Unavailable(std::string reason) : reason_(std::move(reason)) {}

  std::optional<std::string> refusal(const Graph& /*graph*/, const Node& /*node*/) const override {
    return reason_;
  }

  void compile(const Partition& /*partition*/) const override { throw Error{reason_}; }

 private:
  std::string reason_;
};

}  // namespace

void register_backend(const std::string& name, BackendFactory factory) {
  const std::scoped_lock lock{registry().mutex};
  require(registry().factories.emplace(name, std::move(factory)).second,
          "a backend named '{}' exists already", name);
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names = registered_names();
  for (const auto& [name, path] : installed_plugins()) {
    try {
      if (!registered(name) && load_plugin(path)()) names.push_back(name);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): asking for it by name gives the reason.
    }
  }
  return names;
}

std::unique_ptr<Backend> make_backend(const std::string& entry) {
  const BackendFactory factory = factory_for(entry);
  try {
    std::unique_ptr<Backend> backend = factory();
    require(backend != nullptr, "the factory of backend '{}' made nothing", entry);
    return backend;
  } catch (const BackendUnavailable& reason) {
    return std::make_unique<Unavailable>(reason.what());
  }
}

std::string backend_name(const std::string& entry) {
  return is_path(entry) ? std::filesystem::path{entry}.stem().string() : entry;
}

}  // namespace gannet
