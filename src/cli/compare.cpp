// Every node's results become outputs, so the layers run one by one, and not fused.
#include <map>
#include <numeric>
#include <set>

#include "cli/inputs.h"
#include "cli/printing.h"
#include "core/type_switch.h"

namespace gannet::cli {
namespace {

/// A result of a node.
struct Probe {
  const Node* node;
  Value value;
  /// Its position among the model's own outputs, if it is one.
  std::optional<std::size_t> output{};
  std::optional<Tensor> tensor{};
};

/// One model on one list of backends.
class Trial {
 public:
  Trial(const std::filesystem::path& path, const Arguments& arguments,
        const std::vector<std::string>& backends)
      : network_(read_model(path, arguments.read)), runner_(probed(arguments, backends), arguments.threads) {}

  const std::vector<PortInfo>& inputs() const { return runner_.program().inputs(); }

  /// The model's own.
  std::span<const PortInfo> outputs() const {
    return std::span{runner_.program().outputs()}.first(network_.graph().outputs.size());
  }

  const std::vector<Probe>& run(const std::vector<Tensor>& tensors) {
    const auto results = runner_.run(views_of(tensors)).last(probes_.size());
    for (std::size_t i = 0; i < probes_.size(); ++i)
      probes_[i].tensor.emplace(results[i], network_.type(probes_[i].value).quantization);
    return probes_;
  }

 private:
  Program probed(const Arguments& arguments, const std::vector<std::string>& backends) {
    std::map<int, std::size_t> outputs;
    for (const Port& port : network_.graph().outputs)
      outputs.emplace(port.value.id, &port - network_.graph().outputs.data());
    Network network = network_;
    // Nodes that only prepare weights are not layers.
    std::vector<bool> is_fixed;
    for (const ValueInfo& value : network_.graph().values) is_fixed.push_back(value.constant.has_value());
    for (const Node& node : network_.graph().nodes) {
      for (const Value value : node.outputs) {
        is_fixed[value.id] =
            std::ranges::all_of(node.inputs, [&](Value input) { return !input || is_fixed[input.id]; });
        if (is_fixed[value.id] && !outputs.contains(value.id)) continue;
        probes_.push_back(
            {&node, value, outputs.contains(value.id) ? std::optional{outputs[value.id]} : std::nullopt});
        network.output(node.name, value);
      }
    }
    return Program{std::move(network), {backends, arguments.compile.optimize}};
  }

  Network network_;
  std::vector<Probe> probes_;
  Runner runner_;
};

const Tensor& tensor_of(const Probe& probe) { return probe.tensor.value(); }

/// For each of `own`, the position of its counterpart in `other`. Converters may order the ports of two
/// versions of a model differently, so names decide if they can.
std::vector<std::size_t> counterparts(std::span<const PortInfo> own, std::span<const PortInfo> other) {
  std::vector<std::size_t> positions;
  for (const PortInfo& port : own)
    positions.push_back(std::ranges::find(other, port.name, &PortInfo::name) - other.begin());
  const std::set<std::size_t> distinct(positions.begin(), positions.end());
  if (distinct.size() < own.size() || distinct.contains(other.size()))
    std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

/// Pairs the layers of two models: outputs as `twin_outputs` says, and others by name, or failing that by
/// being the next with the same operator and shape.
std::vector<std::pair<const Probe*, const Probe*>> match_layers(
    const std::vector<Probe>& own, const std::vector<Probe>& other,
    const std::vector<std::size_t>& twin_outputs) {
  // A file's operator may have become several nodes with its name. The last has its result.
  std::map<std::string, const Probe*> own_names;
  std::map<std::string, const Probe*> other_names;
  for (const Probe& probe : own) own_names[probe.node->name] = &probe;
  for (const Probe& probe : other) other_names[probe.node->name] = &probe;
  std::vector<std::pair<const Probe*, const Probe*>> pairs;
  const Probe* next = other.data();
  const Probe* const end = next + other.size();
  for (const Probe& probe : own) {
    const std::string& name = probe.node->name;
    const auto has_shape = [&](const Probe& twin) {
      return tensor_of(twin).type().shape == tensor_of(probe).type().shape;
    };
    const Probe* twin = nullptr;
    if (probe.output) {
      const std::size_t position = twin_outputs[*probe.output];
      twin = std::find_if(other.data(), end,
                          [&](const Probe& candidate) { return candidate.output == position; });
    } else if (!name.empty() && own_names[name] == &probe && other_names.contains(name)) {
      twin = other_names[name];
    } else {
      twin = std::find_if(next, end, [&](const Probe& candidate) {
        return has_shape(candidate) && name_of(candidate.node->op) == name_of(probe.node->op);
      });
    }
    if (twin == end || !has_shape(*twin)) continue;
    pairs.emplace_back(&probe, twin);
    if (!probe.output) next = twin + 1;
  }
  return pairs;
}

/// The same real values, for the inputs of a model's twin.
std::vector<Tensor> translated(const std::vector<Tensor>& tensors, const std::vector<PortInfo>& from,
                               const std::vector<PortInfo>& to) {
  std::vector<Tensor> results;
  for (const std::size_t i : counterparts(to, from)) {
    const TensorType& type = from[i].type;
    const TensorType& wanted = to[results.size()].type;
    const bool is_same = type.data_type == wanted.data_type && type.quantization == wanted.quantization;
    results.push_back(is_same ? tensors[i]
                              : from_reals(wanted, tensors[i].type().shape,
                                           real_values(tensors[i].view(), type.quantization))
                                    .tensor);
  }
  return results;
}

Json measure(const Probe& probe, const Tensor& expected, const Arguments& arguments) {
  const Tensor& actual = tensor_of(probe);
  const std::vector<double> got = real_values(actual.view(), actual.type().quantization);
  const std::vector<double> want = real_values(expected.view(), expected.type().quantization);
  // JSON has no infinity.
  constexpr double unbounded = 1e99;
  double largest = actual.type().shape == expected.type().shape ? 0 : unbounded;
  double noise = largest;
  double signal = 0;
  for (std::size_t i = 0; i < std::min(got.size(), want.size()); ++i) {
    signal += std::isfinite(want[i]) ? want[i] * want[i] : 0;
    if (got[i] == want[i] || (std::isnan(got[i]) && std::isnan(want[i]))) continue;
    const double error = std::isfinite(got[i] - want[i]) ? std::abs(got[i] - want[i]) : unbounded;
    largest = std::max(largest, error);
    noise += error * error;
  }
  const double relative = std::min(noise == 0 ? 0 : std::sqrt(noise / signal), unbounded);
  const DataType type = actual.type().data_type;
  const double rounding = type == DataType::Float16 ? 2e-3 : 1e-4;
  const double usual = is_integer(type) || type == DataType::Bool ? 0 : rounding;
  Json layer{{"number", probe.node->number}, {"name", probe.node->name}, {"op", name_of(probe.node->op)}};
  layer.update(to_json({type, actual.type().shape}));
  layer.update({{"largest_error", largest},
                {"relative_error", relative},
                {"diverges", relative > arguments.tolerance.value_or(arguments.twin.empty() ? usual : 0.1)}});
  return layer;
}

/// Files are named by number, since a model's names must not choose a path.
void dump(const std::filesystem::path& folder, const std::vector<PortInfo>& ports,
          const std::vector<Tensor>& inputs, const std::vector<Probe>& probes) {
  make_folder(folder);
  Json index = Json::array();
  const auto add = [&](Json entry, const TensorView& tensor, const Quantization& quantization) {
    const std::string file = fmt::format("{:04}.npy", index.size());
    write_npy(folder / file, tensor);
    entry["file"] = file;
    entry.update(to_json({tensor.data_type, tensor.shape, quantization}));
    index.push_back(entry);
  };
  for (std::size_t i = 0; i < ports.size(); ++i)
    add({{"name", ports[i].name}, {"op", "Input"}}, inputs[i].view(), ports[i].type.quantization);
  for (const Probe& probe : probes) {
    add({{"name", probe.node->name}, {"op", name_of(probe.node->op)}, {"number", probe.node->number}},
        tensor_of(probe).view(), tensor_of(probe).type().quantization);
  }
  save_json(folder / "index.json", index);
}

void print_layers(const Json& layers, const Json& first) {
  constexpr auto row = "{:>5}  {:<20}  {:>13.3}  {:>14.3}  {}\n";
  fmt::print("{:>5}  {:<20}  largest error  relative error  name\n", "node", "operator");
  for (const Json& layer : layers) {
    fmt::print(row, layer["number"].get<int>(), printable(layer["op"].get<std::string>()),
               layer["largest_error"].get<double>(), layer["relative_error"].get<double>(),
               printable(layer["name"].get<std::string>()));
  }
  if (first.is_null()) return fmt::print("\nnone of {} layers diverges\n", layers.size());
  fmt::print("\nthe first to diverge is node {} '{}' ({})\n", first["number"].get<int>(),
             printable(first["name"].get<std::string>()), printable(first["op"].get<std::string>()));
}

}  // namespace

ExitCode compare(const Arguments& arguments) {
  const bool has_twin = !arguments.twin.empty();
  Trial own{arguments.model, arguments, arguments.compile.backends};
  Trial other{has_twin ? arguments.twin : arguments.model, arguments, arguments.reference_backends};
  require(own.inputs().size() == other.inputs().size(), "one model has {} inputs, and the other {}",
          own.inputs().size(), other.inputs().size());
  // A quantized input knows the range of its real values, and both models can take those exactly. The files
  // are in the first model's order either way.
  std::vector<PortInfo> ports = own.inputs();
  const std::vector<std::size_t> twin_inputs = counterparts(ports, other.inputs());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const TensorType& twin = other.inputs()[twin_inputs[i]].type;
    if (twin.is_quantized()) ports[i].type = twin;
  }
  const std::vector<Tensor> given = given_or_random_inputs(ports, arguments);
  const std::vector<Tensor> inputs = translated(given, ports, own.inputs());
  const std::vector<Probe>& actual = own.run(inputs);
  const std::vector<Probe>& expected = other.run(translated(given, ports, other.inputs()));
  if (!arguments.dump.empty()) dump(arguments.dump, own.inputs(), inputs, actual);

  Json layers = Json::array();
  if (has_twin) {
    for (const auto& [probe, twin] :
         match_layers(actual, expected, counterparts(own.outputs(), other.outputs())))
      layers.push_back(measure(*probe, tensor_of(*twin), arguments));
    require(!layers.empty(), "the models have no layer in common");
  } else {
    for (std::size_t i = 0; i < actual.size(); ++i)
      layers.push_back(measure(actual[i], tensor_of(expected[i]), arguments));
  }
  Json first;
  for (const Json& layer : layers) {
    if (first.is_null() && layer["diverges"].get<bool>()) first = layer;
  }
  arguments.json ? print({{"layers", layers}, {"first_divergence", first}}) : print_layers(layers, first);
  return !first.is_null() && (!has_twin || arguments.tolerance) ? divergence : success;
}

}  // namespace gannet::cli
