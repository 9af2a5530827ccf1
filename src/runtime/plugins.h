#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "gannet/backend.h"

namespace gannet {

/// The plug-ins in the folder `gannet` beside this library, by name.
std::map<std::string, std::filesystem::path> installed_plugins();

/// Throws if the file is no plug-in for this version, or `BackendUnavailable` if it cannot be loaded. It
/// stays loaded.
BackendFactory load_plugin(const std::filesystem::path& path);

}  // namespace gannet
