#include "adapters/delegate/kernel.h"

#include <algorithm>
#include <cstdlib>

#include "core/require.h"
#include "formats/tflite/reader.h"
#include "graph/infer.h"

namespace gannet::delegate {
namespace {

void resize(host::Context& context, host::Tensor& tensor, const Shape& shape) {
  if (tensor.is_variable) {
    require(shape.count() == shape_of(tensor).count(), "variable tensor '{}' cannot become {}",
            tensor.name != nullptr ? tensor.name : "", shape);
    return;
  }
  if (shape == shape_of(tensor) && (tensor.allocation != host::Tensor::dynamic || tensor.data != nullptr))
    return;
  auto* sizes = static_cast<int*>(std::malloc((1 + shape.rank()) * sizeof(int)));
  if (sizes == nullptr) throw std::bad_alloc{};
  *sizes = shape.rank();
  std::ranges::copy(shape, sizes + 1);
  require(context.resize(&context, &tensor, reinterpret_cast<host::List<int>*>(sizes)) == host::Status::Ok,
          "the host cannot resize a tensor to {}", shape);
}

}  // namespace

void DelegateKernel::prepare(host::Context& context) {
  std::vector<Shape> shapes;
  for (const int index : excerpt_.inputs) {
    const Shape given = shape_of(context.tensors[index]);
    shapes.push_back(runner_ && given.rank() == shapes_[shapes.size()].rank()
                         ? common_shape(given, shapes_[shapes.size()])
                         : given);
  }
  if (!runner_ || shapes != shapes_) {
    runner_ = Runner{Program{tflite::read(excerpt_.model, {}, shapes), settings_.compile}, settings_.threads};
    shapes_ = shapes;
  }
  const Program& program = runner_->program();
  inputs_.resize(excerpt_.inputs.size());
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i].data_type = program.inputs()[i].type.data_type;
    inputs_[i].shape = shape_of(context.tensors[excerpt_.inputs[i]]);
  }
  const bool is_known =
      std::ranges::all_of(program.outputs(), [](const PortInfo& port) { return port.type.shape.is_known(); });
  targets_.resize(is_known ? excerpt_.outputs.size() : 0);
  next_states_.resize(targets_.size());
  for (std::size_t i = 0; i < excerpt_.outputs.size(); ++i) {
    host::Tensor& tensor = context.tensors[excerpt_.outputs[i]];
    const TensorType& type = program.outputs()[i].type;
    if (type.shape.is_known()) {
      resize(context, tensor, type.shape);
    } else if (!tensor.is_variable && tensor.allocation != host::Tensor::dynamic) {
      tensor.allocation = host::Tensor::dynamic;
      tensor.data = nullptr;
    }
    if (is_known && tensor.is_variable) next_states_[i].resize(type.bytes());
  }
}

void DelegateKernel::invoke(host::Context& context) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const host::Tensor& tensor = context.tensors[excerpt_.inputs[i]];
    // The host does not prepare a node again for each change in a dynamic input.
    if (!std::ranges::equal(host::elements_of(tensor.shape), inputs_[i].shape)) prepare(context);
    const std::size_t bytes = inputs_[i].shape.count() * size_of(inputs_[i].data_type);
    require(bytes == 0 || (tensor.data != nullptr && tensor.bytes >= bytes), "input tensor {} has no memory",
            excerpt_.inputs[i]);
    inputs_[i].bytes = {tensor.data, bytes};
  }
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const host::Tensor& tensor = context.tensors[excerpt_.outputs[i]];
    targets_[i] = tensor.is_variable ? std::span{next_states_[i]}
                                     : std::span{tensor.data, tensor.data != nullptr ? tensor.bytes : 0};
  }
  const std::span<const TensorView> results = runner_.value().run(inputs_, targets_);
  for (std::size_t i = 0; i < results.size(); ++i) {
    host::Tensor& tensor = context.tensors[excerpt_.outputs[i]];
    if (!targets_.empty() && !tensor.is_variable) continue;
    if (targets_.empty()) resize(context, tensor, results[i].shape);
    require(results[i].bytes.size() <= tensor.bytes, "output tensor {} is too small", excerpt_.outputs[i]);
    std::ranges::copy(results[i].bytes, tensor.data);
  }
}

}  // namespace gannet::delegate
