#pragma once

#include <zip.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace gannet::cli {

/// A ZIP archive: an .npz file, or a TFLite model with metadata.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);

  std::vector<std::string> names() const;

  /// Throws if it is longer than `limit`.
  std::string read(const std::string& name, std::size_t limit) const;

 private:
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
};

}  // namespace gannet::cli
