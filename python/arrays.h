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

  TensorView view() const;

 private:
  nb::ndarray<nb::ro, nb::device::cpu> array_;
  DataType data_type_{};
};

/// Text from a model file, which need not be valid UTF-8.
nb::object text(std::string_view bytes);

/// A NumPy array with its own copy of the elements.
nb::object to_numpy(const TensorView& view);

nb::object dtype_of(DataType type);

/// A tuple with None for each unknown size, or None for an unknown rank.
nb::object to_python(const Shape& shape);

}  // namespace gannet::python
