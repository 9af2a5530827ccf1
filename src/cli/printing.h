#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "core/files.h"
#include "core/require.h"
#include "gannet/tensor.h"

namespace gannet::cli {

using Json = nlohmann::ordered_json;

/// `text` with a replacement character for each invalid byte.
std::string valid_utf8(std::string_view text);

/// `text` as valid UTF-8 with its control characters spelled out, so that it cannot drive the terminal.
std::string printable(std::string_view text);

/// A line for the user, on standard error.
void note(std::string_view message);

void print(const Json& document);

/// No half-written file is ever left at `path`. A device or a pipe is written to as it is.
void save_file(const std::filesystem::path& path, const Pieces& pieces);
void save_text(const std::filesystem::path& path, std::string_view text);
void save_json(const std::filesystem::path& path, const Json& document);

void write_npy(const std::filesystem::path& path, const TensorView& tensor);

void make_folder(const std::filesystem::path& path);

Json to_json(const TensorType& type);

}  // namespace gannet::cli
