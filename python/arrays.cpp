#include "arrays.h"

#include <algorithm>

namespace gannet::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr nb::dlpack::dtype dlpack_type(Code code, std::uint8_t bits) {
  return {static_cast<std::uint8_t>(code), bits, 1};
}

/// In the order of `DataType`.
constexpr std::array dlpack_types{
    dlpack_type(Code::Float, 32), dlpack_type(Code::Float, 16), dlpack_type(Code::Int, 8),
    dlpack_type(Code::UInt, 8),   dlpack_type(Code::Int, 16),   dlpack_type(Code::Int, 32),
    dlpack_type(Code::Int, 64),   dlpack_type(Code::Bool, 8),   dlpack_type(Code::UInt, 16),
    dlpack_type(Code::UInt, 32),  dlpack_type(Code::UInt, 64),  dlpack_type(Code::Float, 64)};

template <class Array>
bool is_dense_and_aligned(const Array& array) {
  std::int64_t expected = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != expected) return false;
    expected *= static_cast<std::int64_t>(array.shape(axis));
  }
  return reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() == 0;
}

nb::module_ numpy() { return nb::module_::import_("numpy"); }

}  // namespace

InputArray::InputArray(nb::handle object, const PortInfo& port) {
  const auto type_position = [&] {
    return std::ranges::find(dlpack_types, array_.dtype()) - dlpack_types.begin();
  };
  if (object.is_none() || !nb::try_cast(object, array_, false) ||
      type_position() == std::ssize(dlpack_types) || !is_dense_and_aligned(array_)) {
    const nb::object to_array = nb::module_::import_("gannet._arrays").attr("to_array");
    array_ = nb::cast<decltype(array_)>(to_array(object, dtype_of(port.type.data_type), text(port.name)));
  }
  data_type_ = static_cast<DataType>(type_position());
}

nb::object text(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(std::string{bytes}.c_str(), std::ssize(bytes), "backslashreplace"));
}

TensorView InputArray::view() const {
  return {data_type_,
          Shape{std::span{array_.shape_ptr(), array_.ndim()}},
          {static_cast<const std::byte*>(array_.data()), array_.nbytes()}};
}

nb::object to_numpy(const TensorView& view) {
  // Kept for the life of the process: the interpreter may be gone when statics are destroyed.
  static const nb::handle empty = nb::object{numpy().attr("empty")}.release();
  nb::object array = empty(to_python(view.shape), dtype_of(view.data_type));
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error{};
  std::ranges::copy(view.bytes, static_cast<std::byte*>(buffer.buf));
  PyBuffer_Release(&buffer);
  return array;
}

nb::object dtype_of(DataType type) {
  static std::array<nb::handle, dlpack_types.size()> dtypes;
  nb::handle& dtype = dtypes[static_cast<std::size_t>(type)];
  if (!dtype) dtype = numpy().attr("dtype")(std::string{to_string(type)}.c_str()).release();
  return nb::borrow(dtype);
}

nb::object to_python(const Shape& shape) {
  if (!shape.has_rank()) return nb::none();
  nb::object sizes = nb::steal(PyTuple_New(shape.rank()));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    PyTuple_SET_ITEM(sizes.ptr(), axis,
                     (shape[axis] == unknown ? nb::none() : nb::cast(shape[axis])).release().ptr());
  }
  return sizes;
}

}  // namespace gannet::python
