// Building a network. gannet/network.py gives these their public form.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "gannet/attributes.h"

namespace gannet::python {
namespace {

/// From a `gannet.TensorType`.
TensorType type_from(nb::handle type) {
  TensorType result{data_type_from(type.attr("dtype")), shape_from(type.attr("shape"))};
  const auto scales = nb::cast<std::vector<float>>(type.attr("scales"));
  if (!scales.empty()) {
    result.quantization =
        Quantization::per_channel(scales, nb::cast<int>(type.attr("axis")),
                                  nb::cast<std::vector<std::int32_t>>(type.attr("zero_points")));
  }
  return result;
}

Tensor tensor_from(nb::handle array, nb::handle type) {
  const TensorType wanted = type_from(type);
  return Tensor{InputArray{array, {"constant", wanted}}.view(), wanted.quantization};
}

Attribute attribute_from(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return {nb::cast<bool>(value)};
  if (std::int64_t integer = 0; nb::isinstance<nb::int_>(value) && nb::try_cast(value, integer))
    return {integer};
  if (nb::isinstance<nb::float_>(value)) return {nb::cast<double>(value)};
  if (nb::isinstance<nb::str>(value)) return {nb::cast<std::string>(value)};
  if (nb::isinstance<Network>(value)) return {nb::cast<const Network&>(value).as_subgraph()};
  if (nb::isinstance<nb::dict>(value)) {
    Attributes members;
    for (const auto& [name, member] : nb::borrow<nb::dict>(value))
      members[nb::cast<std::string>(name)] = attribute_from(member);
    return {members};
  }
  if (!nb::isinstance<nb::iterable>(value))
    throw Error{std::string{"an attribute cannot be "} + nb::repr(value).c_str()};
  std::vector<Attribute> items;
  for (const nb::handle item : value) items.push_back(attribute_from(item));
  return {items};
}

std::vector<int> add_node(Network& network, const std::string& op, const nb::dict& attributes,
                          const std::vector<int>& inputs, const nb::list& results, const std::string& name) {
  std::vector<Value> values;
  for (const int id : inputs) values.push_back({id});
  std::vector<std::optional<TensorType>> declared;
  for (const nb::handle type : results)
    declared.push_back(type.is_none() ? std::nullopt : std::optional{type_from(type)});
  std::vector<int> ids;
  for (const Value result : network.add_node(
           make_op(op, std::get<Attributes>(attribute_from(attributes).value)), values, declared, name))
    ids.push_back(result.id);
  return ids;
}

nb::tuple type_of(const Network& network, int id) {
  const auto& [data_type, shape, quantization] = network.type({id});
  return nb::make_tuple(dtype_of(data_type), to_python(shape), quantization.scales, quantization.zero_points,
                        quantization.axis);
}

nb::list ports_of(const std::vector<Port>& ports) {
  nb::list pairs;
  for (const auto& [name, value] : ports) pairs.append(nb::make_tuple(text(name), value.id));
  return pairs;
}

ReadOptions read_options(const std::string& signature, const nb::iterable& shapes) {
  ReadOptions options{signature};
  for (const nb::handle shape : shapes) options.input_shapes.push_back(shape_from(shape));
  return options;
}

}  // namespace

void bind_network(nb::module_& module) {
  nb::class_<Network>(module, "NativeNetwork")
      .def(nb::init())
      .def(nb::init<const Network&>())
      .def_static(
          "from_file",
          [](const std::filesystem::path& path, const std::string& signature, const nb::iterable& shapes) {
            return read_model(path, read_options(signature, shapes));
          })
      .def_static("from_bytes",
                  [](const nb::bytes& model, const std::string& signature, const nb::iterable& shapes) {
                    return read_model({static_cast<const std::byte*>(model.data()), model.size()},
                                      read_options(signature, shapes));
                  })
      .def("input", [](Network& network, const std::string& name,
                       nb::handle type) { return network.input(name, type_from(type)).id; })
      .def("constant", [](Network& network, nb::handle array,
                          nb::handle type) { return network.constant(tensor_from(array, type)).id; })
      .def("state", [](Network& network, const std::string& name, nb::handle array,
                       nb::handle type) { return network.state(name, tensor_from(array, type)).id; })
      .def("update", [](Network& network, int state, int next) { network.update({state}, {next}); })
      .def("add", add_node)
      .def("output", [](Network& network, const std::string& name, int id) { network.output(name, {id}); })
      .def("type", type_of)
      .def("inputs", [](const Network& network) { return ports_of(network.graph().inputs); })
      .def("outputs", [](const Network& network) { return ports_of(network.graph().outputs); })
      .def("save", write_model)
      .def("to_bytes", [](const Network& network) {
        const std::vector<std::byte> bytes = serialize_model(network);
        return nb::bytes{bytes.data(), bytes.size()};
      });
}

}  // namespace gannet::python
