#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "gannet/gannet.h"

namespace gannet::python {

namespace nb = nanobind;

/// A Python array held in place, as an input for `port`.
class InputArray {
 public:
  /// Copies only what is not dense, aligned and in the machine's byte order already.
  InputArray(nb::handle object, const PortInfo& port);

  const TensorView& view() const { return view_; }

 private:
  /// Each returns whether the object can be read in place. The first is faster, and serves NumPy.
  bool hold_buffer(nb::handle object);
  bool hold_dlpack(nb::handle object);

  nb::object owner_;
  nb::ndarray<nb::ro, nb::device::cpu> tensor_;
  TensorView view_;
};

/// Text from a model file, which need not be valid UTF-8.
nb::object text(std::string_view bytes);

/// A new NumPy array, and its bytes.
std::pair<nb::object, std::span<std::byte>> empty_array(DataType type, const Shape& shape);

/// A NumPy array with its own copy of the elements.
nb::object to_numpy(const TensorView& view);

nb::object dtype_of(DataType type);

/// From anything that NumPy takes for a dtype.
DataType data_type_from(nb::handle dtype);

/// The way back from `to_python`.
Shape shape_from(nb::handle sizes);

/// A tuple with None for each unknown size, or None for an unknown rank.
nb::object to_python(const Shape& shape);

}  // namespace gannet::python
