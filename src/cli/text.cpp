#include "cli/text.h"

#include <CLI/StringTools.hpp>
#include <charconv>

#include "cli/printing.h"
#include "core/files.h"

namespace gannet::cli {
namespace {

void parse_cell(std::string cell, Numbers& numbers) {
  std::ranges::replace_if(
      cell, [](char letter) { return std::string_view{"\"[]"}.find(letter) != std::string_view::npos; }, ' ');
  std::istringstream words{cell};
  for (std::string word; words >> word;) {
    long double value = 0;
    const char* last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, value);
    require(error == std::errc{} && end == last, "'{:.40}' is not a number", word);
    numbers.values.push_back(value);
    numbers.are_whole = numbers.are_whole && word.find_first_not_of("+-0123456789") == std::string::npos;
  }
}

void parse_line(const std::string& line, Numbers& numbers) {
  // A spreadsheet's "#N/A" is no comment.
  if (line == "#" || line.starts_with("# ")) return;
  const char separator = line.find(';') != std::string::npos ? ';' : ',';
  const std::vector<std::string> cells = CLI::detail::split(line, separator);
  bool has_gap = false;
  for (const std::string& cell : cells) {
    const std::size_t before = numbers.values.size();
    const bool splits_a_quote = std::ranges::count(cell, '"') % 2 != 0;
    if (!splits_a_quote && cell.find(',') == std::string::npos) parse_cell(cell, numbers);
    const std::size_t count = numbers.values.size() - before;
    require(!splits_a_quote && cell.find(',') == std::string::npos && (count <= 1 || cells.size() == 1),
            "its commas may be decimal commas or thousands separators; write numbers as 1234.5");
    require(count == 0 || !has_gap, "a cell is empty");
    has_gap = has_gap || count == 0;
  }
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  const SharedBytes file = read_file(path);
  return {reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()};
}

std::vector<std::string> lines_of(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  require(text.find('\0') == std::string::npos && valid_utf8(text) == text, "it is not UTF-8 text");
  std::vector<std::string> lines =
      CLI::detail::split(text, text.find('\n') == std::string::npos ? '\r' : '\n');
  for (std::string& line : lines) CLI::detail::trim(line);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

Numbers parse_numbers(const std::vector<std::string>& lines) {
  Numbers numbers;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    try {
      const std::size_t before = numbers.values.size();
      parse_line(lines[i], numbers);
      if (numbers.values.size() > before) numbers.row_lengths.insert(numbers.values.size() - before);
    } catch (const Error& cause) {
      throw cause.within(fmt::format("line {}", i + 1));
    }
  }
  return numbers;
}

}  // namespace gannet::cli
