#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"

namespace gannet::python {

void bind_model_info(nb::module_& module) {
  using Port = ModelInfo::Port;
  using Signature = ModelInfo::Signature;
  nb::class_<Port>(module, "PortNotes", "What a TFLite file says of an input or output.")
      .def_prop_ro("name", [](const Port& port) { return text(port.name); })
      .def_ro("tensor", &Port::tensor, "The number of its tensor in the file.")
      .def_prop_ro(
          "shape", [](const Port& port) { return to_python(port.shape); },
          "As stored, with no size left open.")
      .def_ro("means", &Port::means, "A pixel or sample x is meant to become (x - mean) / deviation.")
      .def_ro("deviations", &Port::deviations)
      .def_prop_ro("labels_file", [](const Port& port) { return text(port.labels_file); });
  nb::class_<Signature>(module, "Signature", "One entry point of a TFLite model.")
      .def_prop_ro("name", [](const Signature& signature) { return text(signature.name); })
      .def_ro("inputs", &Signature::inputs)
      .def_ro("outputs", &Signature::outputs);
  nb::class_<ModelInfo>(module, "ModelInfo",
                        "What a TFLite file says of itself. It is empty for other formats.")
      .def_static("from_file", [](const std::filesystem::path& path) { return describe_model(path); })
      .def_static("from_bytes",
                  [](const nb::bytes& model) {
                    return describe_model({static_cast<const std::byte*>(model.data()), model.size()});
                  })
      .def_ro("inputs", &ModelInfo::inputs)
      .def_ro("outputs", &ModelInfo::outputs)
      .def_ro("signatures", &ModelInfo::signatures);
}

}  // namespace gannet::python
