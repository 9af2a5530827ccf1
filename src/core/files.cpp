#include "core/files.h"

#include <fstream>

#include "core/require.h"

namespace gannet {

Buffer read_file(const std::filesystem::path& path) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  require(!failure, "{}", failure.message());
  Buffer bytes(size);
  std::ifstream file{path, std::ios::binary};
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  if (!file) fail("{}", std::generic_category().message(errno));
  return bytes;
}

}  // namespace gannet
