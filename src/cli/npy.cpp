// A .npy file is a magic string, a version, the length of a header, the header (a Python dict), and the
// elements.
#include "cli/npy.h"

#include <algorithm>
#include <cstring>
#include <regex>

#include "core/require.h"

namespace gannet::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy itself refuses longer headers.
constexpr std::size_t longest_header = 10000;
/// In the order of `DataType`.
constexpr std::array<std::string_view, 12> type_codes{"f4", "f2", "i1", "u1", "i2", "i4",
                                                      "i8", "b1", "u2", "u4", "u8", "f8"};

struct Header {
  std::string code;
  bool is_big_endian = false;
  bool is_column_major = false;
  Shape shape;
};

std::string field(const std::string& header, const std::string& key, const std::string& value_pattern) {
  std::smatch match;
  require(std::regex_search(header, match, std::regex{"'" + key + "' *: *" + value_pattern}),
          "the header has no usable '{}'", key);
  return match[1];
}

Header parse_header(const std::string& text) {
  const std::string descriptor = field(text, "descr", "'([<>|=][^']{1,16})'");
  Header header{
      descriptor.substr(1), descriptor[0] == '>', field(text, "fortran_order", "(True|False)") == "True", {}};
  const std::string sizes = field(text, "shape", R"(\(((?:\d{1,12}L?(?:, ?|(?=\)))){0,64})\))");
  const std::regex number{R"(\d+)"};
  std::for_each(std::sregex_iterator{sizes.begin(), sizes.end(), number}, {},
                [&](const std::smatch& size) { header.shape.push_back(std::stoll(size.str())); });
  return header;
}

/// The elements in row-major order and the machine's byte order.
std::vector<std::byte> normalized(const Header& header, std::span<const std::byte> stored, Index size) {
  const Shape& shape = header.shape;
  std::vector<std::byte> elements(stored.size());
  for (Index i = 0; i < shape.count(); ++i) {
    Index source = i;
    if (header.is_column_major) {
      source = 0;
      Index rest = i;
      for (int axis = shape.rank(); axis-- > 0; rest /= shape[axis])
        source = source * shape[axis] + rest % shape[axis];
    }
    const auto element = stored.subspan(source * size, size);
    header.is_big_endian ? std::ranges::reverse_copy(element, &elements[i * size])
                         : std::ranges::copy(element, &elements[i * size]);
  }
  return elements;
}

}  // namespace

bool is_npy(std::span<const std::byte> file) {
  return std::string_view{reinterpret_cast<const char*>(file.data()), file.size()}.starts_with(magic);
}

Tensor parse_npy(std::span<const std::byte> file) {
  require(is_npy(file), "it is not a .npy file");
  require(file.size() >= 12, "the file is truncated");
  const std::size_t length_bytes = file[magic.size()] == std::byte{1} ? 2 : 4;
  const std::size_t start = magic.size() + 2 + length_bytes;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[start - length_bytes], length_bytes);
  require(length <= longest_header && start + length <= file.size(), "the header is truncated or corrupt");
  const Header header = parse_header({reinterpret_cast<const char*>(file.data()) + start, length});

  const auto* known = std::ranges::find(type_codes, header.code);
  require(known != type_codes.end(), "element type '{}' is not supported", header.code);
  const auto type = static_cast<DataType>(known - type_codes.begin());
  const auto size = static_cast<Index>(size_of(type));
  const std::span<const std::byte> stored = file.subspan(start + length);
  require(std::ssize(stored) == header.shape.count() * size, "shape {} takes {} bytes, but the file has {}",
          header.shape, header.shape.count() * size, stored.size());
  require(type != DataType::Bool ||
              std::ranges::all_of(stored, [](std::byte flag) { return flag <= std::byte{1}; }),
          "a bool must be stored as 0 or 1");
  return {{type, header.shape}, normalized(header, stored, size)};
}

std::string npy_header(const TensorView& tensor) {
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   type_codes[static_cast<std::size_t>(tensor.data_type)],
                                   fmt::join(tensor.shape, ", "), tensor.shape.rank() == 1 ? "," : "");
  // The elements start on a multiple of 64 bytes.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ').push_back('\n');
  return fmt::format("{}\1{}{}{}{}", magic, '\0', static_cast<char>(header.size() % 256),
                     static_cast<char>(header.size() / 256), header);
}

}  // namespace gannet::cli
