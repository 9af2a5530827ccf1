#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gannet/shape.h"

#pragma GCC visibility push(default)

namespace gannet {

enum class DataType : std::uint8_t {
  Float32,
  Float16,
  Int8,
  UInt8,
  Int16,
  Int32,
  Int64,
  Bool,
  UInt16,
  UInt32,
  UInt64,
  Float64
};

/// An IEEE 754 half-precision number. It is a storage type: arithmetic happens in float.
struct Half {
  Half() = default;
  explicit Half(float value);
  explicit operator float() const;

  std::uint16_t bits = 0;
};

template <class T>
constexpr DataType data_type_of() {
  if constexpr (std::is_same_v<T, float>) return DataType::Float32;
  if constexpr (std::is_same_v<T, Half>) return DataType::Float16;
  if constexpr (std::is_same_v<T, std::int8_t>) return DataType::Int8;
  if constexpr (std::is_same_v<T, std::uint8_t>) return DataType::UInt8;
  if constexpr (std::is_same_v<T, std::int16_t>) return DataType::Int16;
  if constexpr (std::is_same_v<T, std::int32_t>) return DataType::Int32;
  if constexpr (std::is_same_v<T, std::int64_t>) return DataType::Int64;
  if constexpr (std::is_same_v<T, std::uint16_t>) return DataType::UInt16;
  if constexpr (std::is_same_v<T, std::uint32_t>) return DataType::UInt32;
  if constexpr (std::is_same_v<T, std::uint64_t>) return DataType::UInt64;
  if constexpr (std::is_same_v<T, double>) return DataType::Float64;
  if constexpr (std::is_same_v<T, bool>) return DataType::Bool;
}

constexpr std::size_t size_of(DataType type) {
  constexpr std::array<std::size_t, 12> sizes{4, 2, 1, 1, 2, 4, 8, 1, 2, 4, 8, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// NumPy's name for the type, such as "float32".
std::string_view to_string(DataType type);

/// The meaning of stored integers: real = scale * (stored - zero_point). There is no scale (not
/// quantized), one (per tensor), or one for each index along `axis` (per channel).
struct Quantization {
  Quantization() = default;
  Quantization(float scale, std::int32_t zero_point);

  /// One scale for each index along `axis`. Zero points default to 0.
  static Quantization per_channel(std::vector<float> scales, int axis,
                                  std::vector<std::int32_t> zero_points = {});

  bool empty() const { return scales.empty(); }

  bool is_per_channel() const { return scales.size() > 1; }

  float scale(Index channel = 0) const { return empty() ? 1.0F : scales[is_per_channel() ? channel : 0]; }

  std::int32_t zero_point(Index channel = 0) const {
    return empty() ? 0 : zero_points[is_per_channel() ? channel : 0];
  }

  bool operator==(const Quantization&) const = default;

  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  int axis = 0;
};

struct TensorType {
  DataType data_type = DataType::Float32;
  Shape shape = Shape::any();
  Quantization quantization{};

  bool is_quantized() const { return !quantization.empty(); }

  /// The size of the elements, which are dense and in row-major order. The shape must be known.
  std::size_t bytes() const { return static_cast<std::size_t>(shape.count()) * size_of(data_type); }

  bool operator==(const TensorType&) const = default;
};

/// "int8[1,224,224,3] (scale 0.5, zero point -1)".
std::string to_string(const TensorType& type);

}  // namespace gannet

#pragma GCC visibility pop
