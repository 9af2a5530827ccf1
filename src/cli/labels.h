#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gannet::cli {

/// One label for each line of a UTF-8 file, without the spaces around it. Blank lines at the end are dropped.
std::vector<std::string> read_labels(const std::filesystem::path& path);

/// The same for a member of the ZIP archive that ends a TFLite file with metadata.
std::vector<std::string> read_embedded_labels(const std::filesystem::path& model, const std::string& member);

}  // namespace gannet::cli
