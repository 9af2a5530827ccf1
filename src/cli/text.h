// Text files, as editors and spreadsheets save them.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gannet::cli {

std::string read_text(const std::filesystem::path& path);

/// Trimmed, with no byte-order mark and no blank ones at the end. Throws unless it is UTF-8.
std::vector<std::string> lines_of(std::string text);

struct Numbers {
  /// Wide enough for any int64.
  std::vector<long double> values;
  /// Whether none is written with a point or an exponent.
  bool are_whole = true;
  /// Of the lines that hold any.
  std::set<std::size_t> row_lengths;
};

/// Numbers between spaces, commas, semicolons or brackets. A line that starts with "# " is a comment.
Numbers parse_numbers(const std::vector<std::string>& lines);

}  // namespace gannet::cli
