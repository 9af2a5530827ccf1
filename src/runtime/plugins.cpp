#include "runtime/plugins.h"

#include <dlfcn.h>

#include "core/require.h"
#include "gannet/plugin.h"

namespace gannet {
namespace {

std::filesystem::path find_plugin_folder() noexcept {
  static const int marker = 0;
  Dl_info library{};
  std::error_code ignored;
  if (dladdr(&marker, &library) == 0) return {};
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path() / "gannet";
}

/// Found at load time, as the library's path may be relative to a folder that the process then leaves.
const std::filesystem::path plugin_folder = find_plugin_folder();

}  // namespace

std::map<std::string, std::filesystem::path> installed_plugins() {
  std::map<std::string, std::filesystem::path> plugins;
  if (!plugin_folder.is_absolute()) return plugins;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{plugin_folder, ignored}) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() == ".so") plugins.emplace(path.stem(), path);
  }
  return plugins;
}

BackendFactory load_plugin(const std::filesystem::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw BackendUnavailable{std::string{"cannot load a plug-in: "} +
                             dlerror()};  // NOLINT(concurrency-mt-unsafe)
  const auto* plugin = static_cast<const Plugin*>(dlsym(library, "gannet_plugin"));
  if (plugin == nullptr) fail("{} is not a plug-in: it does not export gannet_plugin", path.string());
  require(plugin->version == plugin_version,
          "{} was built for version {} of the plug-in interface, but this Gannet has version {}; rebuild it",
          path.string(), plugin->version, plugin_version);
  return plugin->make;
}

}  // namespace gannet
