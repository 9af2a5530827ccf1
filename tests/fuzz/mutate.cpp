// Most changes to bytes only break the container. These keep it whole, and change what it says.
#include <algorithm>
#include <array>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t limit);

namespace {

using Random = std::minstd_rand;

std::int64_t other_number(std::int64_t number, Random& random) {
  constexpr std::array<std::int64_t, 12> edges{0,   1,       2,         3,         -1,        -2,
                                               255, 1 << 16, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
  if (random() % 2 == 0) return edges[random() % edges.size()];
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(number) + random() % 9 - 4);
}

/// In a FlatBuffer, small aligned numbers are sizes, indices, codes and options.
void change_number(char* data, std::size_t size, Random& random) {
  for (int attempt = 0; size >= 4 && attempt < 8; ++attempt) {
    char* place = data + random() % (size / 4) * 4;
    std::int32_t number = 0;
    std::memcpy(&number, place, sizeof number);
    if ((number < -4 || number > 200) && random() % 8 != 0) continue;
    const std::int64_t changed = other_number(number, random);
    std::memcpy(place, &changed, sizeof number);
    return;
  }
}

/// Changes, drops or repeats one field, at any depth. Throws if `message` is not one.
std::string change_field(const std::string& message, Random& random) {
  std::vector<std::string> fields;
  protozero::pbf_reader reader{message};
  for (const char* start = message.data(); reader.next(); start = reader.data().data()) {
    reader.skip();
    fields.emplace_back(start, reader.data().data());
  }
  if (fields.empty()) return message;
  // The longer of two, so that it mostly goes down into the graph.
  std::string& first = fields[random() % fields.size()];
  std::string& second = fields[random() % fields.size()];
  std::string& field = first.size() > second.size() ? first : second;
  protozero::pbf_reader old{field};
  old.next();
  const protozero::pbf_tag_type tag = old.tag();
  std::string changed;
  if (random() % 10 == 0) {
    changed = random() % 2 == 0 ? "" : field + field;
  } else if (old.wire_type() == protozero::pbf_wire_type::varint) {
    protozero::pbf_writer{changed}.add_int64(tag, other_number(old.get_int64(), random));
  } else if (old.wire_type() == protozero::pbf_wire_type::length_delimited) {
    std::string inner = old.get_string();
    try {
      inner = change_field(inner, random);
    } catch (const protozero::exception&) {
      change_number(inner.data(), inner.size(), random);
    }
    protozero::pbf_writer{changed}.add_string(tag, inner);
  } else {
    changed = field;
    changed.back() = static_cast<char>(random());
  }
  field = changed;
  std::string result;
  for (const std::string& part : fields) result += part;
  return result;
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t limit,
                                               unsigned seed) {
  Random random{seed};
  auto* bytes = reinterpret_cast<char*>(data);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, limit);
  try {
    // An ONNX file starts with its version, field 1.
    if (bytes[0] == 8) return change_field({bytes, size}, random).copy(bytes, limit);
  } catch (const protozero::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  change_number(bytes, size, random);
  return size;
}
