#include "cli/results.h"

#include <numeric>

#include "cli/archive.h"
#include "cli/labels.h"
#include "cli/text.h"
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

/// Integers in full, and floats to the digits that float32 has.
std::string first_elements(const TensorView& tensor) {
  constexpr std::size_t shown = 16;
  const auto count = static_cast<std::size_t>(tensor.shape.count());
  std::vector<std::string> words;
  with_type(AllTypes{}, tensor.data_type, [&]<class T>() {
    for (const T element : tensor.as<T>().first(std::min(shown, count))) {
      if constexpr (std::is_integral_v<T>) {
        words.push_back(std::to_string(element));
      } else {
        words.push_back(fmt::format("{:.7g}", convert_number<double>(element)));
      }
    }
  });
  return fmt::format("{}{}", fmt::join(words, " "),
                     count > shown ? " ... (see all with --json or --output)" : "");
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

}  // namespace

/// None unless the user gives some, or the model has one for each score of its only output.
std::vector<std::string> Presenter::labels_for(std::span<const TensorView> outputs) const {
  constexpr std::size_t longest_embedded_file = 1 << 26;
  const bool is_given = !arguments_.labels.empty();
  const std::string member = is_given ? "" : port_notes(arguments_, &ModelInfo::outputs, 0).labels_file;
  if (!is_given && (outputs.size() != 1 || member.empty())) return {};
  const std::size_t count = outputs[0].shape.count();
  std::vector<std::string> labels;
  try {
    labels = parse_labels(is_given ? read_text(arguments_.labels)
                                   : Archive{arguments_.model}.read(member, longest_embedded_file),
                          count);
  } catch (const Error& cause) {
    throw cause.within(is_given ? arguments_.labels.string() : arguments_.model.string() + ": labels");
  }
  require(!is_given || labels.size() == count, "{} has {} labels, but output 0 {} has {} scores",
          arguments_.labels.string(), labels.size(), outputs[0].shape, count);
  return labels.size() == count ? labels : std::vector<std::string>{};
}

Json Presenter::show_classes(const TensorView& output) const {
  const std::vector<double> scores = real_values(output, ports_[0].type.quantization);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return std::isnan(scores[i]) ? -HUGE_VAL : scores[i]; });
  order.resize(std::min<std::size_t>(order.size(), arguments_.top));
  Json classes = Json::array();
  for (const std::size_t i : order) {
    classes.push_back({{"class", i}, {"label", labels_[i]}, {"score", scores[i]}});
    if (!arguments_.json) fmt::print("{:7.4f}  {}\n", scores[i], printable(labels_[i]));
  }
  return {{"classes", classes}};
}

Json Presenter::show_outputs(std::span<const TensorView> outputs,
                             const std::vector<std::string>& files) const {
  Json entries = Json::array();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const TensorType type{outputs[i].data_type, outputs[i].shape, ports_[i].type.quantization};
    if (arguments_.json) {
      Json& entry = entries.emplace_back(Json{{"name", ports_[i].name}});
      entry.update(to_json(type));
      entry[files.empty() ? "elements" : "file"] = files.empty() ? elements_of(outputs[i]) : Json(files[i]);
      continue;
    }
    fmt::print("{}: {}\n", printable(ports_[i].name), type);
    fmt::print("  {}\n", files.empty() ? first_elements(outputs[i]) : "saved as " + printable(files[i]));
  }
  return {{"outputs", entries}};
}

Json Presenter::operator()(std::span<const TensorView> outputs, const std::filesystem::path& path) {
  const auto files = path.empty() ? std::vector<std::string>{} : save(outputs, path);
  if (labelled_count_ != outputs[0].shape.count()) labels_ = labels_for(outputs);
  labelled_count_ = outputs[0].shape.count();
  Json result = labels_.empty() ? Json::object() : show_classes(outputs[0]);
  if (labels_.empty() || !files.empty()) result.update(show_outputs(outputs, files));
  return result;
}

}  // namespace gannet::cli
