#include "arrays.h"

#include <algorithm>
#include <optional>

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

/// From the code of one element in the machine's byte order, as the buffer protocol gives it.
std::optional<DataType> buffer_type(std::string_view format) {
  // In the order of `DataType`.
  constexpr std::string_view codes = "febBhil?HILd";
  if (format == "q") return DataType::Int64;
  const std::size_t position = format.size() == 1 ? codes.find(format[0]) : std::string::npos;
  return position != std::string::npos ? std::optional{static_cast<DataType>(position)} : std::nullopt;
}

}  // namespace

InputArray::InputArray(nb::handle object, const PortInfo& port) {
  if (hold_buffer(object) || hold_dlpack(object)) return;
  const nb::object to_array = nb::module_::import_("gannet._arrays").attr("to_array");
  if (!hold_buffer(to_array(object, dtype_of(port.type.data_type), text(port.name))))
    throw Error{"input '" + port.name + "' cannot be read"};
}

bool InputArray::hold_buffer(nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) == 0) return false;
  owner_ = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!owner_) {
    PyErr_Clear();
    return false;
  }
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(owner_.ptr());
  const std::optional<DataType> type = buffer_type(buffer.format);
  if (!type || PyBuffer_IsContiguous(&buffer, 'C') == 0 ||
      reinterpret_cast<std::uintptr_t>(buffer.buf) % size_of(*type) != 0)
    return false;
  view_ = {*type,
           Shape{std::span{buffer.shape, static_cast<std::size_t>(buffer.ndim)}},
           {static_cast<const std::byte*>(buffer.buf), static_cast<std::size_t>(buffer.len)}};
  return true;
}

bool InputArray::hold_dlpack(nb::handle object) {
  if (object.is_none() || !nb::try_cast(object, tensor_, false)) return false;
  const auto* type = std::ranges::find(dlpack_types, tensor_.dtype());
  if (type == dlpack_types.end() || !is_dense_and_aligned(tensor_)) return false;
  view_ = {static_cast<DataType>(type - dlpack_types.begin()),
           Shape{std::span{tensor_.shape_ptr(), tensor_.ndim()}},
           {static_cast<const std::byte*>(tensor_.data()), tensor_.nbytes()}};
  return true;
}

nb::object text(std::string_view bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(std::string{bytes}.c_str(), std::ssize(bytes), "backslashreplace"));
}

std::pair<nb::object, std::span<std::byte>> empty_array(DataType type, const Shape& shape) {
  // Kept for the life of the process: the interpreter may be gone when statics are destroyed.
  static const nb::handle empty = nb::object{numpy().attr("empty")}.release();
  nb::object array = empty(to_python(shape), dtype_of(type));
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error{};
  const std::span bytes{static_cast<std::byte*>(buffer.buf), static_cast<std::size_t>(buffer.len)};
  PyBuffer_Release(&buffer);
  return {std::move(array), bytes};
}

nb::object to_numpy(const TensorView& view) {
  const auto [array, bytes] = empty_array(view.data_type, view.shape);
  std::ranges::copy(view.bytes, bytes.begin());
  return array;
}

nb::object dtype_of(DataType type) {
  static std::array<nb::handle, dlpack_types.size()> dtypes;
  nb::handle& dtype = dtypes[static_cast<std::size_t>(type)];
  if (!dtype) dtype = numpy().attr("dtype")(std::string{to_string(type)}.c_str()).release();
  return nb::borrow(dtype);
}

DataType data_type_from(nb::handle dtype) {
  const nb::object wanted = numpy().attr("dtype")(dtype);
  for (std::size_t i = 0; i < dlpack_types.size(); ++i) {
    if (dtype_of(static_cast<DataType>(i)).equal(wanted)) return static_cast<DataType>(i);
  }
  throw Error{std::string{"there is no element type "} + nb::str{nb::handle{wanted}}.c_str()};
}

Shape shape_from(nb::handle sizes) {
  if (sizes.is_none()) return Shape::any();
  std::vector<Index> all;
  for (const nb::handle size : sizes) all.push_back(size.is_none() ? unknown : nb::cast<Index>(size));
  return Shape{all};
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
