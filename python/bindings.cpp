#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>

#include "arrays.h"

namespace gannet::python {
namespace {

using namespace nb::literals;

std::string names_of(const std::vector<PortInfo>& ports) {
  std::string names;
  for (const PortInfo& port : ports) names += (names.empty() ? "'" : ", '") + port.name + "'";
  return names;
}

/// The arguments of a call, in the order of the ports.
std::vector<nb::handle> in_port_order(const std::vector<PortInfo>& ports, const nb::args& positional,
                                      const nb::kwargs& named) {
  if (positional.size() > ports.size()) {
    throw Error{"got " + std::to_string(positional.size()) + " inputs, but the model takes " +
                std::to_string(ports.size()) + ": " + names_of(ports)};
  }
  std::vector<nb::handle> objects(ports.size());
  for (std::size_t i = 0; i < positional.size(); ++i) objects[i] = positional[i];
  for (const auto& [key, object] : named) {
    const auto name = nb::cast<std::string>(key);
    const auto port = std::ranges::find(ports, name, &PortInfo::name);
    if (port == ports.end())
      throw Error{"there is no input '" + name + "'; the model takes " + names_of(ports)};
    if (std::exchange(objects[port - ports.begin()], object))
      throw Error{"input '" + name + "' is given twice"};
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!objects[i]) throw Error{"input '" + ports[i].name + "' is missing"};
  }
  return objects;
}

/// A Runner that refuses a second Python thread while it runs without the interpreter's lock.
class GuardedRunner {
 public:
  GuardedRunner(const Program& program, int threads) : runner_(program, threads) {}

  const Program& program() const { return runner_.program(); }

  std::size_t arena_bytes() {
    const Turn turn{busy_};
    return runner_.arena_bytes();
  }

  void reset() {
    const Turn turn{busy_};
    runner_.reset();
  }

  nb::list run(const nb::args& positional, const nb::kwargs& named) {
    const std::vector<PortInfo>& ports = program().inputs();
    const std::vector<nb::handle> objects = in_port_order(ports, positional, named);
    std::vector<InputArray> arrays;
    std::vector<TensorView> inputs;
    for (std::size_t i = 0; i < ports.size(); ++i)
      inputs.push_back(arrays.emplace_back(objects[i], ports[i]).view());
    const Turn turn{busy_};
    std::span<const TensorView> results;
    {
      const nb::gil_scoped_release unlocked;
      results = runner_.run(inputs);
    }
    nb::list outputs;
    for (const TensorView& result : results) outputs.append(to_numpy(result));
    return outputs;
  }

 private:
  class Turn {
   public:
    explicit Turn(std::atomic<bool>& busy) : busy_(busy) {
      if (busy.exchange(true)) throw Error{"the Runner is in use; give each thread its own Runner(program)"};
    }

    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    ~Turn() { busy_ = false; }

   private:
    std::atomic<bool>& busy_;
  };

  Runner runner_;
  std::atomic<bool> busy_{false};
};

void bind_error(nb::module_& module) {
  const nb::object type = nb::steal(
      PyErr_NewExceptionWithDoc("gannet.Error", "A bad model, input or option. The message names the cause.",
                                PyExc_RuntimeError, nullptr));
  module.attr("Error") = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* error_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(error_type), text(error.what()).ptr());
        }
      },
      type.ptr());
}

void bind_descriptions(nb::module_& module) {
  nb::class_<PortInfo>(module, "Port", "An input or output of a model.")
      .def_prop_ro("name", [](const PortInfo& port) { return text(port.name); })
      .def_prop_ro("dtype", [](const PortInfo& port) { return dtype_of(port.type.data_type); })
      .def_prop_ro(
          "shape", [](const PortInfo& port) { return to_python(port.type.shape); },
          "None stands for a size, or a rank, that each call decides.")
      .def_prop_ro(
          "scales", [](const PortInfo& port) { return port.type.quantization.scales; },
          "Empty unless it is quantized: real = scale * (stored - zero point).")
      .def_prop_ro("zero_points", [](const PortInfo& port) { return port.type.quantization.zero_points; })
      .def("__repr__", [](const PortInfo& port) {
        return text("<Port '" + port.name + "': " + to_string(port.type) + ">");
      });

  nb::class_<Placement>(module, "Placement", "Where one node of the optimized model runs.")
      .def_ro("number", &Placement::number, "Its position in the model file.")
      .def_prop_ro("name", [](const Placement& placement) { return text(placement.name); })
      .def_ro("op", &Placement::op)
      .def_ro("backend", &Placement::backend)
      .def_ro("kernel", &Placement::kernel, "Nodes with the same kernel number are fused.")
      .def_ro("refusals", &Placement::refusals, "Why each earlier backend refused it.")
      .def("__repr__", [](const Placement& placement) {
        return text("<Placement " + std::to_string(placement.number) + ": " + placement.op + " on " +
                    placement.backend + ">");
      });
}

void bind_program(nb::module_& module) {
  using Names = std::vector<std::string>;
  nb::class_<Program>(module, "Program", "A compiled model. It never changes, so threads can share it.")
      .def_static(
          "from_file",
          [](const std::filesystem::path& path, const Names& backends, bool optimize) {
            return Program{read_model(path), {backends, optimize}};
          },
          "path"_a, "backends"_a, "optimize"_a, nb::call_guard<nb::gil_scoped_release>())
      .def_static(
          "from_bytes",
          [](const nb::bytes& model, const Names& backends, bool optimize) {
            const std::span bytes{static_cast<const std::byte*>(model.data()), model.size()};
            const nb::gil_scoped_release unlocked;
            return Program{read_model(bytes), {backends, optimize}};
          },
          "model"_a, "backends"_a, "optimize"_a)
      .def_prop_ro("inputs", [](const Program& program) { return program.inputs(); })
      .def_prop_ro("outputs", [](const Program& program) { return program.outputs(); })
      .def_prop_ro("placements", &Program::placements);

  nb::class_<GuardedRunner>(module, "Runner",
                            "One stream of calls to a Program. Use it from one thread at a time.")
      .def(nb::init<const Program&, int>(), "program"_a, "threads"_a = 1)
      .def_prop_ro("program", [](const GuardedRunner& runner) { return runner.program(); })
      .def_prop_ro("inputs", [](const GuardedRunner& runner) { return runner.program().inputs(); })
      .def_prop_ro("outputs", [](const GuardedRunner& runner) { return runner.program().outputs(); })
      .def_prop_ro("arena_bytes", &GuardedRunner::arena_bytes, "The memory held for intermediate tensors.")
      .def("run", &GuardedRunner::run,
           "Runs the model on arrays given by position or by name. Returns new arrays, in the model's output "
           "order.")
      .def("reset", &GuardedRunner::reset, "Returns to the state before the first run.");
}

}  // namespace
}  // namespace gannet::python

NB_MODULE(_native, module) {
  gannet::python::bind_error(module);
  gannet::python::bind_descriptions(module);
  gannet::python::bind_program(module);
  module.attr("__version__") = gannet::version();
  module.def("backends", gannet::backend_names, "The names of the backends.");
  module.def("cpu_isa", gannet::cpu_isa, "The instruction set that CpuAcc uses, capped by GANNET_ISA.");
  module.def("cpu_isas", gannet::cpu_isas, "The instruction sets that CpuAcc can use here, slowest first.");
}
