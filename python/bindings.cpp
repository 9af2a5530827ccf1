#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "runner.h"
#include "unlocked.h"

namespace gannet::python {
namespace {

using namespace nb::literals;

/// Makes a Python exception for `Thrown`. Later ones are tried first.
template <class Thrown>
nb::object bind_error(nb::module_& module, const std::string& name, const char* summary, nb::handle base) {
  nb::object type =
      nb::steal(PyErr_NewExceptionWithDoc(("gannet." + name).c_str(), summary, base.ptr(), nullptr));
  module.attr(name.c_str()) = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* error_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Thrown& error) {
          PyErr_SetObject(static_cast<PyObject*>(error_type), text(error.what()).ptr());
        }
      },
      type.ptr());
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::object error = bind_error<Error>(
      module, "Error", "A bad model, input or option. The message names the cause.", PyExc_RuntimeError);
  bind_error<Interrupted>(module, "Interrupted",
                          "A run was cancelled or timed out. The state is as before it.", error);
}

void bind_descriptions(nb::module_& module) {
  nb::class_<PortInfo>(module, "Port", "An input, output or state variable of a model.")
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
      .def_prop_ro(
          "dtype", [](const Placement& placement) { return dtype_of(placement.results.at(0).data_type); },
          "Of its first result.")
      .def_ro("backend", &Placement::backend)
      .def_ro("kernel", &Placement::kernel, "Nodes with the same kernel number are fused.")
      .def_ro("depth", &Placement::depth, "How many If and While nodes it is inside.")
      .def_ro("refusals", &Placement::refusals, "Why each earlier backend refused it.")
      .def("__repr__", [](const Placement& placement) {
        return text("<Placement " + std::to_string(placement.number) + ": " + placement.op + " on " +
                    placement.backend + ">");
      });

  nb::class_<KernelTime>(module, "KernelTime", "What one kernel did, summed over the profiled runs.")
      .def_ro("kernel", &KernelTime::kernel, "As in `Placement.kernel`.")
      .def_ro("seconds", &KernelTime::seconds)
      .def_ro("real_multiply_adds", &KernelTime::real_multiply_adds)
      .def_ro("integer_multiply_adds", &KernelTime::integer_multiply_adds);

  nb::class_<Peak>(module, "Peak", "The multiply-adds that one core can do in a second.")
      .def_ro("real", &Peak::real)
      .def_ro("integer", &Peak::integer)
      .def("seconds_for", &Peak::seconds_for, "kernel"_a,
           "The time that a kernel's arithmetic takes at this pace.");
}

void bind_program(nb::module_& module) {
  using Names = std::vector<std::string>;
  nb::class_<Program>(module, "Program", "A compiled model. It never changes, so threads can share it.",
                      nb::dynamic_attr())
      .def_static(
          "from_file",
          [](const std::filesystem::path& path, const Names& backends, bool optimize,
             const std::filesystem::path& cache, const std::string& signature) {
            return compile_model(path, {backends, optimize, cache}, {signature});
          },
          "path"_a, "backends"_a, "optimize"_a, "cache"_a, "signature"_a, nb::call_guard<Unlocked>())
      .def_static(
          "from_network",
          [](const Network& network, const Names& backends, bool optimize,
             const std::filesystem::path& cache) { return Program{network, {backends, optimize, cache}}; },
          "network"_a, "backends"_a, "optimize"_a, "cache"_a, nb::call_guard<Unlocked>())
      .def_prop_ro("inputs", [](const Program& program) { return program.inputs(); })
      .def_prop_ro("outputs", [](const Program& program) { return program.outputs(); })
      .def_prop_ro(
          "states", [](const Program& program) { return program.states(); },
          "Empty unless the model holds state.")
      .def_prop_ro("placements", &Program::placements);

  nb::class_<GuardedRunner>(module, "Runner",
                            "One stream of calls to a Program. Use it from one thread at a time.")
      .def(nb::init<const Program&, int>(), "program"_a, "threads"_a = 1)
      .def_prop_ro("program", &GuardedRunner::owner)
      .def_prop_ro("threads", &GuardedRunner::threads)
      .def("start_profile", &GuardedRunner::start_profile, "Times each kernel from now on.")
      .def("profile", &GuardedRunner::profile, "What each kernel did since `start_profile`.")
      .def_prop_ro("inputs", [](const GuardedRunner& runner) { return runner.program().inputs(); })
      .def_prop_ro("outputs", [](const GuardedRunner& runner) { return runner.program().outputs(); })
      .def_prop_ro("states", [](const GuardedRunner& runner) { return runner.program().states(); })
      .def_prop_rw("timeout", &GuardedRunner::timeout, &GuardedRunner::set_timeout,
                   "The seconds that each run may take, or None.")
      .def("cancel", &GuardedRunner::cancel, "Ends the run that another thread has in progress, if any.")
      .def("save", &GuardedRunner::save, "A copy of the state: one array for each of `states`.")
      .def("restore", &GuardedRunner::restore, "state"_a, "Continues from what `save` returned.")
      .def_prop_ro("arena_bytes", &GuardedRunner::arena_bytes, "The memory held for intermediate tensors.")
      .def("run", &GuardedRunner::run,
           "Runs the model on arrays given by position or by name. Returns new arrays, in the model's output "
           "order.")
      .def("reset", &GuardedRunner::reset, "Returns to the state before the first run.");
}

}  // namespace
}  // namespace gannet::python

NB_MODULE(_native, module) {
  // Custom operators and daemon threads keep objects alive at exit, and that is no fault to report.
  nanobind::set_leak_warnings(false);
  gannet::python::bind_errors(module);
  gannet::python::bind_descriptions(module);
  gannet::python::bind_network(module);
  gannet::python::bind_program(module);
  gannet::python::bind_model_info(module);
  gannet::python::bind_custom_operators(module);
  module.attr("__version__") = gannet::version();
  module.def(
      "convert",
      [](const std::filesystem::path& source, const std::filesystem::path& target) {
        gannet::write_model(gannet::read_model(source), target);
      },
      nanobind::arg("source"), nanobind::arg("target"), nanobind::call_guard<gannet::python::Unlocked>(),
      "Writes the model file `source` as the .gannet file `target`.");
  module.def("available_threads", gannet::available_threads,
             "How many threads can run at once in this process.");
  module.def("cpu_peak", gannet::cpu_peak, "Measures the inner loops of CpuAcc on one core.");
  module.def("backends", gannet::backend_names, "The names of the backends.");
  module.def("cpu_isa", gannet::cpu_isa, "The instruction set that CpuAcc uses, capped by GANNET_ISA.");
  module.def("cpu_isas", gannet::cpu_isas, "The instruction sets that CpuAcc can use here, slowest first.");
}
