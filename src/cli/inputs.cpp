#include "cli/inputs.h"

#include <CLI/StringTools.hpp>
#include <random>
#include <utility>

#include "cli/archive.h"
#include "cli/npy.h"
#include "cli/printing.h"
#include "cli/sound.h"
#include "cli/text.h"
#include "core/files.h"
#include "core/type_switch.h"

namespace gannet::cli {
namespace {

/// One example saved without its batch axis can mean only one thing.
Tensor with_batch(const Tensor& tensor, const Shape& wanted) {
  Shape batched{1};
  if (tensor.type().shape.rank() + 1 != wanted.rank()) return tensor;
  for (const Index size : tensor.type().shape) batched.push_back(size);
  return wanted.agrees_with(batched) ? Tensor{{tensor.type().data_type, batched}, tensor.view().bytes}
                                     : tensor;
}

/// NumPy makes float64 and int64 unless it is told otherwise.
Reading fit_array(const Tensor& saved, const TensorType& wanted) {
  const Tensor array = with_batch(saved, wanted.shape);
  const auto& [type, shape, quantization] = array.type();
  const bool is_real = !is_integer(type) && type != DataType::Bool;
  if (type == wanted.data_type) return {array};
  if (is_real && (wanted.is_quantized() || is_float(wanted.data_type)))
    return from_reals(wanted, shape, real_values(array.view(), {}));
  if (type != DataType::Int64 || wanted.data_type != DataType::Int32) return {array};
  const std::span<const std::int64_t> integers = array.as<std::int64_t>();
  return {stored_as(wanted.data_type, shape, {integers.begin(), integers.end()})};
}

Tensor read_member(const std::filesystem::path& path, const PortInfo& port, std::size_t index) {
  constexpr std::size_t longest_member = std::size_t{1} << 32;
  const Archive archive{path};
  const std::vector<std::string> names = archive.names();
  for (const std::string& name :
       {port.name + ".npy", fmt::format("arr_{}.npy", index), names.size() == 1 ? names[0] : ""}) {
    if (std::ranges::count(names, name) == 0) continue;
    const std::string bytes = archive.read(name, longest_member);
    return parse_npy(std::as_bytes(std::span{bytes}));
  }
  fail("it has no array '{}' or 'arr_{}', but holds: {}", port.name, index, fmt::join(names, ", "));
}

/// Whether a row of text is one number, or all of some last axes.
bool is_row_of(const Shape& shape, std::size_t length) {
  for (int axis = 0; axis <= shape.rank(); ++axis) {
    if (std::cmp_equal(shape.count(axis, shape.rank()), length)) return true;
  }
  return false;
}

Reading fit_text(const std::filesystem::path& path, const TensorType& wanted, bool quantize) {
  const auto [values, are_whole, row_lengths] = parse_numbers(lines_of(read_text(path)));
  require(!values.empty(), "it holds no numbers");
  const Shape shape = shape_for(std::ssize(values), wanted.shape);
  // Where a size is open, the count cannot tell that a column or a cell is missing, or that one is extra.
  require(wanted.shape.is_known() || (row_lengths.size() == 1 && is_row_of(shape, *row_lengths.begin())),
          "its rows of {} numbers do not suit the input's shape {}", fmt::join(row_lengths, " and "),
          wanted.shape);
  if (wanted.is_quantized() && (quantize || !are_whole))
    return from_reals(wanted, shape, {values.begin(), values.end()});
  return {stored_as(wanted.data_type, shape, values),
          wanted.is_quantized() ? "whole numbers taken as stored values (change with --quantize)" : ""};
}

Reading fit_raw(std::span<const std::byte> bytes, const TensorType& wanted) {
  const std::size_t size = size_of(wanted.data_type);
  require(bytes.size() % size == 0, "its {} bytes are not whole {} elements", bytes.size(), wanted.data_type);
  require(wanted.data_type != DataType::Bool ||
              std::ranges::all_of(bytes, [](std::byte flag) { return flag <= std::byte{1}; }),
          "a bool must be stored as 0 or 1");
  return {
      Tensor{{wanted.data_type, shape_for(static_cast<Index>(bytes.size() / size), wanted.shape)}, bytes}};
}

Normalization normalization_for(const Arguments& arguments, const TensorType& wanted, std::size_t index) {
  const Normalization& given = arguments.normalization;
  // Plain integers cannot hold normalized values, so such a model normalizes them itself.
  const bool takes_pixels = is_integer(wanted.data_type) && !wanted.is_quantized();
  if (!given.means.empty() || !given.deviations.empty() || takes_pixels) return given;
  const ModelInfo::Port notes = port_notes(arguments, &ModelInfo::inputs, index);
  return {notes.means, notes.deviations};
}

/// The input that a word NAME=FILE names. Names may hold any letter.
std::optional<std::size_t> named_port(const std::vector<PortInfo>& ports, const std::string& word) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (word.starts_with(ports[i].name + "=") && (!found || ports[i].name.size() > ports[*found].name.size()))
      found = i;
  }
  return found;
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  return CLI::detail::to_lower(path.extension());
}

std::vector<std::filesystem::path> assign_files(const std::vector<PortInfo>& ports,
                                                const std::vector<std::string>& words) {
  std::vector<std::string> wanted;
  for (const PortInfo& port : ports)
    wanted.push_back(fmt::format("'{}' {}{}", port.name, port.type.data_type, port.type.shape));
  std::vector<std::filesystem::path> files(ports.size());
  std::vector<std::filesystem::path> unnamed;
  for (const std::string& word : words) {
    std::error_code ignored;
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos || std::filesystem::exists(word, ignored)) {
      unnamed.emplace_back(word);
      continue;
    }
    const std::optional<std::size_t> index = named_port(ports, word);
    if (!index)
      fail("there is no input '{}'; the model takes {}", word.substr(0, sign), fmt::join(wanted, ", "));
    require(files[*index].empty(), "input '{}' is given twice", ports[*index].name);
    files[*index] = word.substr(ports[*index].name.size() + 1);
  }
  const auto open = static_cast<std::size_t>(std::ranges::count(files, std::filesystem::path{}));
  if (unnamed.size() == 1 && open > 1 && extension_of(unnamed[0]) == ".npz" &&
      Archive{unnamed[0]}.names().size() >= open)
    unnamed.assign(open, std::filesystem::path{unnamed[0]});
  require(unnamed.size() == open, "got {} input files, but the model takes {}: {}", words.size(),
          ports.size(), fmt::join(wanted, ", "));
  auto next = unnamed.begin();
  for (std::filesystem::path& file : files) {
    if (file.empty()) file = *next++;
  }
  return files;
}

Reading read_input(const std::filesystem::path& path, const std::vector<PortInfo>& ports, std::size_t index,
                   const Arguments& arguments) try {
  const TensorType& wanted = ports[index].type;
  const auto ends_in = [extension = extension_of(path)](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension) != 0;
  };
  const SharedBytes file = map_file(path);
  if (is_npy(file.bytes)) return fit_array(parse_npy(file.bytes), wanted);
  if (ends_in({".npz"})) return fit_array(read_member(path, ports[index], index), wanted);
  if (ends_in({".raw", ".bin"})) return fit_raw(file.bytes, wanted);
  if (ends_in({".txt", ".csv", ".tsv"})) return fit_text(path, wanted, arguments.quantize);
  if (ends_in({".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff"})) return fit_sound(path, wanted);
  return fit_picture(file.bytes, wanted, normalization_for(arguments, wanted, index));
} catch (const Error& cause) {
  throw cause.within(path.string());
}

std::vector<Tensor> random_inputs(const std::vector<PortInfo>& ports) {
  // NOLINTNEXTLINE(cert-msc*, bugprone-random-generator-seed): runs are meant to repeat.
  std::mt19937 random{1};
  std::vector<Tensor> tensors;
  for (auto [name, type, value] : ports) {
    require(type.shape.has_rank(), "input '{}' has no fixed rank; give it a file", name);
    for (int axis = 0; axis < type.shape.rank(); ++axis) type.shape[axis] = std::abs(type.shape[axis]);
    if (type.data_type == DataType::Float32) {
      std::vector<float> reals(type.shape.count());
      std::ranges::generate(reals, [&] { return std::uniform_real_distribution<float>{}(random); });
      tensors.push_back(Tensor::of(type.shape, reals));
      continue;
    }
    std::vector<std::byte> bytes(type.bytes());
    if (is_byte(type.data_type))
      std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
    tensors.emplace_back(type, bytes);
  }
  return tensors;
}

std::vector<Tensor> given_or_random_inputs(const std::vector<PortInfo>& ports, const Arguments& arguments) {
  if (arguments.inputs.empty()) {
    for (const PortInfo& port : ports) {
      if (port.type.shape.has_rank() && !port.type.shape.is_known())
        note(fmt::format("input '{}' {}: each open size is 1 (change with a .npy file)", port.name,
                         port.type.shape));
    }
    return random_inputs(ports);
  }
  std::vector<Tensor> tensors;
  for (const std::filesystem::path& file : assign_files(ports, arguments.inputs)) {
    const auto [tensor, account] = read_input(file, ports, tensors.size(), arguments);
    if (!account.empty()) note(fmt::format("{}: {}", file.string(), account));
    tensors.push_back(tensor);
  }
  return tensors;
}

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors) {
  std::vector<TensorView> views;
  std::ranges::transform(tensors, std::back_inserter(views), &Tensor::view);
  return views;
}

}  // namespace gannet::cli
