#include "cli/archive.h"

#include "core/require.h"

namespace gannet::cli {

Archive::Archive(const std::filesystem::path& path)
    : zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  require(zip_ != nullptr, "{}", exists(path) ? "it is not a ZIP archive" : "No such file or directory");
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> all;
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
    if (const char* name = zip_get_name(zip_.get(), i, 0)) all.emplace_back(name);
  }
  return all;
}

std::string Archive::read(const std::string& name, std::size_t limit) const {
  zip_stat_t entry{};
  require(zip_stat(zip_.get(), name.c_str(), 0, &entry) == 0, "it does not hold {}", name);
  require(entry.size <= limit, "{} is over the limit of {} bytes", name, limit);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file{zip_fopen_index(zip_.get(), entry.index, 0),
                                                               zip_fclose};
  std::string bytes(entry.size, '\0');
  // Reading on to the end checks the checksum.
  char extra = 0;
  require(file && zip_fread(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes) &&
              zip_fread(file.get(), &extra, 1) == 0,
          "{} is corrupt", name);
  return bytes;
}

}  // namespace gannet::cli
