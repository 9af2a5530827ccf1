#pragma once

#include <map>
#include <memory>
#include <string>

#include "gannet/backend.h"

namespace gannet {

/// For a name, or the path of a plug-in. Throws if there is no such backend, naming those there are. One that
/// cannot work here refuses every node, with the reason.
std::unique_ptr<Backend> make_backend(const std::string& entry);

/// A plug-in is named after its file.
std::string backend_name(const std::string& entry);

/// Defined beside the backends, so that the runtime names none of their code.
std::map<std::string, BackendFactory> builtin_backends();

}  // namespace gannet
