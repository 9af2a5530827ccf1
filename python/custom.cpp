#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.h"
#include "unlocked.h"

namespace gannet::python {
namespace {

/// `function(options, *inputs)`. Python code gives up the lock now and then, so the thread may end inside it.
nb::object call_with_options(nb::handle function, const Custom& op, nb::list& inputs) {
  inputs.insert(0, nb::bytes{op.options.data(), op.options.size()});
  const nb::tuple arguments{nb::handle{inputs}};
  PyObject* result = nullptr;
  call_or_stop([&] { result = PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error{};
  return nb::steal(result);
}

/// The functions are kept for the life of the process, as the registry is.
CustomOperator operator_of(nb::handle shapes, nb::handle run) {
  const auto shape_rule = [shapes = shapes.inc_ref()](const Custom& op, std::span<const TensorType> inputs) {
    const Locked locked;
    nb::list given;
    for (const TensorType& input : inputs) given.append(to_python(input.shape));
    Shapes results;
    for (const nb::handle shape : call_with_options(shapes, op, given)) {
      std::vector<Index> sizes;
      if (!nb::try_cast(shape, sizes))
        throw Error{std::string{"`shapes` must return a list of shapes, but one item is "} +
                    nb::repr(shape).c_str()};
      results.emplace_back(sizes);
    }
    return results;
  };
  const auto kernel = [run = run.inc_ref()](const Custom& op, std::span<const TensorView> inputs,
                                            std::span<const TensorType> results,
                                            std::span<const std::span<std::byte>> outputs) {
    const Locked locked;
    nb::list given;
    for (const TensorView& input : inputs) given.append(to_numpy(input));
    const nb::list made{call_with_options(run, op, given)};
    if (made.size() != outputs.size())
      throw Error{"it must return a list of " + std::to_string(outputs.size()) + " arrays"};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const InputArray array{made[i], {op.code, results[i]}};
      const TensorView view = array.view();
      if (view.data_type != results[i].data_type || view.shape != results[i].shape)
        throw Error{"it returned " + to_string(TensorType{view.data_type, view.shape}) + ", and not " +
                    to_string(results[i])};
      std::ranges::copy(view.bytes, outputs[i].begin());
    }
  };
  return {shape_rule, kernel};
}

}  // namespace

void bind_custom_operators(nb::module_& module) {
  module.def(
      "register_operator",
      [](const std::string& code, const nb::callable& shapes, const nb::callable& run) {
        register_operator(code, operator_of(shapes, run));
      },
      nb::arg("code"), nb::arg("shapes"), nb::arg("run"),
      "Supplies a custom operator, for the whole process. `shapes(options, *input_shapes)` returns a list of "
      "shapes, and `run(options, *inputs)` a list of arrays. `options` are the operator's bytes in the "
      "file.");
}

}  // namespace gannet::python
