#include "cli/labels.h"

#include <zip.h>

#include <CLI/StringTools.hpp>

#include "cli/printing.h"
#include "core/files.h"

namespace gannet::cli {
namespace {

constexpr std::size_t longest_embedded_file = 1 << 26;

std::vector<std::string> parse_labels(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  require(text.find('\0') == std::string::npos && valid_utf8(text) == text, "the labels are not UTF-8 text");
  std::vector<std::string> labels =
      CLI::detail::split(text, text.find('\n') == std::string::npos ? '\r' : '\n');
  for (std::string& label : labels) CLI::detail::trim(label);
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

}  // namespace

std::vector<std::string> read_labels(const std::filesystem::path& path) try {
  const SharedBytes file = read_file(path);
  return parse_labels({reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()});
} catch (const Error& cause) {
  throw cause.within(path.string());
}

std::vector<std::string> read_embedded_labels(const std::filesystem::path& model,
                                              const std::string& member) try {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive{zip_open(model.c_str(), ZIP_RDONLY, nullptr),
                                                         zip_discard};
  zip_stat_t entry{};
  require(archive && zip_stat(archive.get(), member.c_str(), 0, &entry) == 0,
          "the metadata names this file, but the model does not hold it");
  require(entry.size <= longest_embedded_file, "it is over the limit of {} bytes", longest_embedded_file);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file{zip_fopen_index(archive.get(), entry.index, 0),
                                                               zip_fclose};
  std::string text(entry.size, '\0');
  require(file && zip_fread(file.get(), text.data(), text.size()) == std::ssize(text), "it is corrupt");
  return parse_labels(text);
} catch (const Error& cause) {
  throw cause.within(member).within(model.string());
}

}  // namespace gannet::cli
