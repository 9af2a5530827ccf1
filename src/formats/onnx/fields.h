#pragma once

#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "core/require.h"

namespace gannet::onnx {

/// The field of a protobuf message that is next to be read. Each getter checks how it is encoded.
class Field {
 public:
  /// Calls `visit(field)` for each field of `message`. One that it does not read is skipped.
  template <class Visit>
  static void for_each(std::string_view message, const Visit& visit) {
    try {
      for (Field field{message}; field.reader_.next(); field.is_read_ = false) {
        visit(field);
        if (!field.is_read_) field.reader_.skip();
      }
    } catch (const protozero::exception&) {
      fail("the model is truncated or corrupt");
    }
  }

  std::uint32_t number() const { return reader_.tag(); }

  std::int64_t integer() { return expect(Encoding::varint).get_int64(); }

  std::string_view text() {
    const protozero::data_view view = expect(Encoding::length_delimited).get_view();
    return {view.data(), view.size()};
  }

  /// Appends one entry of a repeated field, or all of them if they are packed.
  template <class T>
  void append_to(std::vector<T>& list) {
    const auto append = [&](const auto& range) { list.insert(list.end(), range.begin(), range.end()); };
    const bool is_packed = reader_.wire_type() == Encoding::length_delimited;
    is_read_ = true;
    if constexpr (std::is_same_v<T, float>) {
      is_packed ? append(reader_.get_packed_float()) : list.push_back(expect(Encoding::fixed32).get_float());
    } else if constexpr (std::is_same_v<T, double>) {
      is_packed ? append(reader_.get_packed_double())
                : list.push_back(expect(Encoding::fixed64).get_double());
    } else {
      is_packed ? append(reader_.get_packed_int64()) : list.push_back(integer());
    }
  }

 private:
  using Encoding = protozero::pbf_wire_type;

  explicit Field(std::string_view message) : reader_(message.data(), message.size()) {}

  protozero::pbf_reader& expect(Encoding encoding) {
    require(reader_.wire_type() == encoding, "the model is corrupt");
    is_read_ = true;
    return reader_;
  }

  protozero::pbf_reader reader_;
  bool is_read_ = false;
};

/// The last field of `message` with this number, which must hold a string or a message.
inline std::string_view text_field(std::string_view message, std::uint32_t number) {
  std::string_view found;
  Field::for_each(message, [&](Field& field) {
    if (field.number() == number) found = field.text();
  });
  return found;
}

/// The same for an integer, which is 0 if it is left out.
inline std::int64_t integer_field(std::string_view message, std::uint32_t number) {
  std::int64_t found = 0;
  Field::for_each(message, [&](Field& field) {
    if (field.number() == number) found = field.integer();
  });
  return found;
}

}  // namespace gannet::onnx
