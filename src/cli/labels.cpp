#include "cli/labels.h"

#include <CLI/StringTools.hpp>
#include <algorithm>
#include <charconv>
#include <map>

#include "cli/text.h"

namespace gannet::cli {
namespace {

/// By number, if each line is like "3 cat", "3: cat" or "3,cat", and no number comes twice.
std::map<std::size_t, std::string> numbered_labels(const std::vector<std::string>& lines) {
  std::map<std::size_t, std::string> labels;
  for (const std::string& line : lines) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number);
    const auto digits = static_cast<std::size_t>(end - line.data());
    const std::size_t start = line.find_first_not_of(" \t:,;.)=", digits);
    if (error != std::errc{} || start == digits || start == std::string::npos) return {};
    // As in "0.5".
    if (line[start - 1] == '.' && std::isdigit(static_cast<unsigned char>(line[start])) != 0) return {};
    if (!labels.emplace(number, line.substr(start)).second) return {};
  }
  return labels;
}

/// A line that lists `count` labels between separators becomes one line for each.
std::vector<std::string> split_list(const std::string& line, std::size_t count) {
  for (const char separator : {'\t', ';', ','}) {
    std::vector<std::string> labels = CLI::detail::split(line, separator);
    for (std::string& label : labels) CLI::detail::trim(label);
    if (labels.size() == count) return labels;
  }
  return {line};
}

}  // namespace

std::vector<std::string> parse_labels(std::string text, std::size_t count) {
  std::vector<std::string> lines = lines_of(std::move(text));
  std::vector<std::string> filled = lines;
  std::erase(filled, "");
  if (filled.size() == 1 && count > 1) filled = split_list(filled[0], count);
  if (filled.size() != count) return lines;
  const std::map<std::size_t, std::string> numbered = numbered_labels(filled);
  if (numbered.empty() || numbered.begin()->first > 1 ||
      numbered.rbegin()->first - numbered.begin()->first + 1 != count)
    return filled;
  std::ranges::transform(numbered, filled.begin(), [](const auto& entry) { return entry.second; });
  return filled;
}

}  // namespace gannet::cli
