#include "cli/inputs.h"

#include <random>

#include "cli/npy.h"
#include "cli/printing.h"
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

/// NumPy makes float64 unless it is told otherwise.
Tensor narrowed(const Tensor& tensor, DataType wanted) {
  if (tensor.type().data_type != DataType::Float64 || wanted != DataType::Float32) return tensor;
  const std::span<const double> doubles = tensor.as<double>();
  return Tensor::of(tensor.type().shape, std::vector<float>(doubles.begin(), doubles.end()));
}

Normalization normalization_for(const Arguments& arguments, std::size_t index) {
  const Normalization& given = arguments.normalization;
  if (!given.means.empty() || !given.deviations.empty()) return given;
  const ModelInfo::Port notes = port_notes(arguments, &ModelInfo::inputs, index);
  return {notes.means, notes.deviations};
}

Tensor read_input(const Arguments& arguments, std::size_t index, const PortInfo& port) try {
  const std::filesystem::path& path = arguments.inputs[index];
  const SharedBytes read = read_file(path);
  const std::span<const std::byte> file = read.bytes;
  if (is_npy(file)) return with_batch(narrowed(parse_npy(file), port.type.data_type), port.type.shape);
  const PictureInput picture = fit_picture(file, port.type, normalization_for(arguments, index));
  note(fmt::format("{}: {}", path.string(), picture.account));
  return picture.tensor;
} catch (const Error& cause) {
  throw cause.within(arguments.inputs[index].string());
}

}  // namespace

std::vector<Tensor> read_inputs(const Program& program, const Arguments& arguments) {
  const std::vector<PortInfo>& ports = program.inputs();
  std::vector<std::string> wanted;
  for (const PortInfo& port : ports)
    wanted.push_back(fmt::format("'{}' {}{}", port.name, port.type.data_type, port.type.shape));
  require(arguments.inputs.size() == ports.size(), "got {} input files, but the model takes {}: {}",
          arguments.inputs.size(), ports.size(), fmt::join(wanted, ", "));
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < ports.size(); ++i) tensors.push_back(read_input(arguments, i, ports[i]));
  return tensors;
}

std::vector<Tensor> random_inputs(const Program& program) {
  // NOLINTNEXTLINE(cert-msc*, bugprone-random-generator-seed): runs are meant to repeat.
  std::mt19937 random{1};
  std::vector<Tensor> tensors;
  for (auto [name, type, value] : program.inputs()) {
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

std::vector<TensorView> views_of(const std::vector<Tensor>& tensors) {
  std::vector<TensorView> views;
  std::ranges::transform(tensors, std::back_inserter(views), &Tensor::view);
  return views;
}

}  // namespace gannet::cli
