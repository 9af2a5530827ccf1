#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#pragma GCC visibility push(default)

namespace gannet {

/// Keeps what backends derive from weights in a file, from one process to the next. An entry is found by a
/// hash of all that it depends on, so a changed model can only miss. So can a damaged file or another
/// build's.
class PackCache {
 public:
  using Key = std::array<std::uint64_t, 2>;

  /// Bytes that live as long as the entry or a copy of it. From the file, each part starts on a cache line.
  struct Entry {
    std::vector<std::span<const std::byte>> parts;
    std::shared_ptr<const void> owner;
  };

  /// With an empty path, it keeps nothing.
  explicit PackCache(std::filesystem::path path = {});

  /// The stored entry, or else `make()`. `key` is called only if there is a file to look in.
  Entry get(const std::function<Key()>& key, const std::function<Entry()>& make);

  /// Rewrites the file with the entries that were asked for, if any was missing. A failure only costs time
  /// later, so it is not reported.
  void save() const;

 private:
  void load();

  std::filesystem::path path_;
  std::map<Key, Entry> stored_, used_;
  bool has_missed_ = false;
};

}  // namespace gannet

#pragma GCC visibility pop
