#include "cli/labels.h"

#include <CLI/StringTools.hpp>

#include "cli/printing.h"
#include "core/files.h"

namespace gannet::cli {

std::vector<std::string> read_labels(const std::filesystem::path& path) try {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const auto [file, owner] = read_file(path);
  std::string text{reinterpret_cast<const char*>(file.data()), file.size()};
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  require(text.find('\0') == std::string::npos && valid_utf8(text) == text, "the labels are not UTF-8 text");
  std::vector<std::string> labels =
      CLI::detail::split(text, text.find('\n') == std::string::npos ? '\r' : '\n');
  for (std::string& label : labels) CLI::detail::trim(label);
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
} catch (const Error& cause) {
  throw cause.within(path.string());
}

}  // namespace gannet::cli
