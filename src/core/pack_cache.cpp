// The file is a Header, a table with a Row for each part of each entry, and the parts, each on a cache line.
#include "gannet/pack_cache.h"

#include <utility>

#include "core/digest.h"
#include "core/files.h"
#include "core/require.h"

namespace gannet {
namespace {

struct Header {
  Digest build;
  /// Of the table and the parts.
  Digest content;
  std::uint64_t rows;
};

struct Row {
  PackCache::Key key;
  std::uint64_t size;
};

Digest build_digest() {
  return Digest{}.add_bytes(std::as_bytes(std::span{std::string_view{GANNET_BUILD_ID}}));
}

}  // namespace

PackCache::PackCache(std::filesystem::path path) : path_(std::move(path)) {
  try {
    if (!path_.empty()) load();
  } catch (const Error&) {
    stored_.clear();
  }
}

void PackCache::load() {
  const SharedBytes file = map_file(path_);
  std::size_t position = 0;
  const auto next = [&](std::uint64_t size) {
    require(position <= file.bytes.size() && size <= file.bytes.size() - position, "the cache is truncated");
    return file.bytes.subspan(
        std::exchange(position, round_up(static_cast<Index>(position + size), buffer_alignment)), size);
  };
  const auto& header = *reinterpret_cast<const Header*>(next(sizeof(Header)).data());
  require(header.build == build_digest() && header.rows <= file.bytes.size(),
          "the cache is of another build");
  const std::span<const std::byte> table = next(header.rows * sizeof(Row));
  Digest content;
  content.add_bytes(table);
  for (const Row& row : std::span{reinterpret_cast<const Row*>(table.data()), header.rows}) {
    Entry& entry = stored_[row.key];
    entry.owner = file.owner;
    content.add_bytes(entry.parts.emplace_back(next(row.size)));
  }
  require(content == header.content, "the cache is damaged");
}

PackCache::Entry PackCache::get(const std::function<Key()>& key, const std::function<Entry()>& make) {
  if (path_.empty()) return make();
  const Key wanted = key();
  if (!stored_.contains(wanted)) {
    stored_[wanted] = make();
    has_missed_ = true;
  }
  return used_[wanted] = stored_[wanted];
}

void PackCache::save() const {
  if (!has_missed_) return;
  std::vector<Row> rows;
  Pieces pieces(2);
  for (const auto& [key, entry] : used_) {
    for (const std::span<const std::byte> part : entry.parts)
      rows.push_back({key, pieces.emplace_back(part).size()});
  }
  Header header{build_digest(), {}, rows.size()};
  pieces[0] = std::as_bytes(std::span{&header, 1});
  pieces[1] = std::as_bytes(std::span{rows});
  for (std::size_t i = 1; i < pieces.size(); ++i) header.content.add_bytes(pieces[i]);
  try {
    replace_file(path_, pieces, false);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next compilation packs again.
  }
}

}  // namespace gannet
