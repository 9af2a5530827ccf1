#include <numeric>

#include "cli/inputs.h"
#include "cli/labels.h"
#include "cli/npy.h"
#include "cli/printing.h"
#include "core/type_switch.h"

namespace gannet::cli {
namespace {

/// The stored elements.
Json elements_of(const TensorView& tensor) {
  Json elements = Json::array();
  with_type(AllTypes{}, tensor.data_type, [&]<class T>() {
    for (const T element : tensor.as<T>()) {
      elements.push_back(static_cast<std::conditional_t<std::is_same_v<T, Half>, float, T>>(element));
    }
  });
  return elements;
}

std::vector<double> real_values(const TensorView& tensor, const Quantization& quantization) {
  std::vector<double> reals;
  with_type(AllTypes{}, tensor.data_type, [&]<class T>() {
    for (const T element : tensor.as<T>()) {
      reals.push_back(double{quantization.scale()} *
                      (convert_number<double>(element) - quantization.zero_point()));
    }
  });
  return reals;
}

/// None unless the user gives some, or the model has one for each score of its only output.
std::vector<std::string> labels_for(std::span<const TensorView> outputs, const Arguments& arguments) {
  if (!arguments.labels.empty()) {
    std::vector<std::string> labels = read_labels(arguments.labels);
    require(std::ssize(labels) == outputs[0].shape.count(), "{} has {} labels, but output 0 {} has {} scores",
            arguments.labels.string(), labels.size(), outputs[0].shape, outputs[0].shape.count());
    return labels;
  }
  const std::string member = port_notes(arguments, &ModelInfo::outputs, 0).labels_file;
  if (outputs.size() != 1 || member.empty()) return {};
  std::vector<std::string> labels = read_embedded_labels(arguments.model, member);
  return std::ssize(labels) == outputs[0].shape.count() ? labels : std::vector<std::string>{};
}

void print_classes(const TensorView& output, const PortInfo& port, const std::vector<std::string>& labels,
                   const Arguments& arguments) {
  const std::vector<double> scores = real_values(output, port.type.quantization);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return std::isnan(scores[i]) ? -HUGE_VAL : scores[i]; });
  order.resize(std::min<std::size_t>(order.size(), arguments.top));
  Json classes = Json::array();
  for (const std::size_t i : order) {
    classes.push_back({{"class", i}, {"label", labels[i]}, {"score", scores[i]}});
    if (!arguments.json) fmt::print("{:7.4f}  {}\n", scores[i], printable(labels[i]));
  }
  if (arguments.json) print({{"classes", classes}});
}

/// Returns the file of each output.
std::vector<std::string> save(std::span<const TensorView> outputs, const std::filesystem::path& path) {
  std::vector<std::string> files;
  for (const TensorView& output : outputs) {
    std::filesystem::path file = path;
    if (file.extension() == ".npy") file.replace_extension();
    file += outputs.size() == 1 ? ".npy" : fmt::format(".{}.npy", files.size());
    write_npy(file, output);
    files.push_back(file);
  }
  return files;
}

void print_outputs(std::span<const TensorView> outputs, const std::vector<PortInfo>& ports,
                   const std::vector<std::string>& files, bool as_json) {
  constexpr std::size_t shown = 16;
  Json entries = Json::array();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const TensorType type{outputs[i].data_type, outputs[i].shape, ports[i].type.quantization};
    if (as_json) {
      Json& entry = entries.emplace_back(Json{{"name", ports[i].name}});
      entry.update(to_json(type));
      entry[files.empty() ? "elements" : "file"] = files.empty() ? elements_of(outputs[i]) : Json(files[i]);
      continue;
    }
    fmt::print("{}: {}\n", printable(ports[i].name), type);
    if (!files.empty()) {
      fmt::print("  saved as {}\n", printable(files[i]));
      continue;
    }
    const std::vector<double> elements = real_values(outputs[i], {});
    fmt::print("  {:.7g}{}\n", fmt::join(std::span{elements}.first(std::min(shown, elements.size())), " "),
               elements.size() > shown ? " ... (see all with --json or --output)" : "");
  }
  if (as_json) print({{"outputs", entries}});
}

}  // namespace

void run(const Arguments& arguments) {
  const Program program = compile_model(arguments);
  const std::vector<Tensor> inputs = read_inputs(program, arguments);
  Runner runner{program, arguments.threads};
  const std::span<const TensorView> outputs = runner.run(views_of(inputs));
  const auto files = arguments.output.empty() ? std::vector<std::string>{} : save(outputs, arguments.output);
  const std::vector<std::string> labels = labels_for(outputs, arguments);
  if (labels.empty()) {
    print_outputs(outputs, program.outputs(), files, arguments.json);
  } else {
    print_classes(outputs[0], program.outputs()[0], labels, arguments);
  }
}

}  // namespace gannet::cli
