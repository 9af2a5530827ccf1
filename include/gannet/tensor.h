#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <utility>

#include "gannet/types.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Dense row-major elements in memory that someone else owns.
struct TensorView {
  TensorView() = default;
  TensorView(DataType data_type, const Shape& shape, std::span<const std::byte> bytes);

  /// Views a vector, array or span.
  template <std::ranges::contiguous_range Elements>
  TensorView(const Shape& shape, const Elements& elements)
      : TensorView(data_type_of<std::ranges::range_value_t<Elements>>(), shape,
                   std::as_bytes(std::span{elements})) {}

  /// The elements. Throws unless `T` is their type.
  template <class T>
  std::span<const T> as() const {
    expect(data_type_of<T>());
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  DataType data_type = DataType::Float32;
  Shape shape;
  std::span<const std::byte> bytes;

 private:
  void expect(DataType wanted) const;
};

/// Immutable elements with their type. Copies share the elements.
class Tensor {
 public:
  /// Copies `bytes`.
  Tensor(TensorType type, std::span<const std::byte> bytes);

  /// Shares `bytes`, which `owner` keeps alive.
  Tensor(TensorType type, std::span<const std::byte> bytes, const std::shared_ptr<const void>& owner);

  /// Copies the viewed elements.
  explicit Tensor(const TensorView& view, Quantization quantization = {})
      : Tensor({view.data_type, view.shape, std::move(quantization)}, view.bytes) {}

  template <class T>
  static Tensor of(const Shape& shape, const std::vector<T>& elements, Quantization quantization = {}) {
    return Tensor{TensorView{shape, elements}, std::move(quantization)};
  }

  static Tensor zeros(const TensorType& type);

  const TensorType& type() const { return type_; }

  const std::byte* data() const { return data_.get(); }

  TensorView view() const { return {type_.data_type, type_.shape, {data(), type_.bytes()}}; }

  template <class T>
  std::span<const T> as() const {
    return view().as<T>();
  }

 private:
  TensorType type_;
  std::shared_ptr<const std::byte> data_;
};

}  // namespace gannet

#pragma GCC visibility pop
