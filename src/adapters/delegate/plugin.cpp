// The entry points of a TFLite external delegate, and the choice of nodes.
#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "adapters/delegate/kernel.h"
#include "core/require.h"
#include "formats/tflite/reader.h"
#include "gannet/backend.h"

namespace gannet::delegate {
namespace {

using tflite::file::Builtin;

/// The excerpt of each reader repeats a derivation, so the result of a longer one is an ordinary tensor.
constexpr int longest_derivation = 32;

/// What the kernels need to know of the subgraph that is being divided.
struct Division {
  Derivations derivations;
  /// Derived tensors that neither the host nor its caller reads. Each kernel derives its own.
  std::set<int> private_tensors;
};

struct Plugin {
  host::Delegate delegate;
  Settings settings;
  /// It is set only while the host makes the kernels, on the thread that asked for them.
  static inline thread_local const Division* division = nullptr;
};

template <class Work>
host::Status reporting(host::Context* context, const Work& work) noexcept try {
  work();
  return host::Status::Ok;
} catch (const std::exception& error) {
  context->report(context, "gannet: %s", error.what());
  return host::Status::Error;
}

/// The answer comes from translating the node, so it cannot disagree with that.
bool takes(host::Context& context, int index, const Derivations& derivations, const Settings& settings) try {
  const auto [node, registration] = HostOperator{context, index};
  // The host keeps control flow. It offers the subgraphs to the delegate separately.
  const auto builtin = static_cast<Builtin>(registration->builtin);
  if (builtin == Builtin::IF || builtin == Builtin::WHILE || builtin == Builtin::CALL_ONCE ||
      builtin == Builtin::VAR_HANDLE)
    return false;
  const std::span<const int> outputs = node->outputs->elements();
  const Network network =
      tflite::read(Excerpt{context, {&index, 1}, {outputs.begin(), outputs.end()}, derivations}.model, {});
  if (std::ranges::count(settings.compile.backends, "CpuRef") == 0)
    Program{network, settings.compile};  // NOLINT(bugprone-unused-raii)
  return true;
} catch (const Error&) {
  return false;
}

void* make_kernel(host::Context* context, const char* parameters, std::size_t /*size*/) {
  DelegateKernel* kernel = nullptr;
  reporting(context, [&] {
    const auto& partition = *reinterpret_cast<const host::Partition*>(parameters);
    std::vector<int> results;
    std::ranges::copy_if(partition.outputs->elements(), std::back_inserter(results),
                         [](int index) { return !Plugin::division->private_tensors.contains(index); });
    kernel =
        new DelegateKernel{{*context, partition.nodes->elements(), results, Plugin::division->derivations},
                           static_cast<Plugin*>(partition.delegate->data)->settings};
  });
  return kernel;
}

template <void (DelegateKernel::*Step)(host::Context&)>
host::Status call_kernel(host::Context* context, host::Node* node) {
  if (node->user_data == nullptr) return host::Status::Error;
  return reporting(context, [&] { (static_cast<DelegateKernel*>(node->user_data)->*Step)(*context); });
}

/// The host does not list a subgraph's outputs. They are what would leave a partition of all its nodes.
std::set<int> subgraph_outputs(host::Context& context, const host::List<int>& plan) {
  host::Partition* partitions = nullptr;
  int count = 0;
  require(context.preview_partitions(&context, &plan, &partitions, &count) == host::Status::Ok,
          "the host cannot preview its partitions");
  std::set<int> outputs;
  for (const host::Partition& partition : std::span(partitions, count))
    outputs.insert(partition.outputs->elements().begin(), partition.outputs->elements().end());
  return outputs;
}

void take_nodes(host::Context& context, Plugin& plugin) {
  host::List<int>* plan = nullptr;
  require(context.execution_plan(&context, &plan) == host::Status::Ok, "the host has no execution plan");
  Division division;
  // A count, and then the nodes.
  std::vector<int> taken{0};
  std::set<int> read_by_host = subgraph_outputs(context, *plan);
  // For each derived tensor, how many nodes it takes at most.
  std::map<int, int> costs;
  for (const int index : plan->elements()) {
    const host::Node* node = HostOperator{context, index}.node;
    const std::span<const int> inputs = node->inputs->elements();
    if (!takes(context, index, division.derivations, plugin.settings)) {
      read_by_host.insert(inputs.begin(), inputs.end());
      continue;
    }
    taken.push_back(index);
    int cost = 1;
    const bool derives = std::ranges::all_of(inputs, [&](int tensor) {
      if (!costs.contains(tensor))
        return tensor < 0 || context.tensors[tensor].allocation == host::Tensor::read_only;
      cost += costs.at(tensor);
      return cost <= longest_derivation;
    });
    for (const int output : derives ? node->outputs->elements() : std::span<const int>{}) {
      costs[output] = cost;
      division.derivations[output] = index;
      division.private_tensors.insert(output);
    }
  }
  std::erase_if(division.private_tensors, [&](int tensor) { return read_by_host.contains(tensor); });
  taken[0] = static_cast<int>(taken.size()) - 1;
  const host::Registration registration{
      make_kernel,
      [](host::Context*, void* kernel) { delete static_cast<DelegateKernel*>(kernel); },
      call_kernel<&DelegateKernel::prepare>,
      call_kernel<&DelegateKernel::invoke>,
      nullptr,
      static_cast<int>(Builtin::DELEGATE),
      "Gannet",
      1,
      {}};
  Plugin::division = &division;
  const host::Status status = context.replace_nodes(
      &context, registration, reinterpret_cast<const host::List<int>*>(taken.data()), &plugin.delegate);
  Plugin::division = nullptr;
  require(status == host::Status::Ok, "the host did not hand over its nodes");
}

void apply_option(Settings& settings, std::string_view key, std::string_view value) {
  if (key == "threads") {
    const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.threads);
    require(error == std::errc{} && end == value.end() && settings.threads >= 0 &&
                settings.threads <= Runner::max_threads,
            "threads must be from 0 to {}, but is '{}'", Runner::max_threads, value);
    return;
  }
  require(key == "backends", "there is no option '{}'; the delegate takes backends and threads", key);
  const std::vector<std::string> known = backend_names();
  settings.compile.backends.clear();
  for (const auto part : std::views::split(value, ',')) {
    const std::string& name = settings.compile.backends.emplace_back(part.begin(), part.end());
    require(std::ranges::count(known, name) != 0, "there is no backend '{}'; choose from {}", name,
            fmt::join(known, ", "));
  }
}

}  // namespace

extern "C" host::Delegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                         std::size_t count, void (*report)(const char*)) try {
  auto plugin = std::make_unique<Plugin>();
  for (std::size_t i = 0; i < count; ++i) apply_option(plugin->settings, keys[i], values[i]);
  const auto prepare = [](host::Context* context, host::Delegate* delegate) {
    return reporting(context, [&] { take_nodes(*context, *static_cast<Plugin*>(delegate->data)); });
  };
  plugin->delegate = {plugin.get(), prepare, {}, host::Delegate::allows_dynamic_tensors, {}};
  return &plugin.release()->delegate;
} catch (const std::exception& error) {
  if (report != nullptr) report(error.what());
  return nullptr;
}

extern "C" void tflite_plugin_destroy_delegate(host::Delegate* delegate) {
  if (delegate != nullptr) delete static_cast<Plugin*>(delegate->data);
}

}  // namespace gannet::delegate
