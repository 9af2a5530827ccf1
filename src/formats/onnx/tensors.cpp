#include "formats/onnx/tensors.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/bits.h"
#include "formats/onnx/fields.h"

namespace gannet::onnx {
namespace {

struct ElementType {
  Text name;
  std::optional<DataType> type{};
  /// Not zero if several elements share a byte. Only a constant can have such a type.
  int bits = 0;
};

const ElementType& element_type(Index code) {
  using enum DataType;
  static constexpr auto by_code = std::to_array<ElementType>(
      {{"undefined"},        {"float", Float32},  {"uint8", UInt8},   {"int8", Int8},     {"uint16", UInt16},
       {"int16", Int16},     {"int32", Int32},    {"int64", Int64},   {"string"},         {"bool", Bool},
       {"float16", Float16}, {"double", Float64}, {"uint32", UInt32}, {"uint64", UInt64}, {"complex64"},
       {"complex128"},       {"bfloat16"},        {"float8e4m3fn"},   {"float8e4m3fnuz"}, {"float8e5m2"},
       {"float8e5m2fnuz"},   {"uint4", UInt8, 4}, {"int4", Int8, 4},  {"float4e2m1"},     {"float8e8m0"},
       {"uint2", UInt8, 2},  {"int2", Int8, 2},   {"float6e2m3"},     {"float6e3m2"}});
  require(code >= 0 && code < std::ssize(by_code), "element type {} is not supported", code);
  require(by_code[code].type.has_value(), "element type {} is not supported", by_code[code].name);
  return by_code[code];
}

/// The low `size` bytes of each number.
SharedBytes narrowed(const std::vector<Index>& numbers, std::size_t size) {
  const auto bytes = std::make_shared<Buffer>(numbers.size() * size);
  for (std::size_t i = 0; i < numbers.size(); ++i) std::memcpy(&(*bytes)[i * size], &numbers[i], size);
  return {*bytes, bytes};
}

std::size_t byte_count(Text digits, std::size_t fallback) {
  if (digits.empty()) return fallback;
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
  require(error == std::errc{} && end == digits.end(), "'{}' is not a number of bytes", digits);
  return count;
}

}  // namespace

DataType data_type_of(Index code) {
  const ElementType& element = element_type(code);
  require(element.bits == 0, "element type {} is supported only for constants", element.name);
  return element.type.value();
}

Tensor TensorStore::decode(const StoredTensor& stored) {
  const char* place = std::to_address(stored.message.begin());
  if (const auto known = decoded_.find(place); known != decoded_.end()) return known->second;
  const Tensor tensor = stored.is_sparse ? decode_sparse(stored.message) : decode_dense(stored.message);
  const Index code = integer_field(stored.is_sparse ? text_field(stored.message, 1) : stored.message, 2);
  if (const int bits = element_type(code).bits; bits != 0) packed_bits_[tensor.data()] = bits;
  return decoded_.emplace(place, tensor).first->second;
}

int TensorStore::packed_bits(const Tensor& tensor) const {
  const auto found = packed_bits_.find(tensor.data());
  return found != packed_bits_.end() ? found->second : 0;
}

Tensor TensorStore::decode_dense(Text message) {
  std::vector<Index> sizes;
  std::vector<Index> integers;
  std::vector<float> floats;
  std::vector<double> doubles;
  std::map<Text, Text> external;
  SharedBytes data = file_;
  data.bytes = {};
  Index code = 0;
  Field::for_each(message, [&](Field& field) {
    switch (field.number()) {
      case 1: field.append_to(sizes); break;
      case 2: code = field.integer(); break;
      case 4: field.append_to(floats); break;
      case 5:
      case 7:
      case 11: field.append_to(integers); break;
      case 9: data.bytes = std::as_bytes(std::span<const char>{field.text()}); break;
      case 10: field.append_to(doubles); break;
      case 13: {
        const Text entry = field.text();
        external[text_field(entry, 1)] = text_field(entry, 2);
        break;
      }
      default: break;
    }
  });
  const ElementType& element = element_type(code);
  const TensorType type{element.type.value(), Shape{sizes}};
  const bool is_single = type.data_type == DataType::Float32;
  const bool is_double = type.data_type == DataType::Float64;
  require((floats.empty() || is_single) && (doubles.empty() || is_double) &&
              (integers.empty() || !(is_single || is_double)),
          "its {} elements are in the list for another type", element.name);
  if (!floats.empty()) data = copy_of(std::as_bytes(std::span{floats}));
  if (!doubles.empty()) data = copy_of(std::as_bytes(std::span{doubles}));
  if (!integers.empty()) data = narrowed(integers, size_of(type.data_type));
  if (data.bytes.empty() && !external.empty()) data = external_bytes(external);
  if (element.bits != 0) return unpack_bits(type, data.bytes, element.bits);
  require(type.data_type != DataType::Bool ||
              std::ranges::all_of(data.bytes, [](std::byte flag) { return flag <= std::byte{1}; }),
          "a bool must be stored as 0 or 1");
  return {type, data.bytes, data.owner_of(data.bytes)};
}

Tensor TensorStore::decode_sparse(Text message) {
  std::vector<Index> sizes;
  Field::for_each(message, [&](Field& field) {
    if (field.number() == 3) field.append_to(sizes);
  });
  const Tensor values = decode_dense(text_field(message, 1));
  const Tensor indices = decode_dense(text_field(message, 2));
  const TensorType type{values.type().data_type, Shape{sizes}};
  // An index is a position in the flattened tensor, or a row of coordinates.
  const Shape axes = indices.type().shape.rank() == 2 ? type.shape : Shape{type.shape.count()};
  const Index count = values.type().shape.count();
  require(type.shape.is_known() && indices.type().shape.count() == count * axes.rank(),
          "a sparse tensor's indices do not suit its values");
  const auto dense = std::make_shared<Buffer>(type.bytes());
  const std::size_t size = size_of(type.data_type);
  const Index* index = indices.as<Index>().data();
  for (Index i = 0; i < count; ++i) {
    Index position = 0;
    for (const Index extent : axes) {
      require(*index >= 0 && *index < extent, "sparse index {} is outside {}", *index, type.shape);
      position = position * extent + *index++;
    }
    std::memcpy(&(*dense)[position * size], values.data() + i * size, size);
  }
  return {type, *dense, dense};
}

SharedBytes TensorStore::external_bytes(const std::map<Text, Text>& entries) {
  const auto entry = [&](Text key) { return entries.contains(key) ? entries.at(key) : Text{}; };
  const std::filesystem::path location = std::filesystem::path{entry("location")}.lexically_normal();
  try {
    if (!folder_) fail("the model must be read from its file");
    std::error_code ignored;
    const auto is_inside =
        [target = weakly_canonical(*folder_ / location, ignored)](const std::filesystem::path& folder) {
          return !folder.empty() && std::ranges::mismatch(folder, target).in1 == folder.end();
        };
    require(!location.empty() && location.is_relative() && *location.begin() != ".." &&
                is_inside(weakly_canonical(*folder_, ignored)),
            "it is outside the model's folder");
    if (!external_files_.contains(location)) external_files_[location] = read_file(*folder_ / location);
    const SharedBytes& file = external_files_[location];
    const std::size_t offset = byte_count(entry("offset"), 0);
    const std::size_t length = byte_count(entry("length"), file.bytes.size() - offset);
    require(offset <= file.bytes.size() && length <= file.bytes.size() - offset, "it is truncated");
    return {file.bytes.subspan(offset, length), file.owner};
  } catch (const Error& cause) {
    throw cause.within(fmt::format("external data '{}'", entry("location")));
  }
}

}  // namespace gannet::onnx
