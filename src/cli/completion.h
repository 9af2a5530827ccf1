#pragma once

#include <CLI/CLI.hpp>

namespace gannet::cli {

/// For bash, zsh or fish, from the commands and options that `app` has.
std::string completion_script(const CLI::App& app, std::string_view shell);

}  // namespace gannet::cli
