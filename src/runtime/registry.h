#pragma once

#include <map>
#include <memory>
#include <string>

#include "gannet/backend.h"

namespace gannet {

/// Throws if there is no such backend, naming those there are.
std::unique_ptr<Backend> make_backend(const std::string& name);

/// Defined beside the backends, so that the runtime names none of their code.
std::map<std::string, BackendFactory> builtin_backends();

}  // namespace gannet
